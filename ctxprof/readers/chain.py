"""Records that each name an earlier one. A name that leads nowhere shows that a record was removed."""

from ctxprof.model.session import Diagnostic, Place
from ctxprof.readers import losses
from ctxprof.readers.content import fields


class Chain:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._awaited: dict[str, Place] = {}

    def link(self, id: object, parent: object, at: Place) -> None:
        if named := fields.name(parent):
            self._awaited.setdefault(named, at)
        self._seen.add(fields.text(id))

    def breaks(self) -> list[Diagnostic]:
        places = [at for id, at in self._awaited.items() if id not in self._seen]
        return losses.lost("a record follows one that is not in the file", places)
