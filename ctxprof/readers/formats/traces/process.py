"""The requests of one process of a recorded run. Each line holds only what changed since the ones before."""

from itertools import takewhile
from typing import NamedTuple

from ctxprof.errors import MalformedRecordError
from ctxprof.model.recording import Attempt
from ctxprof.model.session import Gap, Place, Turn
from ctxprof.readers.content import fields, messages
from ctxprof.readers.exchanges import ApiExchange, Log
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.request_log import take
from ctxprof.readers.formats.request_log.containers import Pair
from ctxprof.readers.formats.traces.replies import as_response

_MAX_HISTORY = 1_000_000  # messages in one request
_HISTORY_ON_SERVER = ("previous_response_id", "conversation", "thread")


class _Asked(NamedTuple):
    time: float | None
    at: Place


class Process:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.echo: Json = {}
        self.last_turn: Turn | None = None
        self._settings: Json = {}
        self._attempts: dict[int, Attempt] = {}  # by step. Those that only add to a history share one list.
        self._asked: dict[Attempt, _Asked] = {}
        self._failed: list[tuple[Attempt, Place]] = []
        self._waiting: dict[int, Attempt] = {}
        self._latest: dict[int, tuple[Attempt, ApiExchange]] = {}  # the last answered of each shared list, by its id

    def ask(self, record: Json, at: Place) -> Attempt:
        if type(record.get("messages")) is not list or not (step := fields.count(record.get("step"))):
            raise MalformedRecordError
        history = self._history(fields.mappings(record["messages"]))
        if changed := fields.mapping(record.get("settings")):
            self._settings = {name: value for name, value in (self._settings | changed).items() if value is not None}
        attempt = Attempt(settings=self._settings, history=history, length=len(history))
        self._attempts[step] = self._waiting[step] = attempt
        self._asked[attempt] = _Asked(fields.seconds(record.get("time")), at)
        return attempt

    def awaits(self, record: Json) -> bool:
        return fields.count(record.get("step")) in self._waiting

    def end(self, record: Json) -> Attempt:
        """The request that a line ends. If that was lost, one that sent nothing: its reply was still paid for."""
        return self._waiting.pop(fields.count(record.get("step")), None) or Attempt()

    def finish(self) -> None:
        """Tell the log of the requests that no answer made up for."""
        for attempt, at in self._failed:
            latest = self._latest.get(id(attempt.history))
            if not latest or latest[0].length < attempt.length:
                self._log.fail(_whole(attempt), f"{attempt.error} {fields.as_text(attempt.reply)}", at)
        self._log.session.gaps += [Gap("calls", self._asked[attempt].at) for attempt in self._waiting.values()]

    def exchange(self, attempt: Attempt, record: Json, at: Place) -> ApiExchange | None:
        """None if the reply is an error, or no response of a known API. The log is then told which."""
        attempt.reply, attempt.events = record.get("reply"), fields.mappings(record.get("events"))
        attempt.echo, attempt.error = self.echo, fields.name(record.get("error"))
        step, request = fields.count(record.get("step")), self._sent(attempt)
        started, asked_at = self._asked.get(attempt) or (None, at)
        if attempt.events or "api" in attempt.settings:
            exchange = take(self._log, Pair(request, attempt.reply, events=attempt.events), at)
            if not exchange:
                return None
            exchange.at, exchange.turn.at = asked_at, at
        elif "reply" in record:
            response = as_response(attempt.reply, step) | ({"usage": record["usage"]} if "usage" in record else {})
            turn = messages.response_turn(response, at)
            exchange = ApiExchange(request, messages.response_messages(response), turn, asked_at)
        else:
            raise MalformedRecordError
        turn = attempt.turn = self.last_turn = exchange.turn
        turn.started, turn.ended = started, fields.seconds(record.get("time"))
        turn.provider = fields.name(attempt.settings.get("host")) or turn.provider
        self._latest[id(attempt.history)] = (attempt, exchange)
        return exchange

    def fail(self, record: Json, at: Place) -> None:
        attempt = self.end(record)
        attempt.error, attempt.status = fields.as_text(record.get("error")), fields.count(record.get("status")) or None
        attempt.reply = record.get("body")
        self._failed.append((attempt, at))

    def _history(self, parts: list[Json]) -> list[object]:
        history: list[object] = []
        for index, part in enumerate(parts):
            if "new" in part:
                history.append(part["new"])
                continue
            earlier, start, end = self._slice(part.get("kept"))
            if (index, start, end) == (0, 0, len(earlier)):
                history = earlier
            else:
                history += earlier[start:end]
            if len(history) > _MAX_HISTORY:
                raise MalformedRecordError
        return history

    def _slice(self, kept: object) -> tuple[list[object], int, int]:
        step, start, end = map(fields.count, kept) if type(kept) is list and len(kept) == 3 else (0, 0, 0)
        if step not in self._attempts:
            raise MalformedRecordError
        return self._attempts[step].history, start, min(end, self._attempts[step].length)

    def _sent(self, attempt: Attempt) -> Json:
        """A request that only adds to an earlier one is given as that addition, so that reading takes linear time."""
        settings, latest = attempt.settings, self._latest.get(id(attempt.history))
        if latest and not any(map(settings.get, _HISTORY_ON_SERVER)):
            earlier, exchange = latest
            added = [
                one for logged in attempt.history[earlier.length : attempt.length] for one in messages.native(logged)
            ]
            echo = list(takewhile(messages.is_output, added))
            if len(echo) < len(added) and _content(echo) == _content(exchange.output):
                return settings | {"messages": added[len(echo) :], "previous_response_id": exchange.turn.id}
        return _whole(attempt)


def _whole(attempt: Attempt) -> Json:
    return attempt.settings | {"messages": attempt.history[: attempt.length]}


def _content(sent: list[Json]) -> list[object]:
    blocks = [block for message in sent for block in messages.message_blocks(message, Place(""), {})]
    return [(block.segment, block.text, block.call.id if block.call else None) for block in blocks]
