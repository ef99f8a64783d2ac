"""Records an agent loop as it runs."""

import functools
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxprof.tracing.recording import bodies, changes
from ctxprof.tracing.recording.arguments import history_of, settings_of
from ctxprof.tracing.recording.recounts import Notes
from ctxprof.tracing.recording.streams import Watcher, watch
from ctxprof.tracing.recording.trace_file import TraceFile
from ctxprof.tracing.recording.values import Copier
from ctxprof.tracing.recording.wrapping import Function, Observation, wrap

if TYPE_CHECKING:
    from typing import Self

_NO_STEP = -1  # of a request that could not be recorded
_wrapping: ContextVar[tuple["Recorder", ...]] = ContextVar("wrapping", default=())  # whose model function is running


class Recorder:
    """One run's trace. `path` is a `.jsonl` file, which runs can share, or a folder that gets a file for each run.

    Give `model`, `system` and `tools` here if they are not arguments of your model function.
    Credentials are masked unless `mask` is false.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        task: str | None = None,
        scenario: str | None = None,
        run_id: str | None = None,
        model: str | None = None,
        system: Any = None,
        tools: Sequence[Any] | None = None,
        mask: bool = True,
    ) -> None:
        unique = time.strftime("%Y%m%d-%H%M%S-") + os.urandom(4).hex()
        self.run_id = run_id or unique
        self.path = Path(path).absolute()
        if self.path.suffix != ".jsonl" and not self.path.is_file():
            self.path /= f"{unique}.jsonl"
        self._file = TraceFile(self.path, self.run_id, mask=mask)
        self.offset = self._file.offset
        self._defaults = {"model": model, "system": system, "tools": tools}
        self._notes = Notes()
        self._steps = 0
        self._stopped = False
        self._begin_process()
        self._start(task, scenario)

    def model(self, call_model: Function) -> Function:
        """Wrap the function that calls the model, sync or async, so that each request and reply is recorded."""

        def observe(arguments: dict[str, Any]) -> Observation:
            step = self._log_arguments(arguments)
            watcher = Watcher(
                returned=functools.partial(self.log_reply, step=step),
                streamed=functools.partial(self._log_chunks, step),
                responded=functools.partial(self.log_outcome, step),
                failed=functools.partial(self.log_error, step=step),
                running=self._running_model,
            )
            return Observation(functools.partial(watch, watcher), watcher.failed, watcher.running)

        return wrap(call_model, observe)

    def tool(self, function: Function, name: str | None = None) -> Function:
        """Wrap a tool, sync or async, so that its arguments and its whole result or error are recorded."""
        name = name or getattr(function, "__name__", type(function).__name__)

        def observe(arguments: dict[str, Any]) -> Observation:
            started, copier = time.monotonic(), Copier()
            given = copier.copy(arguments)  # now: the tool may change them

            def log(result: Any = None, error: BaseException | None = None) -> Any:
                self._log_tool(copier, str(name), given, result, error, time.monotonic() - started)
                return result

            return Observation(log, lambda error: log(error=error))

        return wrap(function, observe)

    def tools(self, functions: Mapping[str, Function]) -> dict[str, Function]:
        return {name: self.tool(function, name) for name, function in functions.items()}

    def log_request(self, messages: Sequence[Any], **settings: Any) -> int:
        """Record what is about to be sent; `settings` are `model`, `system`, `tools` and the like. Returns the step."""
        return self._log_arguments(settings | {"messages": messages})

    def log_reply(self, reply: Any, *, step: int | None = None, usage: Any = None) -> None:
        """Record the reply to a step, by default the last. Give `usage` if the reply does not hold it."""
        with self._recording("calls"):
            copier = Copier()
            content = {"reply": copier.copy(reply), "sdk": hasattr(reply, "model_dump")}
            if copier.lost and type(content["reply"]) is str:  # a description of the reply is no reply
                self._end(step or self._steps, "gap", {"lacks": "calls"} | _lost(copier))
            else:
                extra = {"usage": copier.copy(usage)} if usage else {}
                self._end(step or self._steps, "reply", content | extra | _lost(copier))

    def log_error(self, error: BaseException | str, *, step: int | None = None) -> None:
        """Record that a request failed."""
        with self._recording("calls"):
            self._end(step or self._steps, "error", {"error": _describe(error)})

    def log_tool(
        self,
        name: str,
        arguments: Mapping[str, Any],
        result: Any = None,
        *,
        error: BaseException | str | None = None,
        seconds: float | None = None,
    ) -> None:
        self._log_tool(Copier(), name, arguments, result, error, seconds)

    def stop(self, reason: str | None = None, *, passed: bool | None = None) -> None:
        """Record why the run ended, and whether it passed. A later call adds to an earlier one."""
        with self._recording("records"):
            known = {"reason": reason or (None if self._stopped else "finished"), "passed": passed}
            self._file.write("stop", **{name: Copier().copy(one) for name, one in known.items() if one is not None})
            self._stopped = True

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not self._stopped:
            self.stop(f"error: {kind.__name__}" if kind else None)
        self._notes.close()

    # For the HTTP hooks.

    @property
    def in_wrapped_call(self) -> bool:
        """Whether a model function is running here that `model` already records."""
        return self in _wrapping.get()

    @property
    def is_incomplete(self) -> bool:
        return self._file.is_incomplete

    def log_body(self, body: dict[str, Any], **origin: str) -> int:
        """Record a request as it is sent over HTTP. Returns the step."""
        with self._recording("calls"):
            return self._ask(settings_of(body) | origin, history_of(body) or [], {})
        return _NO_STEP

    def log_outcome(self, step: int, outcome: bodies.HttpOutcome) -> None:
        with self._recording("calls"):
            kind, content = bodies.line_of(outcome)
            self._end(step, kind, content | ({"sdk": True} if kind == "reply" else {}))

    def log_missed_call(self) -> None:
        with self._recording("calls"):
            self._file.write("gap", lacks="calls")

    def _start(self, task: str | None, scenario: str | None) -> None:
        self._file.write("start", **Copier().copy({"task": task, "scenario": scenario}))

    def _begin_process(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.RLock()  # the garbage collector may end a stream while a line is being written
        self._pending: dict[int, tuple[dict[str, Any], list[Any]]] = {}  # by step: the settings and the messages
        self._settings, self._echo, self._history = (
            changes.FieldChanges(),
            changes.FieldChanges(),
            changes.MessageChanges(),
        )

    def _name_process(self) -> None:
        self._file.owner["process"] = os.urandom(4).hex()

    def _forget_lines(self) -> None:
        self._settings.forget()
        self._echo.forget()
        self._history = changes.MessageChanges()

    @contextmanager
    def _recording(self, lacks: str) -> Iterator[None]:
        """Whatever goes wrong inside leaves a gap in the trace, and the program unharmed."""
        if self._pid != os.getpid():  # a fork, which numbers its own steps
            self._name_process()
            self._begin_process()
        with self._lock:
            try:
                yield
            except Exception as error:
                self._forget_lines()
                self._file.write("gap", lacks=lacks, error=type(error).__name__)

    @contextmanager
    def _running_model(self) -> Iterator[None]:
        token = _wrapping.set((*_wrapping.get(), self))
        try:
            yield
        finally:
            _wrapping.reset(token)

    def _log_arguments(self, arguments: dict[str, Any]) -> int:
        with self._recording("calls"):
            copier, history = Copier(), history_of(arguments)
            if history is None:
                copier.lost.add("messages")
            messages = copier.copy(history or [])
            settings = settings_of(self._defaults, copier.copy) | settings_of(arguments, copier.copy)
            return self._ask(settings, messages, _lost(copier))
        return _NO_STEP

    def _ask(self, settings: dict[str, Any], messages: list[Any], extra: dict[str, Any]) -> int:
        step = self._steps = self._steps + 1
        if self._file.has_lost_lines():
            self._forget_lines()
        news = {"settings": self._settings.changes(settings), "messages": self._history.changes(step, messages)}
        self._file.write("request", step=step, **news, **extra)
        self._pending[step] = (settings, messages)
        return step

    def _end(self, step: int, kind: str, content: dict[str, Any]) -> None:
        request = self._pending.pop(step, None)
        if kind == "reply":
            if (recount := self._notes.take(content)) and request and (difference := recount(*request)):
                content["replayed"] = difference
            if bodies.responses_in(content) and (echo := self._echo.changes(bodies.take_echo(content))):
                self._file.write("echo", fields=echo)
        self._file.write(kind, step=step, **content)

    def _log_chunks(self, step: int, chunks: list[Any]) -> None:
        if all(isinstance(chunk, str) for chunk in chunks):
            self.log_reply("".join(chunks), step=step)
            return
        with self._recording("calls"):
            self._end(step, "reply", {"events": Copier().copy(chunks), "sdk": hasattr(chunks[0], "model_dump")})

    def _log_tool(
        self, copier: Copier, name: str, arguments: Any, result: Any, error: Any, seconds: float | None
    ) -> None:
        with self._recording("records"):
            outcome = {"result": result} if error is None else {"error": _describe(error)}
            content = {"name": name, "arguments": arguments, "seconds": seconds and round(seconds, 4)} | outcome
            self._file.write("tool", **copier.copy(content), **_lost(copier))


def _lost(copier: Copier) -> dict[str, Any]:
    return {"lost": sorted(copier.lost)} if copier.lost else {}


def _describe(error: BaseException | str) -> str:
    with suppress(Exception):
        return error if isinstance(error, str) else f"{type(error).__name__}: {error}"
    return type(error).__name__
