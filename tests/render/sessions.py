"""Synthetic Claude Code transcripts for the tests of the page and the exports."""

from ctxprof.render import html
from ctxprof.render.disclosure import Anonymous, Disclosure
from ctxprof.render.report.request import Report
from tests.helpers import ClaudeLog, tool_use

SECRET = "sk-ant-api03-" + "Zq7" * 12
MARKUP = "</script><img src=x onerror=alert(1)><b>bold</b>"
BODY = "only-in-a-message-body"
PRIVATE = "acme-payroll"
PROMPT_WORDS = "Look into the parser"
WINDOWS = [9_000, 18_100, 22_200, 22_300, 25_400, 28_500, 28_600]  # of `write_prompts`


def write_session(path, steps, *, prompt="Tidy the project.", answer="Done."):
    """One turn for each (tool, arguments, result) and one for the answer. Usage is a token for three characters."""
    log, window = ClaudeLog(), 10_000
    log.user(prompt)
    for number, (tool, arguments, result) in enumerate(steps):
        log.reply(window, tool_use(f"call_{number}", tool, **arguments), output=50, stop="tool_use")
        log.result(f"call_{number}", result)
        window += 70 + len(result) // 3
    log.reply(window, answer, output=50)
    return log.save(path)


def write_long(folder, turns):
    """Each turn reads another file, and all are of one size."""
    steps = [
        ("Read", {"file_path": f"/app/src/package_{n % 7}/module_{n:05}.py"}, f"value_{n:05} = compute({n:05})\n" * 4)
        for n in range(turns - 1)
    ]
    return write_session(folder / "long.jsonl", steps)


def write_prompts(folder):
    """Three prompts, ten minutes apart: two reads, two commands of one family, and a question."""
    work = [
        [("Read", {"file_path": "/app/src/big.py"}, 9_000), ("Read", {"file_path": "/app/src/small.py"}, 4_000)],
        [("Bash", {"command": f"gh api repos/a/b/{what}"}, 3_000) for what in ("pulls", "issues")],
        [],
    ]
    log, windows = ClaudeLog(), iter(WINDOWS)
    for number, calls in enumerate(work):
        times = (f"2026-05-15T10:{number}0:{second:02}Z" for second in range(60))
        log.user(f"{PROMPT_WORDS}, part {number}.", timestamp=next(times))
        for tool, arguments, words in calls:
            call = f"call_{len(log.records)}"
            log.reply(next(windows), tool_use(call, tool, **arguments), stop="tool_use", timestamp=next(times))
            log.result(call, f"{call} " + "word " * words, timestamp=next(times))
        log.reply(next(windows), timestamp=next(times))
    return log.save(folder / "prompts.jsonl")


def write_hostile(folder):
    """Markup, a credential and a private name in every field that a report can show."""
    lines = "".join(f"line {n} of the ledger\n" for n in range(400))
    read = ("Read", {"file_path": f"/app/{PRIVATE}/{MARKUP}.py"}, f"{MARKUP}\nkey = {SECRET}\n{lines}{BODY}")
    test = (
        "Bash",
        {"command": f"API_KEY={SECRET} pytest {PRIVATE}; echo '{MARKUP}'"},
        f"Exit code 1\n2 failed {PRIVATE}",
    )
    task = {"description": f"Search {PRIVATE} {MARKUP} {SECRET}", "prompt": f"Look in {PRIVATE}."}
    return write_session(
        folder / f"{PRIVATE} <i>'s.jsonl",
        [read, read, read, (f"mcp__x__{MARKUP}", {}, "ok"), ("Task", task, ""), test, test, test],
        prompt=f"Fix {PRIVATE}. My key is {SECRET}. {MARKUP} {BODY}",
        answer=f"All tests pass. I updated {PRIVATE}/app.py with {SECRET} {MARKUP}.",
    )


def report_page(profile, *, text=False, anonymize=False, **view):
    disclosure = Anonymous(profile.session) if anonymize else Disclosure(profile.session, private=text)
    return html.report_page(Report(profile, disclosure, **view))
