"""Finds the tool calls in the JavaScript that newer Codex models send to their one `exec` tool."""

import re

from ctxprof.actions.wording import Lazy

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
# Strings are matched first and whole, so that code quoted inside one is not taken for a call.
_TOKEN = Lazy(
    rf"""(?s)\btools\.(?P<tool>\w+)\(|(?:["']|\b)(?P<name>\w++)["']?\s*+:\s*+(?P<value>{_STRING}|\d++)|(?P<string>{_STRING})"""
    r"""|["'`][^\n]*+|\\."""
)
_ESCAPE = Lazy(r"(?s)\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def calls_in(source: str) -> list[tuple[str, dict[str, str]]]:
    """The name of each tool called, with those of its arguments that are literals."""
    calls: list[tuple[str, dict[str, str]]] = []
    patch = ""
    for token in _TOKEN.re.finditer(source):
        if token["tool"]:
            calls.append((token["tool"], {}))
        elif token["name"] and calls:
            calls[-1][1].setdefault(token["name"], _literal(token["value"]))
        elif token["string"] and "*** Begin Patch" in token["string"]:  # often put in a variable first
            patch += _literal(token["string"]) + "\n"
    return [(name, {"input": patch} if name == "apply_patch" else arguments) for name, arguments in calls]


def _literal(source: str) -> str:
    return source if source.isdecimal() else _ESCAPE.re.sub(_unescape, source[1:-1])


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _ESCAPED.get(code, code)
    point = int(code[1:], 16)
    return "\ufffd" if 0xD800 <= point <= 0xDFFF else chr(point)
