"""The exact values in a text, by which a sentence is tied to a call: addresses, paths, ids, dates and numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxprof.actions.wording import Lazy
from ctxprof.audit.text import terms

_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|(?:Nov|Dec)(?:ember)?)"
)
_VALUE = Lazy(
    r"(?:(?<![\w@./#+-])(?<!\d,(?=\d{3}-))|(?<=\s-)(?=\d))(?:(?P<url>https?://[^\s<>\"'`)\]}|\\*]{3,300}[\w/])"
    r"|(?P<email>[\w.+-]{1,64}@[\w-]{1,64}\.[\w.]{0,40}[a-zA-Z]\b)"
    rf"|(?P<day>\d{{4}}-\d\d-\d\d|\d\d?(?:st|nd|rd|th)? {MONTH}\b|{MONTH} (?:[0-2]?\d|3[01])(?:st|nd|rd|th)?\b)T?"
    r"|(?P<time>\d\d?:\d\d(?: ?[apAP][mM]\b)?|\d\d? ?[apAP][mM]\b)(?::\d\d)?"
    r"|(?P<version>v?\d+\.\d+\.\d+)(?!\.?\d)"
    r"|(?P<path>[\w.~/-]{0,200}[A-Za-z_\d]\.(?:[ch]|[a-z][a-z0-9]{1,6}))(?![\w(/]|\.\w)"
    r"|(?P<number>[$€£]?(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d+)?%?)(?=[a-zA-Z]{0,2}\b|\W)(?![.,/-]?\d|-[a-zA-Z])"
    r"|(?P<id>#\d{1,12}|[A-Z]\d|#?(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Za-z])\w[\w-]{1,60}\w)\b(?!\.\d))"
    rf"|(?<=\d[T-])(?P<clock>\d\d:\d\d)[\d:.+-]*|(?<=[a-z][-@])(?P<release>\d+\.\d+\.\d+)"
    rf"|(?<![\w-])(?i:(?P<word>{'|'.join(_NUMBER_WORDS)}))\b(?!-| hundred| thousand| dozen| [mb]illion)"
)
_HAS_A_VALUE = Lazy(r"\d|\.[a-z]|[Tt](?:w[oe]|hree|en\b)|[Ff](?:our|ive)|[Ss](?:ix|even)|ight|ine\b|leven")
_NUMBER = Lazy(r"(?<![a-zA-Z\d])\d+")
_DIGITS, _FIELD_END = Lazy(r"\d+"), Lazy(r"[,;\n|{}\[\]()]|\. ")
_KEY = Lazy(r"(?<![a-zA-Z])(?:[a-zA-Z]\d\d?|(?:19|20)\d\d)\b")  # such as "F1", "p95" or a year, which are no words
_NAME = Lazy(
    rf"""(?:^(?!The |Your |All |Our |Her |His )(?=\w+ [A-Z]|\w*day)|(?<=[a-z,:] )|(?<=[`"=]))(?!(?:{MONTH})\b)"""
    r"""(?!True|False|None)[A-Z][A-Za-z]{2,20}(?: [A-Z][a-z]{2,20})?\b(?!":|[_:.-]\w)"""
)
_WEEKDAY = Lazy(r"(Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:s|nes|rs|ur)?(?:day)?\b")
_MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec"
_REACH = 40  # characters on either side of a value in which its label stands


class Value(NamedTuple):
    shape: str  # values of one shape can stand in for one another
    text: str
    key: str  # equal for the same value, however it is written
    start: int

    @property
    def is_number(self) -> bool:
        return self.shape in ("number", "money", "share")

    def is_same(self, other: "Value") -> bool:
        """A path, an address or a hash may be given in part."""
        in_part = self.shape.startswith(("path", "hash", "url", "name")) and self.shape == other.shape
        if self.shape == "share" and other.shape == "number" and float(other.key) < 1:
            return abs(float(self.key) - 100 * float(other.key)) < 0.051
        return self.key == other.key or (in_part and (self.key in other.key or other.key in self.key))

    def label(self, whole: str, most: int) -> set[str]:
        """The terms that stand with it: its key, its unit, or the nearest words of its clause."""
        end = self.start + len(self.text)
        before = _FIELD_END.re.split(whole[max(0, self.start - _REACH) : self.start])[-1]
        after = _FIELD_END.re.split(whole[end : end + _REACH])[0]
        left, right = _NUMBER.re.split(before)[-1].split(), _NUMBER.re.split(after)[0].split()
        nearest = [*filter(None, map(labels, left))][-most:] + [*filter(None, map(labels, right))][:most]
        return set[str]().union(*nearest)


def labels(text: str) -> set[str]:
    """Its terms, and what else can tell one value from the next."""
    return terms(_WEEKDAY.re.sub(r"\1", text)) | set(map(str.lower, _KEY.re.findall(text)))


def names_in(text: str) -> Iterator[Value]:
    """Words with a capital, but for those that open a sentence or name a field."""
    for found in _NAME.re.finditer(text):
        if day := _WEEKDAY.re.match(found[0]):
            yield Value("weekday", day[0], day[1].lower(), found.start())
        elif terms(found[0]):
            yield Value("name", found[0], found[0].lower(), found.start())


def values_in(text: str) -> Iterator[Value]:
    if not _HAS_A_VALUE.re.search(text):
        return
    for found in _VALUE.re.finditer(text):
        kind = found.lastgroup or ""
        shape, key = _read(kind, found[kind])
        yield Value(shape, found[kind], key, found.start())
        if kind == "url" and (serial := key.rpartition("/")[2]).isdecimal():  # the number of a ticket or a pull request
            yield Value("#9", serial, serial, found.start())


def _read(kind: str, text: str) -> tuple[str, str]:
    said = text.lower()
    if kind == "number":
        shape = "money" if text[0] in "$€£" else "share" if text[-1] == "%" else "number"
        shape = "year" if len(text) == 4 and text.isdecimal() and text[:2] in ("18", "19", "20") else shape
        return shape, f"{float(text.strip('$€£%').replace(',', '')):.12g}"
    if kind == "word":
        return "number", str(_NUMBER_WORDS.index(said) + 2)
    if kind == "day":
        parts = [int(part) for part in _DIGITS.re.findall(text)]
        month = parts[1] if parts[1:] else _MONTHS.index(re.sub(r"^\d\S* ", "", said)[:3]) // 3 + 1
        return kind, f"{month:02}-{parts[-1]:02}"
    if kind in ("time", "clock"):
        hour, minute, *_ = *map(int, _DIGITS.re.findall(text)), 0
        return "time", f"{hour % 12}:{minute:02}"
    if kind == "path":
        return f"path.{said.rpartition('.')[2]}", said.lstrip("./")
    if kind == "id":
        is_hash = len(said) >= 7 and not said.strip("0123456789abcdef")
        pattern = _DIGITS.re.sub("9", said) if not said.isalnum() else "x" * len(said) if said[4:] else "code"
        pattern = re.sub("[a-z]+", "x", pattern) if text.islower() and text.count("-") > 1 else pattern  # eu-west-1
        return "hash" if is_hash else pattern, said.lstrip("#")
    if kind in ("version", "release"):
        return "version", said.removeprefix("v")
    return kind, said.partition("://")[2].rstrip("/") or said
