"""Free text from a transcript, in a form that cannot get into an output by accident."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Prose:
    """Words of a person, a model or a tool, as opposed to names: paths, commands, patterns and ids.

    It is no string, so it cannot be joined, formatted or written as JSON. `render.disclosure` decides who sees it.
    """

    private: str = field(default="", repr=False)

    def __bool__(self) -> bool:
        return bool(self.private)

    def __str__(self) -> str:
        raise TypeError("free text reaches an output only through a Disclosure")
