"""Stand-ins for tools, so that a replay changes nothing in the world."""

import builtins
import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ctxprof.model.recording import ToolRun
from ctxprof.privacy import excerpt, mask_json
from ctxprof.tracing.recording import values
from ctxprof.tracing.replaying.script import ReplayError, Script, Trace, masked_error


class RecordedToolError(Exception):
    """What a recorded tool raises if its original did, as a subclass with the original's name and message."""

    def __init__(self, message: str) -> None:
        self.args = (message,)

    def __str__(self) -> str:
        return str(self.args[0])


class RecordedTools(Mapping[str, Callable[..., Any]]):
    """Tools by name, which return the recorded results. `calls` lists what they were asked, as (name, arguments).

    A recorded error is also an instance of the built-in class, or the one among `errors`, that has its name.
    """

    def __init__(
        self,
        trace: Trace,
        *,
        run: str | None = None,
        errors: Iterable[type[Exception]] = (),
        allow_masked: bool = False,
    ) -> None:
        self._allow_masked = allow_masked
        built_in = [one for one in vars(builtins).values() if isinstance(one, type) and issubclass(one, Exception)]
        self._errors = {one.__name__: one for one in [*built_in, *errors] if one not in (Exception, ExceptionGroup)}
        self._unused: dict[str, list[ToolRun]] = {}
        for tool_run in Script(trace, run).tool_runs():
            self._unused.setdefault(tool_run.name, []).append(tool_run)
        self.calls: list[tuple[str, dict[str, Any]]] = []

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name not in self._unused:
            raise KeyError(name)
        return lambda *args, **kwargs: self._call(name, args, kwargs)

    def __iter__(self) -> Iterator[str]:
        return iter(self._unused)

    def __len__(self) -> int:
        return len(self._unused)

    def asynchronous(self) -> dict[str, Callable[..., Any]]:
        """The same tools, for a loop that awaits them."""

        def awaitable(name: str) -> Callable[..., Any]:
            async def call(*args: Any, **kwargs: Any) -> Any:
                return self._call(name, args, kwargs)

            return call

        return {name: awaitable(name) for name in self}

    def _exception(self, recorded: str) -> Exception:
        kind, separator, message = recorded.partition(": ")
        if not separator or not kind.isidentifier():
            return RecordedToolError(recorded)
        bases = (RecordedToolError, self._errors[kind]) if kind in self._errors else (RecordedToolError,)
        error: Exception = type(kind, bases, {})(message)
        return error

    def _call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        unused = self._unused[name]
        for index, run in enumerate(unused):
            asked = _named(run, args, kwargs)
            if mask_json(asked) == mask_json(run.arguments):
                self.calls.append((name, asked))
                del unused[index]
                if run.masked and not self._allow_masked:
                    raise masked_error(f"the result of tool call {len(self.calls)}")
                if run.error is not None:
                    raise self._exception(run.error)
                return copy.deepcopy(run.result)
        asked = _named(unused[0] if unused else ToolRun(name, {}), args, kwargs)
        self.calls.append((name, asked))
        expected = f"the next is {excerpt(values.to_json(unused[0].arguments))}" if unused else "none is left"
        raise ReplayError(
            f"the run departs from the recording at tool call {len(self.calls)}: "
            f"no recorded call of {name} has {excerpt(values.to_json(asked))}; {expected}"
        )


def _named(run: ToolRun, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Positional arguments take the recorded names, unless the one argument is the whole recorded object."""
    if len(args) == 1 and not kwargs and values.plain(args[0]) == run.arguments:
        return dict(run.arguments)
    names = [*run.arguments, *map(str, range(len(run.arguments), len(args)))]
    return dict(values.plain(dict(zip(names, args, strict=False)) | kwargs))
