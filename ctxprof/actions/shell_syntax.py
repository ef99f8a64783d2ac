"""Splits a command line into simple commands. It never fails: what it cannot follow stays inside a word.

`shlex` knows no here-documents, redirections or substitutions, and takes a character at a time.
"""

import re
from dataclasses import dataclass, field

_QUOTED = r"""\$'(?:[^'\\]++|\\.)*+'?|'[^']*+'?|"(?:[^"\\$]++|\\.|\$\((?:[^()]++|\([^()]*+\))*+\)|\$)*+"?"""
TOKEN = re.compile(
    r"(?P<plain>[^\s'\"\\`$#;&|<>()]++(?:[ \t]++[^\s'\"\\`$#;&|<>()]++(?![^\s;&|)]))*+(?![^\s;&|)]))"
    r"|(?P<redirect>[\d&]?(?:<<<|<<-?|>>|>&|>\||[<>])(?!\())"
    r"|(?P<operator>&&|\|[|&]?|[;&\n()])"
    r"|\#[^\n]*+|\\\r?\n"
    rf"""|(?P<word>(?:[$<>]\((?:[^()]++|\([^()]*+\)?)*+\)?|[^\s'"\\`$;&|<>()]++|{_QUOTED}|`[^`]*+`?|\\[^\n]|\$)++)""",
    re.DOTALL,
)
# A backslash before a letter stays: it is a Windows path more often than an escape.
_QUOTING = re.compile(r"""'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?|\\(\W)""", re.DOTALL)
_NOT_A_FILE = ("/dev/", "$null", "NUL", "nul")


@dataclass(slots=True)
class Simple:
    """One program with its arguments. A subshell's "(" and ")" each come as a command of that one word."""

    words: list[str] = field(default_factory=list)
    piped: bool = False  # it reads the output of the one before
    then: str = ""  # the operator after it
    stdin: str | None = None  # a here-document
    overwrites: str | None = None  # the file after ">"
    appends: str | None = None  # the file after ">>"

    def follow_with(self, operator: str) -> None:
        """A line may end after `&&`, which still holds."""
        self.then = self.then or operator


def split(command: str) -> list[Simple]:
    found = [current := Simple()]
    redirect = ""
    documents: list[tuple[Simple, str]] = []  # those whose text starts on the next line, with their end marks
    position = 0
    while token := TOKEN.search(command, position):
        position = token.end()
        kind, text = token.lastgroup, token[0]
        if kind == "redirect":
            redirect = text
        elif kind == "operator":
            if text not in "()":  # after a subshell, it goes to the ")"
                (current if current.words or len(found) < 2 else found[-2]).follow_with(text)
            if text == "\n":
                for owner, mark in documents:
                    owner.stdin, position = here_document(command, position, mark)
                documents.clear()
            elif text in "()":
                found.append(Simple([text]))
            if text != "\n" or current.words:
                found.append(current := Simple(piped=text in ("|", "|&")))
            redirect = ""
        elif kind:
            words = text.split() if kind == "plain" else [unquoted(text)]
            if redirect:
                _redirect(current, redirect, words.pop(0), documents)
                redirect = ""
            current.words += words
    return [simple for simple in found if simple.words or simple.overwrites]


def unquoted(word: str) -> str:
    return _QUOTING.sub(_unquote, word)


def _unquote(match: re.Match[str]) -> str:
    return match[2].replace('\\"', '"') if match[2] else match[1] or match[3] or ""


def _redirect(simple: Simple, operator: str, word: str, documents: list[tuple[Simple, str]]) -> None:
    if operator in ("<<", "<<-"):
        documents.append((simple, word))
    elif operator == "<<<":
        simple.stdin = word
    elif operator == "<":
        simple.words.append(word)
    elif not operator.startswith("2") and not operator.endswith("&") and not word.startswith(_NOT_A_FILE):
        if operator.endswith(">>"):
            simple.appends = word
        else:
            simple.overwrites = word


def here_document(command: str, start: int, mark: str) -> tuple[str, int]:
    """Its text, and where the command goes on."""
    position = start
    while (at := command.find(mark, position)) >= 0 and position < len(command):
        line_start = command.rfind("\n", 0, at) + 1
        line_end = command.find("\n", at)
        position = len(command) if line_end < 0 else line_end + 1
        if command[line_start:position].strip() == mark:
            return command[start:line_start], position
    return command[start:], len(command)
