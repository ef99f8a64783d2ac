"""The totals that Copilot CLI logs when it shuts down. Older versions log no other input counts."""

from collections import defaultdict
from itertools import accumulate

from ctxprof.model.session import Gap, Place, PrefixPart, Thread, Turn, Usage
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json
from ctxprof.readers.formats.copilot_cli.chat import CopilotChat, usage_of

_COUNTS = ("fresh", "cache_read", "cache_write", "output")
_CHARACTERS_PER_TOKEN = 4  # only to weigh requests against each other


class LoggedTotals:
    def __init__(self) -> None:
        self._by_run: dict[tuple[object, str], tuple[Usage, int]] = {}  # with the number of requests
        self._covered: dict[CopilotChat, int] = {}  # how many of its turns came before a shutdown

    def note(self, shutdown: Json, main: CopilotChat, chats: list[CopilotChat]) -> None:
        """Totals run on after a resume, for as long as the start time stays."""
        for model, metrics in fields.mapping(shutdown.get("modelMetrics")).items():
            if usage := usage_of(fields.mapping(fields.mapping(metrics).get("usage"))):
                requests = fields.count(fields.mapping(metrics.get("requests")).get("count"))
                self._by_run[(main, fields.seconds(shutdown.get("sessionStartTime"))), model] = usage, requests
        self._covered = {chat: len(chat.builder.thread.turns) for chat in chats}
        thread = main.builder.thread
        if (tools := fields.count(shutdown.get("toolDefinitionsTokens"))) and not any(
            one.usage for one in thread.turns
        ):
            thread.prefix_parts = [PrefixPart("tool_definitions", "tool definitions", tools)]

    def settle(self, at: Place) -> list[Gap]:
        """What no request logged is shared among those without usage, by size. Their windows stay estimates."""
        left: dict[str | None, Usage] = defaultdict(Usage)
        requests = 0
        for (_, model), (usage, count) in self._by_run.items():
            _add(left[model], usage, 1)
            requests += count
        waiting: dict[str | None, dict[Turn, int]] = defaultdict(dict)
        outputs: dict[Turn, int] = {}
        for chat, covered in self._covered.items():
            outputs |= chat.outputs
            sized = list(zip(chat.builder.thread.turns, _sizes(chat.builder.thread), strict=True))[:covered]
            for turn, size in sized + [(errand.turns[0], 0) for errand in chat.errands]:
                requests -= 1
                if turn.model not in left and len(left) == 1:
                    turn.model = next(iter(left))
                if turn.usage and turn.model in left:
                    _add(left[turn.model], turn.usage, -1)
                elif not turn.usage:
                    waiting[turn.model][turn] = size + 1
        for named in left.keys() & waiting.keys():
            _share_out(left.pop(named), waiting[named], outputs)
        unexplained = sum(max(usage.prompt, 0) for usage in left.values())
        return [Gap("calls", at, max(requests, 1), unexplained)] if unexplained else []


def _add(total: Usage, usage: Usage, sign: int) -> None:
    for name in _COUNTS:
        setattr(total, name, getattr(total, name) + sign * getattr(usage, name))


def _sizes(thread: Thread) -> list[int]:
    changes = [0] * (len(thread.turns) + 1)
    changes[0] = sum(part.tokens for part in thread.prefix_parts)
    for block in thread.blocks:
        tokens = len(block.text) // _CHARACTERS_PER_TOKEN
        changes[block.start] += tokens
        changes[block.end] -= tokens
    return list(accumulate(changes[:-1]))


def _share_out(total: Usage, sizes: dict[Turn, int], outputs: dict[Turn, int]) -> None:
    for turn in sizes:
        turn.passes = [Usage()]
    for name in _COUNTS:
        weights = [outputs.get(turn, 0) for turn in sizes] if name == "output" else list(sizes.values())
        ends = list(accumulate(weights if any(weights) else [1] * len(weights)))
        count, given = max(getattr(total, name), 0), 0
        for turn, end in zip(sizes, ends, strict=True):
            setattr(turn.passes[0], name, count * end // ends[-1] - given)
            given = count * end // ends[-1]
