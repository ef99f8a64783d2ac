"""What a call's arguments name."""

from typing import Any

from ctxprof.actions.programs import effect_of
from ctxprof.actions.vocabulary import TOOLS
from ctxprof.actions.wording import Lazy
from ctxprof.model.session import Block, Call

_MOST_VALUES = 200
_WORD = Lazy(r"[\w#@.-]{3,79}\w")
_NAMES_A_RECORD = Lazy(r"(?:^|_)(?:id|uuid|number|sku|email|account|ref|reference)s?$|[a-z](?:Id|ID|Number)s?$")
_IDENTIFIER = Lazy(r"(?=.{0,79}[\d@])\S{4,80}|[A-Z]{5,12}")
_ACCOUNTS, _ACCOUNT_NUMBER = ("card", "iban", "recipient", "payee"), Lazy(r"[A-Z]{0,2}\d[A-Z\d]{5,32}")
_PLAINLY_AN_ID = Lazy(r"(?:#[A-Z]{0,5}|(?!ISO|RFC|FY|CVE)[A-Z]{2,5}-)\d{4,20}")


def values(arguments: dict[str, Any]) -> list[tuple[str, Any]]:
    """Each plain value in the arguments, at any depth, with the name of the parameter that holds it."""
    found = []
    pending = list(arguments.items())
    for name, value in pending:
        if type(value) is not dict and type(value) is not list:
            found.append((name, value))
        elif len(pending) < _MOST_VALUES:
            pending += value.items() if type(value) is dict else [(name, item) for item in value[:_MOST_VALUES]]
    return found[:_MOST_VALUES]


def strings(call: Call) -> list[str]:
    return [value for _, value in values(call.arguments) if type(value) is str]


def identifiers(call: Call) -> list[tuple[str, str]]:
    """The arguments that name a record, by their parameter and their value."""
    plain = ((name, str(value)) for name, value in values(call.arguments) if type(value) in (str, int))
    return [
        (name, value)
        for name, value in plain
        if (_IDENTIFIER if _NAMES_A_RECORD.re.search(name) else _PLAINLY_AN_ID).re.fullmatch(value)
        or (name in _ACCOUNTS and _ACCOUNT_NUMBER.re.fullmatch(value))
    ]


def near_miss(value: str, prompts: list[Block]) -> tuple[str, Block] | None:
    """The id in the latest prompts that has the value's length and differs from it in a character or two."""
    for prompt in prompts[-3:]:
        for word in _WORD.re.findall(prompt.text[:5_000]):
            if len(word) == len(value) and not word.isalpha() and 0 < sum(map(str.__ne__, word, value)) <= 2:
                return word, prompt
    return None


def file_name(path: str) -> str:
    return path.rpartition("/")[2] or path


def programs(call: Call) -> list[tuple[str, ...]]:
    """The steps of a command line that do its work, without those that only show or trim something."""
    return [step for step in call.action.steps if effect_of(step) not in ("quiet", "filter", "read", "list")]


def is_custom(call: Call) -> bool:
    """The tool is the user's own or an MCP server's, not one of a coding agent's."""
    is_unlisted = TOOLS.get(call.name, "edit") in ("write", "edit")  # a namesake of a file tool that has no file
    return is_unlisted and call.action.command is None and not call.action.paths


def is_bookkeeping(call: Call) -> bool:
    """It changes only the harness's own state: a to-do list, a plan, a mode."""
    return call.action.kind == "change" and TOOLS.get(call.name) == "change"


def is_prose(call: Call) -> bool:
    """Its files are all Markdown or plain text."""
    return bool(call.action.paths) and all(path.endswith((".md", ".txt", ".rst")) for path in call.action.paths)
