"""What to tell the user when the agent stops. Nearly always, nothing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctxprof import pipeline
from ctxprof.agents import AGENTS
from ctxprof.errors import CtxprofError
from ctxprof.gate.session import limit_checks
from ctxprof.live import state
from ctxprof.live.lag import caught_up
from ctxprof.model.audit import Claim
from ctxprof.model.limits import Limits
from ctxprof.model.options import Options
from ctxprof.privacy import excerpt
from ctxprof.profiles import Profile
from ctxprof.render.check.text import statement

_STOP_EVENTS = {agent.setup.stop_event for agent in AGENTS.values() if agent.setup}
_CLAIMS_SHOWN = 3
_WIDTH = 300


def respond(event: dict[str, Any], options: Options, limits: Limits, *, send_back: bool) -> dict[str, str]:
    """The hook's output. The agents show `systemMessage` to the user alone, and give `reason` to the model."""
    transcript = event.get("transcript_path")
    # Opening a pipe would hold the session up.
    if not transcript or Path(transcript).is_fifo() or event.get("hook_event_name", "Stop") not in _STOP_EVENTS:
        return {}
    answer = event.get("last_assistant_message") or event.get("prompt_response") or ""
    session, has_answer = caught_up(transcript, answer)
    profile = pipeline.analyse(session, options)
    claims = _contradicted(profile) if has_answer else []
    lines = [f"“{excerpt(one.text, _WIDTH)}” is contradicted. {excerpt(one.reason, _WIDTH)}" for one in claims]
    output = {}
    if claims and send_back and not event.get("stop_hook_active"):
        reason = " ".join(["The transcript does not bear your answer out.", *lines, "Check, and correct it."])
        output = {"decision": "block", "reason": reason}
    if lines := lines + list(_budgets_passed(profile, limits, transcript)):
        output["systemMessage"] = "\n".join(f"ctxprof: {line}" for line in lines)
    return output


def _contradicted(profile: Profile) -> list[Claim]:
    """Those of the last answer. The earlier ones had their turn."""
    thread = profile.session.threads[0]
    latest = (one for one in profile.audit.claims if one.thread is thread and one.turn == len(thread.turns) - 1)
    return [claim for claim in latest if claim.verdict == "contradicted"][:_CLAIMS_SHOWN]


def _budgets_passed(profile: Profile, limits: Limits, transcript: str) -> Iterator[str]:
    """Each is told once. Cost and peak only rise, where a ratio may fall back before the session ends."""
    budgets = replace(Limits(), max_cost=limits.max_cost, max_peak=limits.max_peak)
    for check in limit_checks(profile, budgets):
        if check.status == "failed" and _is_news(transcript, check.name, check.limit):
            yield f"this session's {statement(check)}"


def _is_news(transcript: str, name: str, limit: float) -> bool:
    with suppress(OSError, CtxprofError):  # with nowhere to write, it is better told twice than never
        file = state.file_for(transcript, "told")
        told = state.read(file)
        if told.get(name) == limit:
            return False
        state.write(file, told | {name: limit})
    return True
