"""Free text from a transcript, in a form that cannot get into an output by accident."""


class Prose:
    """Words of a person, a model or a tool, as opposed to names: paths, commands, patterns and ids.

    It is no string, so it cannot be joined, formatted or written as JSON. `render.disclosure` decides who sees it.
    """

    __slots__ = ("private",)

    def __init__(self, private: str = "") -> None:
        self.private = private

    def __bool__(self) -> bool:
        return bool(self.private)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prose) and other.private == self.private

    def __hash__(self) -> int:
        return hash(self.private)

    def __repr__(self) -> str:
        return "Prose(...)"

    def __str__(self) -> str:
        raise TypeError("free text reaches an output only through a Disclosure")
