"""Reads what harnesses wrap around a tool's output: headers, exit codes, and notes of what was cut or refused."""

import re
from typing import Any

import orjson

from ctxprof.actions.wording import Lazy
from ctxprof.model.session import Block, Call

_EDGE = 600  # harnesses write their notes within this many characters of either end
# Codex. The command that newer versions echo may have any number of lines.
_CODEX_OPENINGS = ("Chunk ID: ", "Command: ", "Exit code: ", "Wall time", "Script ")
_CODEX_HEADER = Lazy(
    r"(?m)^(?:(?:Chunk ID:|Exit code:|Script (?:completed|failed|running|terminated)).{0,60}\n)?Wall time.{0,40}\n"
    r"(?:(?:Process |Original token count:|Total output lines:).{0,60}\n){0,3}Output:(?:\n|\Z)"
)
_HEADER = re.compile(
    r"(?:Error: )?Exit code -?\d+(?:\n|\Z)"  # Claude Code
    r"|<returncode>-?\d+</returncode>\s{0,4}(?:<output>\n?)?"  # mini-swe-agent
    r"|(?:Command: .*\nDirectory: .*\n)?(?:Output|Stdout): "  # Gemini CLI
    r"|<file>\n|<path>.*</path>\n<type>file</type>\n<content>\n?"  # OpenCode
)
_TRAILER_LINE = re.compile(
    r"Command exited with code -?\d+$"  # pi
    r"|<timestamp>[^<]*</timestamp>$|Shell cwd was reset to |\[result-id: \w+\]$"  # Claude Code
    r"|(?:Exit Code|Signal|Background PIDs|Process Group PGID): |(?:Error|Stderr): \((?:none|empty)\)$"  # Gemini CLI
    r"|\[(?:The command completed|Command finished|Current working directory|Python interpreter)"  # OpenHands
    r"|</(?:output|file|content)>$|\(End of file - "  # mini-swe-agent, OpenCode
)
_CODE_IN_HEADER = re.compile(r"^(?:Process exited with code|(?:Error: )?Exit code:?|<returncode>) ?(-?\d{1,10})", re.M)
_CODE_IN_TRAILER = re.compile(r"(?:exited with code|with exit code|Exit Code:) (-?\d{1,10})")
_CODE_IN_TAG = Lazy(r"<exit_code>(-?\d{1,10})</exit_code>")
_PROCESS = Lazy(r"(?:Process running with session|Script running with cell|background with) ID:? ([\w-]+)")
_REFUSAL = re.compile(
    r"\s{0,9}(?:<tool_use_error>|The user doesn't want to|\[Request interrupted|Permission (?:to use|for this)"
    r"|Claude requested permissions|This (?:Bash )?command (?:requires approval|contains multiple)|PreToolUse:"
    r"|(?:exec(?:_command)?|write_stdin|apply_patch verification) (?:failed|command rejected)|patch rejected"
    r"|failed in sandbox|aborted by user|Script error:|\[Operation Cancelled\]"
    r"|Command (?:timed out|aborted|was cancelled))"
)
# Many formats have no flag for a failure.
_BARE_ERROR = re.compile(r"""\W{0,3}(?:\w{0,30}(?:error|exception)\b|invalid |failed |.{0,300}?no such file)""", re.I)
_UNCHANGED = ("Wasted call", "File unchanged since", "File has not changed since")
_CUT_WORDS = ("truncated", "more lines", "Showing ", "omitted", "elided", "clipped", "<persisted-output>")
_CUT = Lazy(
    r"(?:…|\.\.\. ?\[?)\d+ (?:tokens|chars|characters|lines|bytes) truncated"
    r"|^[\[(<. ]{1,6}(?:[\w ]{0,30}(?:truncated|omitted|elided|clipped)\b|Showing (?:lines|results)|\d+ more lines)"
    r"|^\(File has more lines|^<persisted-output>|^IMPORTANT: The file content has been truncated"
    r"|^Warning: truncated output|<response clipped>"
)


def body(block: Block) -> str:
    """A result's text without the harness's header and trailer, which hold times and ids that differ on every call."""
    return _unwrapped(block)[1] if block.segment == "tool_result" else block.text


