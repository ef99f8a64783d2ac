"""Years, months and days as people and tools write them."""

from typing import NamedTuple

from ctxprof.actions.wording import Lazy

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = [name[:3] for name in MONTH_NAMES]
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)\b\.?"
)
_YEAR = r"((?:19|20)\d\d)"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = Lazy(
    rf"(?<![\w.])(?:{_YEAR}[-/](0[1-9]|1[0-2])(?:[-/](\d\d))?(?!\d)"
    rf"|(?:{_DAY} (?:of )?)?{_MONTH}(?: {_DAY}\b)?(?:,? {_YEAR}\b)?|(?:fy)?{_YEAR}(?!\w|[.,]\d))"
)
# With these, the date that is wanted need not be one that is written.
RELATIVE = Lazy(
    r"\b(?:last|next|previous|prior|past|ago|since|before|after|earlier|later|until|between|through|following|around"
    r"|compar\w+|growth|gr[eo]w|chang\w+|trend|versus|vs|yoy|today|tomorrow|yesterday|current|latest|fiscal"
    r"|days?|nights?|weeks?|weekend|months|years|decade)\b"
)


class Date(NamedTuple):
    text: str
    year: int | None
    month: int | None = None
    day: int | None = None

    def differs_from(self, other: "Date") -> bool:
        """Some part that both of them give is not the same."""
        return any(mine and theirs and mine != theirs for mine, theirs in zip(self[1:], other[1:], strict=True))

    def names(self) -> list[str]:
        """How prose would begin to write its month, or its day."""
        if not self.month:
            return []
        month = MONTH_NAMES[self.month - 1]
        if not self.day:
            return [month]
        return [f"{month} {self.day}", f"{month[:3]} {self.day}", f"{self.day} {month[:3]}", f"{self.month}/{self.day}"]


def dates(text: str) -> list[Date]:
    found = []
    lowered = text.lower()
    for match in _DATE.re.finditer(lowered):
        iso_year, iso_month, iso_day, day_first, month, day_last, year, lone_year = match.groups()
        year, day = iso_year or year or lone_year, iso_day or day_first or day_last
        if year or day:  # a month's name alone may be a verb or a person
            number = _MONTHS.index(month[:3]) + 1 if month else _number(iso_month)
            written = text[match.start() : match.end()] if len(text) == len(lowered) else match[0]
            found.append(Date(written.rstrip("."), _number(year), number, _number(day)))
    return found


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None
