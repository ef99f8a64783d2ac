"""What a call may be named by. An argument is a name only if both what it is called and its shape say so."""

import re
from functools import lru_cache
from operator import itemgetter
from typing import Any

from ctxprof.actions.wording import Lazy
from ctxprof.model.prose import Prose
from ctxprof.model.session import Call

OMITTED = "…"
URL = re.compile(r"[a-z][a-z0-9+.-]{1,20}://", re.IGNORECASE)

_ONE_LINE = re.compile(r"[^\n\r]{1,1000}")
_IDENTIFIER = re.compile(r"[\w.:/#+-]{1,100}")
_PLACE = re.compile(r"\S*[/\\.]\S{0,500}")
# By the end of the argument's name in snake case, the most telling first.
_NAMES = [
    (re.compile(rf"(?:^|_)(?:{called})s?$"), shape)
    for called, shape in (
        ("pattern|regex|glob", _ONE_LINE),
        ("url|uri|href|link|endpoint|address", re.compile(r"(?:[A-Za-z][\w+.-]*://|/).{1,4000}")),
        ("skill|agent|agent_name|subagent_type|agent_type", _IDENTIFIER),
        ("id|uuid|sha|slug|(?:issue|pull|pr)_(?:number|key)", _IDENTIFIER),
        ("path|file|filename|dir|directory|folder", _PLACE),
        ("repo|repository|branch|package|library|symbol|ticker|table|channel", _IDENTIFIER),
    )
]
# Words that say what a call is for. What is typed, sent or stored is not among them, since it may be a secret.
_CAPTIONS = ("description", "query", "q", "queries", "subject", "title", "element", "name", "city", "location")
_MAILBOX = Lazy(  # not a git remote, a file in a folder, or one such as logo@2x.png
    r"(?<![\w.+/-])(?!git@)[\w.+-]{1,64}(?:@|%40)(?!\dx\.)(?:[\w-]{1,63}\\?\.){1,5}[A-Za-z]{2,24}\b"
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|-")
_PASSWORD = Lazy(r"[^/:\[]*:(?!\d{1,5}(?:[/?]|$))")
_QUERY_VALUE = Lazy(r"(?<==)(?!\d{1,4}(?:&|$))[^&]+|(?:^|(?<=&))[^&=]+(?=&|$)")


def is_path(text: str) -> bool:
    """Whether an argument that should hold a path can be one."""
    return bool(_ONE_LINE.fullmatch(text))


def name_in(arguments: dict[str, Any]) -> str:
    """The pattern, URL, id or path among the arguments, if there is one."""
    values = {_in_snake_case(name): _first(value) for name, value in arguments.items()}
    candidates = [(rank, name) for name in values for rank in _ranks(name)]
    for rank, name in sorted(candidates, key=itemgetter(0)):
        value, shape = values[name], _NAMES[rank][1]
        if type(value) in (str, int) and shape.fullmatch(text := str(value)):
            if text.isdecimal():
                return f"{name}={text}"
            is_address = URL.match(text) or (text[0] == "/" and shape is not _ONE_LINE)
            return bare_url(text) if is_address else without_mailboxes(text)
    return ""


@lru_cache(maxsize=1024)
def _in_snake_case(name: str) -> str:
    return _HUMP.sub("_", name).lower()


@lru_cache(maxsize=1024)
def _ranks(name: str) -> tuple[int, ...]:
    """The rows of `_NAMES` that an argument so called may belong to."""
    return tuple(rank for rank, (called, _) in enumerate(_NAMES) if called.search(name))


def caption_in(arguments: dict[str, Any]) -> Prose:
    for name in _CAPTIONS:
        if name in arguments and type(value := _first(arguments[name])) is str:
            return Prose(value)
    return Prose()


def _first(value: Any) -> Any:
    return value[0] if type(value) is list and value else value


def bare_url(url: str) -> str:
    """Without its user, password and fragment, and with no value in its query but small numbers."""
    address, mark, query = _without_user(url).partition("#")[0].partition("?")
    return "/".join(map(without_mailboxes, address.split("/"))) + mark + _QUERY_VALUE.re.sub(OMITTED, query)


def without_mailboxes(name: str) -> str:
    """A pattern or a URL may be about a person."""
    return _MAILBOX.re.sub(OMITTED, name) if "@" in name or "%40" in name else name


def _without_user(url: str) -> str:
    scheme, slashes, rest = url.partition("://")
    # A password may hold "/" and "@", so after a colon that begins no port all up to the last "@" goes.
    end = len(rest) if _PASSWORD.re.match(rest) else len(rest.partition("/")[0])
    return scheme + slashes + rest[rest.rfind("@", 0, end) + 1 :]


def aim(call: Call) -> Prose:
    """Equal for calls about the same thing, even where that has no name. It is for comparing, never for showing."""
    return Prose(call.action.target or str(next(iter(call.arguments.values()), "")))
