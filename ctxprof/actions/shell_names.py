"""A command line as a name: its programs, options, paths and patterns, without the text that it carries."""

import re

from ctxprof.actions import programs
from ctxprof.actions.names import OMITTED, URL, bare_url, without_mailboxes
from ctxprof.actions.shell_syntax import TOKEN, here_document, unquoted

_MARK = re.compile(r"""(?<!<)<<-?[ \t]*\\?["']?([^\s"'<;&|()]+)""")
_DOCUMENT = re.compile(rf"""{_MARK.pattern}[^\n]*+\n?|@(["'])\r?\n""")
_LONGEST_WORD = 300
_PLAIN_WORD = re.compile(r"\S+")
_PRINTERS = frozenset(("echo", "printf", "print", "say", "logger", "yes", "Write-Output", "Write-Host", "Set-Content"))
# Options whose value is text: those of any program, and the short ones, which each program reads in its own way.
_TEXT_OPTION = re.compile(
    r"(?i)--?(?:[\w-]*-)?(?:message|msg|body|title|subject|text|description|comment|notes?|reason|prompt|query|search"
    r"|value|literal|content|data(?:-\w+)?|form|field|header|cookie|user|eval|command|password|secret|token|key)"
)
_SHORT_TEXT_OPTIONS = {
    program: re.compile(pattern)
    for names, pattern in {
        "git hg svn jj": r"-[aqsnu]*m",
        "gh glab": r"-[btfFHmd]",
        "curl wget": r"-[sSLkfiv]*[dFHub]|--json",
        "python node bun deno ruby perl php bash sh zsh psql mysql osascript Rscript": r"-[lnp]?[ce]|-p",
        "claude codex gemini": r"-p",
    }.items()
    for program in names.split()
}
_PATTERN_OPTIONS = frozenset(("-k", "-run", "-g", "--grep", "--glob", "--filter", "--include", "--exclude"))
# After these subcommands, so many words say where, and the rest is what is typed or stored.
_WORDS_BEFORE_TEXT = {"set": 1, "fill": 1, "config": 1, "type": 0, "send-keys": 0}
_ASSIGNED = re.compile(r"""(["']?)(-{0,2}[\w.\[\]:$-]+=)(.+)""", re.DOTALL)
_HARMLESS_VALUE = re.compile(r"\d{1,3}|true|false|[.~]{0,2}/[\w./-]*|\$\w+")
_PATH = re.compile(
    r"(?=.*[/\\.*$])[\w@%+:~*?$\[\]{}/\\.-]+"
    r"|(?:[.~]{0,2}|[A-Z]:|\$\w+)[/\\][\w.-]+[/\\][\w ./\\()-]+"  # one with spaces must begin like no sentence
)
_MISQUOTED = re.compile(r"""["'][A-Za-z]+$""")  # an inner quote ended the outer one, so the text goes on
_SED_LINES = re.compile(r"[\d,+$p; ]+")
_SED_EDIT = re.compile(r"[\d,$]*[sy]([/|#,]).*\1.*\1[gipI\d]*")


def without_text(command: str) -> str:
    """Each stretch that is left out becomes an ellipsis, and comments go."""
    if "<<" in command or "@" in command:
        command = _without_documents(command)
    omissions: list[tuple[int, int, str]] = []
    words: list[re.Match[str]] = []
    redirect = ""
    for token in TOKEN.finditer(command):
        kind = token.lastgroup
        if kind == "operator":
            omissions += _omissions(words)
            words = []
        elif kind == "redirect":
            redirect = token[0]
        elif kind:
            found = list(_PLAIN_WORD.finditer(command, *token.span())) if kind == "plain" else [token]
            if redirect:
                file = found.pop(0)
                if redirect == "<<<" or "$(" in file[0]:
                    omissions.append((*file.span(), OMITTED))
                redirect = ""
            words += found
        elif token[0].startswith("#"):
            omissions.append((*token.span(), ""))
    pieces: list[str] = []
    position = 0
    for start, end, shown in sorted(omissions + _omissions(words)):
        between = command[position:start]
        if not (shown == OMITTED and pieces[-1:] == [OMITTED] and between.isspace()):
            pieces += (between, shown)
        position = end
    return "".join(pieces) + command[position:]