def exit_code(call: Call) -> int | None:
    """The exit code that the file states, in a field or around the output. None does not mean success."""
    if call.exit_code is not None or not call.result:
        return call.exit_code
    if call.action.kind == "read" and call.action.command is None:
        return None  # whatever it says is the file's text
    text = call.result.text
    if envelope := _envelope(text):
        metadata = envelope.get("metadata")
        stated = metadata if type(metadata) is dict else envelope
        code = stated.get("exit_code", stated.get("returncode"))
        if type(code) is int:
            return code
    header, _, trailer = _unwrapped(call.result)
    found = (header and _CODE_IN_HEADER.search(header)) or (trailer and _CODE_IN_TRAILER.search(trailer))
    if not found and call.action.kind == "poll":
        found = _CODE_IN_TAG.re.search(text, 0, _EDGE)
    return int(found[1]) if found else None


def process_id(call: Call) -> str | None:
    """The harness's name for the process, if it was still running when the call returned."""
    if not call.result:
        return None
    text = call.result.text
    if text.startswith(_CODEX_OPENINGS):
        text = _unwrapped(call.result)[0]
    elif not text.startswith("Command "):
        return None
    found = _PROCESS.re.search(text[-_EDGE:])
    return found[1] if found else None


def was_refused(call: Call) -> bool:
    """True if the harness or the user stopped the call, so that its result says nothing about its target."""
    return bool(call.result and _REFUSAL.match(body(call.result)))


def succeeded(call: Call) -> bool:
    """True if there is a result and nothing says that the call failed. When in doubt, it is False."""
    if not call.result or call.is_error or exit_code(call):
        return False
    text = body(call.result)
    return not _REFUSAL.match(text) and not (len(text) < _EDGE and text.count("\n") < 4 and _BARE_ERROR.match(text))


def has_ended(poll: Call) -> bool:
    """True if the poll brought the last output of its process."""
    return exit_code(poll) is not None or bool(poll.result and poll.result.text.startswith("Script completed"))


def is_unchanged_stub(block: Block) -> bool:
    """True for the note that a harness returns in place of a file that the model already has."""
    return len(block.text) < _EDGE and block.text.startswith(_UNCHANGED)


def is_preview(block: Block) -> bool:
    """True for the first characters of an output that the harness saved to a file."""
    return block.text.startswith("<persisted-output>")


def cuts(text: str) -> list[int]:
    """The lines, from 0, on which a harness says that it left something out."""
    ends = set()
    for word in _CUT_WORDS:
        at = text.find(word)
        while at >= 0:
            start = text.rfind("\n", 0, at) + 1
            end = text.find("\n", at)
            end = len(text) if end < 0 else end
            if _CUT.re.search(text[max(start, at - 80) : min(end, at + 80)]):
                ends.add(end)
            at = text.find(word, end)
    found, line, previous = [], 0, 0
    for end in sorted(ends):
        line += text.count("\n", previous, end)
        found.append(line)
        previous = end
    return found


def _unwrapped(result: Block) -> tuple[str, str, str]:
    """Failures, waste and the audit each ask several times."""
    parts = result.unwrapped = result.unwrapped or _unwrap(result.text)
    return parts


def _unwrap(text: str) -> tuple[str, str, str]:
    """The header, the output itself and the trailer."""
    if envelope := _envelope(text):
        text = envelope["output"]
    if text.startswith(_CODEX_OPENINGS) and (header := _CODEX_HEADER.re.search(text)):
        return header[0], text[header.end() :], ""
    start = header.end() if (header := _HEADER.match(text)) else 0
    end = len(text)
    floor = max(start, end - _EDGE)
    tail = text[floor:].rstrip()
    while tail:
        rest, _, line = tail.rpartition("\n")
        if not _TRAILER_LINE.match(line):
            break
        tail = rest.rstrip()
        end = floor + len(tail)
    return text[:start], text[start:end], text[end:]


def _envelope(text: str) -> dict[str, Any] | None:
    """Output that came as a JSON object, with its exit code beside it."""
    if not text.startswith("{") or '"output"' not in text[:80]:
        return None
    try:
        parsed = orjson.loads(text)
    except orjson.JSONDecodeError:
        return None
    only_wraps = parsed.keys() <= {"output", "metadata", "returncode", "exit_code"}
    return parsed if only_wraps and type(parsed.get("output")) is str else None
