"""Chooses the recorded step that answers a request, and notes where the run departs from the recording."""

import functools
import threading
from typing import Any

from ctxprof.privacy import mask_json
from ctxprof.tracing.recording.recounts import leave_note
from ctxprof.tracing.recording.values import plain
from ctxprof.tracing.replaying import departures
from ctxprof.tracing.replaying.recount import Recounter
from ctxprof.tracing.replaying.script import ReplayError, ReplayStep, Script, masked_error


class Playhead:
    """With `until_step`, calls after that many replies are the live model's."""

    def __init__(
        self, script: Script, steps: list[ReplayStep], *, strict: bool, allow_masked: bool, until_step: int | None
    ) -> None:
        if not steps:
            raise ReplayError(f"{script.session.file} holds no replies to replay")
        self._script, self._strict, self._allow_masked, self._until_step = script, strict, allow_masked, until_step
        self._replies = sum(bool(step.thread) for step in steps)
        if until_step is not None and not 0 <= until_step <= self._replies:
            raise ReplayError(f"until_step is {until_step}, but the recording has {self._replies} steps")
        self._unused = dict.fromkeys(steps)
        self._by_news: dict[tuple[str, ...], list[ReplayStep]] = {}
        self._before: dict[ReplayStep, ReplayStep | None] = {}  # the step before each in its own conversation
        latest: dict[object, ReplayStep] = {}
        for step in steps:
            self._by_news.setdefault(tuple(sorted(step.news)), []).append(step)
            self._before[step] = latest.get(step.thread or step)
            latest[step.thread or step] = step
        self._recounter = Recounter()
        self._lock = threading.Lock()
        self.step = 0  # how many replies were given
        self.departures: list[ReplayError] = []

    @property
    def remaining(self) -> int:
        return self._replies - self.step

    @property
    def is_live(self) -> bool:
        return self._until_step is not None and self.step >= self._until_step

    def take(self, history: list[Any], settings: dict[str, Any] | None = None) -> ReplayStep | None:
        """None once calls are live. Given the settings, conversations that run side by side may come in any order."""
        with self._lock:
            if self.is_live:
                return None
            number = self.step + 1
            if not self._unused:
                raise self.refuse(f"the replies ran out at step {number}: the recording has {self._replies}")
            news = departures.newest_texts(reversed(history))
            step = (settings is not None and self._same_request(news, history, settings)) or next(iter(self._unused))
            whole = self._script.has_requests or not self._script.recording
            if difference := departures.departure(step.news, news, whole=whole, first=not step.index):
                error = self.refuse(f"the run departs from the recording at step {number}: {difference}")
                if self._strict:
                    raise error
            if step.attempt.masked and not self._allow_masked:
                self.departures.append(masked_error(f"the reply at step {number}", number))
                raise self.departures[-1]
            del self._unused[step]
            self.step += bool(step.thread)
            return step

    def refuse(self, message: str) -> ReplayError:
        self.departures.append(ReplayError(message, self.step + 1))
        return self.departures[-1]

    def hand_over(self, step: ReplayStep, reply: object) -> None:
        """Let whoever records the reply correct its usage."""
        leave_note(reply, functools.partial(self._recounter.difference, step, whole=self._script.has_requests))

    def _same_request(self, news: list[str], history: list[Any], settings: dict[str, Any]) -> ReplayStep | None:
        same = self._by_news.get(tuple(sorted(news)), [])
        due = [step for step in same if step in self._unused and self._before[step] not in self._unused]
        if len(due) < 2:
            return next(iter(due), None)
        history, settings = mask_json(plain(history)), mask_json(settings)
        return max(due, key=lambda step: _likeness(step, history, settings))  # of equals, the first


def _likeness(step: ReplayStep, history: list[Any], settings: dict[str, Any]) -> int:
    attempt = step.attempt
    messages = sum(one == other for one, other in zip(attempt.history[: attempt.length], history, strict=False))
    same_settings = sum(attempt.settings.get(name) == value for name, value in settings.items())
    return messages - abs(attempt.length - len(history)) + same_settings
