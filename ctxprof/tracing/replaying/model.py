"""Stand-ins for the function that calls the model."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

from ctxprof.tracing.http.calls import Api
from ctxprof.tracing.recording.arguments import by_name, history_of
from ctxprof.tracing.replaying import dialects
from ctxprof.tracing.replaying.playhead import Playhead
from ctxprof.tracing.replaying.script import ReplayError, ReplayStep, Script, Trace


class ReplayModel:
    """Returns a transcript's replies in order. Call it as you call your model function, or await `call_async`.

    `run` chooses among several runs or threads. `api` gives the replies that API's shape, whichever they had.
    With `raw`, replies are plain JSON values, never an SDK's objects. A run that departs from the recording raises
    ReplayError; without `strict` that is only noted in `departures`. So does a reply in which a credential was masked,
    unless `allow_masked`.
    """

    _live_model: Callable[..., Any]
    _until_step: int | None = None

    def __init__(
        self,
        trace: Trace,
        *,
        run: str | None = None,
        api: Api | None = None,
        raw: bool = False,
        strict: bool = True,
        allow_masked: bool = False,
    ) -> None:
        self._script = script = Script(trace, run)
        steps = [step for step in script.steps() if step.thread]
        self._playhead = Playhead(script, steps, strict=strict, allow_masked=allow_masked, until_step=self._until_step)
        self._api, self._raw = api, raw
        self._likeliest_api = dialects.likeliest_api(script.session, steps)

    @property
    def step(self) -> int:
        """How many replies were given."""
        return self._playhead.step

    @property
    def remaining(self) -> int:
        return self._playhead.remaining

    @property
    def departures(self) -> list[ReplayError]:
        return self._playhead.departures

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("stream") and not self._playhead.is_live:
            raise self._playhead.refuse("ReplayModel gives whole replies; for streams, use `with ctxprof.replay(path)`")
        if step := self._playhead.take(history_of(by_name(self, args, kwargs)) or []):
            return self._reply(step)
        return self._live_model(*args, **kwargs)

    async def call_async(self, *args: Any, **kwargs: Any) -> Any:
        reply = self(*args, **kwargs)
        return await reply if inspect.isawaitable(reply) else reply

    def _reply(self, step: ReplayStep) -> Any:
        recording, stored = self._script.recording, step.reply
        if self._api or (not stored and not self._script.has_requests):
            stored = dialects.rebuild(step, self._api or self._likeliest_api)
        self._playhead.hand_over(step, stored)
        reply = copy.deepcopy(stored)
        # A function that returned plain values when it was recorded is expected to do so again.
        was_plain = recording and recording.whole and recording.plain and not self._api
        return reply if self._raw or was_plain else dialects.as_sdk_object(reply)


class ReplayThenLive(ReplayModel):
    """Replays steps 1 to `until_step`, and passes every later call to `live_model`. Options are ReplayModel's."""

    def __init__(self, trace: Trace, live_model: Callable[..., Any], until_step: int, **options: Any) -> None:
        self._live_model, self._until_step = live_model, until_step
        super().__init__(trace, **options)
