"""The lines in which test runners, compilers, linters and other programs sum up a run."""

from ctxprof.actions.output import body
from ctxprof.actions.wording import Lazy
from ctxprof.model.session import Block

TAIL = 1_500  # characters at the end of an output
_RED = Lazy(
    r"(?:--- )?FAIL(?:ED|URE)?\b|.{0,60}?(?<![\w.])[1-9]\d{0,5} (?:failed|failures?|failing|tests? failed)\b"
    r"|(?:Found )?[1-9]\d{0,5} errors?\b|.{0,60}[1-9]\d{0,5} errors? in \d|.{0,9}BUILD FAIL|error: could not compile"
    r"""|(?:Tests run: .{0,30}|Failed! .{0,5}|Tests: .{0,40}|\{(?=.{0,99}passed).{0,60}|\W{0,2})"""
    r"""\b[Ff]ail(?:ed|ures)?(?:["']?:)? {0,9}[1-9]\d{0,5}(?:[,}]|\.?$)"""
    r"|\S{1,200}[: -]{1,3}error TS\d"
)
_GREEN = Lazy(
    r"^(?:ok|OK|PASS)\b(?!.{0,200}\[no tests)|100% tests pass"
    r"|\b[1-9]\d{0,5} (?:pass(?:ed|ing)?|(?:tests?|examples?), (?:with )?0 failures)\b"
    r"""|[Aa]ll (?:checks|tests) passed|\b[Pp]ass(?:ed)?(?:["']?:)? {1,5}[1-9]|Tests run: [1-9]\d{0,5}, Failures: 0"""
)
_NONE_RAN = Lazy(r"(?i)\bno tests? (?:ran|found|files|to run|were)|\b(?:ran )?0 (?:tests|pass)|\d skipped")
_ERROR_LINE = Lazy(
    r"(?m)^(?:error: |fatal: |ERROR: |npm (?:ERR!|error) | ! \[(?:remote )?rejected|\w{1,20}: (?:cannot|failed to) "
    r"|.{0,80}: command not found$).{0,200}"
)
_SUCCESS = Lazy(
    r"(?im)^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] |\d files? changed|\.\.[0-9a-f]{4,40} +\S+ -> |\[new (?:branch|tag)\]"
    r"|up.to.date|(?<!not )\bsuccess|^added \d|^\W{0,3}(?:installed|updated|ok)\b"
    r"|\b(?:created|configured|deleted|merged)$"
    r"|\bbuilt in|\bfinished\b|\b(?:0|no) (?:errors|issues|problems)|already formatted|[1-9]\d{0,5} pass"
    r"|(?<!not )\bcomplete\b|^checked \d"
)
_TALLY = Lazy(
    r"""(?i)\b(\d{1,6}) (?:tests? |still |now |are ){0,3}(pass|fail)|\b(pass|fail)(?:ed)?["']?: {1,9}(\d{1,6})"""
)


def red_summary(result: Block) -> str:
    """The last line that reports failures, if there is one."""
    lines = (line for line in _last_lines(result) if "ail" in line or "FAIL" in line or "error" in line)
    return next((line for line in lines if _RED.re.match(line) and "expected fail" not in line), "")


def green_summary(result: Block) -> str:
    """The last line that reports passes, if there is one."""
    lines = (line for line in _last_lines(result) if "ass" in line or " 0" in line or line[:2] in ("ok", "OK", "PA"))
    found = next(filter(_GREEN.re.search, lines), "")
    return "" if found == "OK" and "Ran 0 tests" in result.text[-TAIL:] else found


def ran_no_test(result: Block) -> bool:
    return not green_summary(result) and bool(_NONE_RAN.re.search(result.text[-TAIL:]))


def error_line(result: Block) -> str:
    """A line near the end in which a program reports its own failure, with no word of success after it."""
    tail = result.text[-TAIL // 3 :]
    is_likely = "rror" in tail or "ERR" in tail or "fa" in tail or "not " in tail or " ! " in tail
    found = list(_ERROR_LINE.re.finditer(tail)) if is_likely else []
    return found[-1][0] if found and not tells_of_success(tail[found[-1].end() :]) else ""


def tells_of_success(output: str) -> bool:
    return bool(_SUCCESS.re.search(output))


def tally(text: str) -> dict[str, int]:
    """How many tests "pass" and "fail", as far as a summary or a sentence says."""
    return {(word or key).lower(): int(count or value) for count, word, key, value in _TALLY.re.findall(text)}


def _last_lines(result: Block) -> list[str]:
    text = body(result) if result.text.startswith("{") else result.text  # JSON hides the line ends
    return text[-TAIL:].splitlines()[::-1]
