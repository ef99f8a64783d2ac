"""`with ctxprof.replay(path)`."""

import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ctxprof.tracing.http import clients
from ctxprof.tracing.http.calls import Api, ModelCall
from ctxprof.tracing.http.listeners import Listener, listening
from ctxprof.tracing.recording.arguments import history_of, settings_of
from ctxprof.tracing.recording.bodies import ECHOED, HttpOutcome, responses_in
from ctxprof.tracing.recording.values import plain, to_json
from ctxprof.tracing.replaying import dialects
from ctxprof.tracing.replaying.events import as_events
from ctxprof.tracing.replaying.playhead import Playhead
from ctxprof.tracing.replaying.script import ReplayError, ReplayStep, Script, Trace

# An SDK takes any other exception for a broken connection, which it retries and then reports as its own.
_SDK_ERRORS = {"anthropic": "AnthropicError", "openai": "OpenAIError"}


@contextmanager
def replay(
    trace: Trace,
    *,
    run: str | None = None,
    until_step: int | None = None,
    strict: bool = True,
    allow_masked: bool = False,
) -> Iterator[Playhead]:
    """Answer the model calls that are made over HTTP inside the block from a transcript.

    None goes out, unless `until_step` says after how many replies the live model takes over. The other options are
    ReplayModel's, and so are `step`, `remaining` and `departures` of what it gives.
    """
    script = Script(trace, run)
    playhead = Playhead(script, script.steps(), strict=strict, allow_masked=allow_masked, until_step=until_step)
    clients.install()
    try:
        with listening(_ReplayingListener(playhead)):
            yield playhead
    except Exception as error:
        if (cause := _replay_error_in(error)) and cause is not error:
            raise ReplayError(str(cause), cause.step) from error
        raise


def _replay_error_in(error: BaseException | None) -> ReplayError | None:
    """A framework may have wrapped it."""
    if error is None or isinstance(error, ReplayError):
        return error
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    return next(filter(None, map(_replay_error_in, inner)), None)


class _ReplayingListener(Listener):
    def __init__(self, playhead: Playhead) -> None:
        self._playhead = playhead

    def answer(self, call: ModelCall) -> HttpOutcome | None:
        try:
            return self._answer(call)
        except ReplayError as error:
            bases = [getattr(sys.modules.get(module), name, None) for module, name in _SDK_ERRORS.items()]
            raise _error_class(*filter(None, bases))(str(error), error.step) from None

    def _answer(self, call: ModelCall) -> HttpOutcome | None:
        playhead = self._playhead
        if not call.api:
            if playhead.is_live:
                return None
            raise playhead.refuse(f"a model call to {call.host} cannot be replayed, and was not sent: {call.obstacle}")
        if not (step := playhead.take(history_of(call.body) or [], settings_of(call.body))):
            return None
        attempt = step.attempt
        if not step.thread and not attempt.events:
            body = attempt.reply if isinstance(attempt.reply, str) else to_json(attempt.reply)
            status = attempt.status or (200 if attempt.reply else None)
            return HttpOutcome(status, body.encode(), None if status else attempt.error)
        content = _content(step, call, call.api)
        playhead.hand_over(step, content)
        return HttpOutcome(200, _body(content, call).encode(), attempt.error if call.stream else None)


@functools.cache
def _error_class(*bases: type) -> type[ReplayError]:
    return type("ReplayError", (ReplayError, *bases), {"__module__": "ctxprof"})


def _content(step: ReplayStep, call: ModelCall, api: Api) -> dict[str, Any]:
    """The reply or the events, as recorded where they suit the call."""
    attempt, reply = step.attempt, step.reply
    came_from_api = attempt.settings.get("api") == api
    if came_from_api or (dialects.api_of(reply) == api and (reply.get("usage") or reply.get("usageMetadata"))):
        events = attempt.events
    else:
        reply, events = dialects.rebuild(step, api), []
    content: dict[str, Any] = plain({"events": events or as_events(reply, api)} if call.stream else {"reply": reply})
    outdated = [name for name in ECHOED if name in attempt.echo and attempt.settings.get(name) != call.body.get(name)]
    for response in responses_in(content):  # the request was changed since, or a credential in it masked
        response |= {name: call.body.get(name) for name in outdated}
    return content


def _body(content: dict[str, Any], call: ModelCall) -> str:
    if call.stream != "events":
        return to_json(content.get("reply") or content.get("events"))
    named = call.api in ("anthropic", "responses")
    events = [f"event: {one.get('type')}\n" * named + f"data: {to_json(one)}\n\n" for one in content["events"]]
    return "".join(events) + "data: [DONE]\n\n" * (call.api == "chat")