def _without_documents(command: str) -> str:
    """This comes first, since a quote or a bracket in a here-document would end a substitution around it."""
    pieces, position = [], 0
    while opening := _DOCUMENT.search(command, position):
        pieces.append(command[position : opening.end()])
        if opening[1]:
            position = opening.end()
            for mark in _MARK.findall(opening[0]):
                position = here_document(command, position, mark)[1]
        else:  # PowerShell's kind
            end = command.find(f"\n{opening[2]}@", opening.end())
            position = end if end >= 0 else len(command)
    return "".join(pieces) + command[position:]


def _omissions(words: list[re.Match[str]]) -> list[tuple[int, int, str]]:
    """For one program with its arguments: the stretches to replace, each with what stands for it."""
    plain = [unquoted(word[0]) if word.lastgroup else word[0] for word in words]
    step = programs.unwrap(plain)
    program = step[0].rstrip("0123456789.") if step else ""
    first_argument = len(words) - len(step) + 1
    looks = _only_looks(step)
    text_from = len(words) if looks else first_argument + _start_of_text(step)
    found = []
    for index, (word, text) in enumerate(zip(words, plain, strict=True)):
        option = plain[index - 1] if index > first_argument else ""
        if index >= text_from or (not looks and _takes_text(program, option)):
            shown = OMITTED
        elif (looks or option in _PATTERN_OPTIONS) and index >= first_argument and _is_literal(text):
            shown = without_mailboxes(word[0])
        else:
            shown = _shown(program, word[0], text)
        if shown != word[0]:
            found.append((*word.span(), shown))
            if _MISQUOTED.search(word[0]):
                text_from = index
    return found


def _only_looks(step: tuple[str, ...]) -> bool:
    """All that such a program is given are patterns and paths."""
    if step[:1] == ("sed",):
        return len(step) > 2 and step[1] == "-n" and "-e" not in step and bool(_SED_LINES.fullmatch(step[2]))
    return step[:1] != ("gh",) and programs.effect_of(step) in ("search", "list", "read")


def _start_of_text(step: tuple[str, ...]) -> int:
    """How many of a program's arguments come before those that are all text."""
    if step and step[0] in _PRINTERS:
        return 0
    for count, word in enumerate(step[1:4], 1):
        if word in _WORDS_BEFORE_TEXT and "set" not in step[count + 1 : count + 2]:
            return count + _WORDS_BEFORE_TEXT[word]
    return len(step)


def _takes_text(program: str, option: str) -> bool:
    if not option.startswith("-"):
        return False
    short = _SHORT_TEXT_OPTIONS.get(program)
    return bool(_TEXT_OPTION.fullmatch(option) or (short and short.fullmatch(option)))


def _is_literal(text: str) -> bool:
    return "\n" not in text and "$(" not in text and "<(" not in text and not URL.match(text)


def _shown(program: str, word: str, text: str) -> str:
    """A bare word stays. What needed quotes is text, unless it has the shape of a path."""
    if word.isalnum() and len(word) <= _LONGEST_WORD:
        return word
    if URL.match(text):
        return _shown_url(word, text)
    if "=" in word and (assigned := _ASSIGNED.fullmatch(word)):
        return _shown_assignment(program, assigned, text)
    if len(text) > 2 and text[1] != "-" and _takes_text(program, text[:2]):  # -mwip
        return text[:2] + OMITTED
    if _is_text(program, text):
        return OMITTED
    if word == text:
        return OMITTED if "(" in word or "`" in word else word
    if "/" in text and "?" in text and " " not in text:  # an API's route
        return bare_url(text)
    return word if not text or _PATH.fullmatch(text) else OMITTED


def _is_text(program: str, text: str) -> bool:
    """Whether it was quoted or not."""
    if len(text) > _LONGEST_WORD or without_mailboxes(text) == OMITTED:
        return True
    return program in ("sed", "perl") and bool(_SED_EDIT.fullmatch(text))


def _shown_url(word: str, text: str) -> str:
    bare = bare_url(text) if "\n" not in text and " " not in text.partition("?")[0] else OMITTED
    return word if bare == text else bare


def _shown_assignment(program: str, assigned: re.Match[str], text: str) -> str:
    """`NAME=value` or `--option=value`."""
    quote, name, value = assigned.groups()
    option = name[:-1] if name.startswith("-") else ""
    if _takes_text(program, option) or not (option or _HARMLESS_VALUE.fullmatch(text[len(name) :])):
        return name + OMITTED
    shown = _shown(program, quote + value, text[len(name) :]) if "=" not in value else OMITTED
    return assigned[0] if shown == quote + value or option in _PATTERN_OPTIONS else name + shown
