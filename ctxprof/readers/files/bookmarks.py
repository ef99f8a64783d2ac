"""Where a text stands in a file. A cache may keep that in place of the text, which then takes one small read."""

import json
import os
import zlib
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ctxprof.model.prose import Prose

_PIECE = 1 << 16
_LONGEST = 1_200  # characters: a title, and enough after it to recognise a credential that it cuts


class Bookmark(NamedTuple):
    offset: int = 0
    length: int = 0  # 0 if the text does not stand in the file as plain JSON, as in a database or an archive
    check: int = 0  # notices a file that was rewritten since, and is too short to tell anything of the text

    @classmethod
    def of(cls, path: str, text: Prose) -> "Bookmark":
        if not Path(path).is_file():
            return cls()
        opening = text.private.strip()[:_LONGEST]
        with suppress(OSError, ValueError):
            # A reader may have joined several parts, so the first line is the second best.
            for part, escape in product((opening, opening.partition("\n")[0]), (False, True)):
                spelt = json.dumps(part, ensure_ascii=escape)[1:-1].encode()
                if (offset := _find(path, spelt)) is not None:
                    return cls(offset, len(spelt), _check(spelt))
        return cls()

    def read(self, path: str) -> Prose | None:
        with suppress(OSError, ValueError), Path(path).open("rb", buffering=0) as file:
            file.seek(self.offset)
            if (spelt := file.read(self.length)) and _check(spelt) == self.check:
                return Prose(json.loads(b'"%s"' % spelt))
        return None


def _find(path: str, wanted: bytes) -> int | None:
    """In pieces, for a prompt is near the start of a file that may be very large."""
    with Path(path).open("rb") as file:
        for start in range(0, os.fstat(file.fileno()).st_size, _PIECE):
            file.seek(start)
            if (found := file.read(_PIECE + len(wanted)).find(wanted)) >= 0:
                return start + found
    return None


def _check(spelt: bytes) -> int:
    return zlib.crc32(spelt) & 0xFFF
