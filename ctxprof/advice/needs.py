"""What later turns really used, so that no change counts it as saved."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ctxprof.advice.wording import file_name
from ctxprof.cost.requests import Requests
from ctxprof.cost.spans import Floats, per_turn
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Action, Block, Call, Thread
from ctxprof.model.waste import Span

_LONGEST_READ = 25_000  # tokens of one file that an agent reads back
_MOST_HIDDEN = 80_000  # tokens; a system prompt and tools are seldom more
_NAME = re.compile(r"[\w.-]+")
_SAVED_TO = re.compile(r"saved to:? (.*\S)")
_NOTICE = 1_000  # characters
_DATA = (".log", ".out", ".csv", ".tsv", ".jsonl", ".ndjson", ".lock", "-lock.json", ".min.js", ".har")
_DIFFS = (("git", "diff"), ("git", "show"), ("gh", "pr diff"))


def is_prefix(block: Block) -> bool:
    """Project instructions and skill lists ride in the first message, and come back after a compaction."""
    return block.pinned or (block.start == 0 and block.segment == "system" and block.kind is not Kind.SUMMARY)


def may_be_history(block: Block) -> bool:
    """A resumed session's file may lack the history that its requests open with."""
    return block.segment == "unlogged" and block.tokens > _MOST_HIDDEN


def reads_data(action: Action) -> bool:
    """Logs and tables are searched or summed, where code and prose are read through."""
    return bool(action.paths) and all(path.lower().endswith(_DATA) for path in action.paths)


def reads_text(call: Call) -> bool:
    return call.action.kind == "read" and not reads_data(call.action)


def _shows_diff(action: Action) -> bool:
    return action.family in _DIFFS or (bool(action.steps) and any(step[:2] in _DIFFS for step in action.steps))


class Needs:
    def __init__(self, requests: Requests) -> None:
        self._requests = requests

    @cached_property
    def _edited(self) -> set[str]:
        calls = (call for thread in self._requests.session.threads for call in thread.calls)
        return {path for call in calls if call.action.kind in ("edit", "write") for path in call.action.paths}

    @cached_property
    def opened(self) -> set[str]:
        """The names of the files that were read or changed."""
        calls = (call for thread in self._requests.session.threads for call in thread.calls)
        paths = {path for call in calls if call.action.kind == "read" for path in call.action.paths}
        return set(map(file_name, paths | self._edited))

    @cached_property
    def _asked(self) -> set[str]:
        """The words of the prompts, file names among them."""
        prompts = (prompt for thread in self._requests.session.threads for prompt in thread.prompts)
        words = {word for one in prompts if one.block for word in _NAME.findall(one.block.text)}
        return {word.rstrip(".") for word in words}

    @cached_property
    def _saved_diffs(self) -> set[str]:
        """An agent puts a long output in a file, and names that in its place."""
        calls = (call for thread in self._requests.session.threads for call in thread.calls)
        notices = (call.result.text[:_NOTICE] for call in calls if call.result and _shows_diff(call.action))
        return {path for notice in notices for path in _SAVED_TO.findall(notice)}

    def is_needed_whole(self, result: Block) -> bool:
        """A file that was changed, or that a prompt names and is no log or data; a diff; a subagent's report."""
        if not result.call or result.segment != "tool_result":
            return False
        action = result.call.action
        if action.kind == "read":
            is_asked_for = not reads_data(action) and any(file_name(path) in self._asked for path in action.paths)
            return is_asked_for or any(path in self._edited or path in self._saved_diffs for path in action.paths)
        return _shows_diff(action) or result.call.delegation is not None

    @cached_property
    def read_again(self) -> Floats:
        """For a compaction before each turn, the tokens that were held of the files that are edited after it."""
        threads = self._requests.first_turn.items()
        spans = [(first + start, first + end, tokens) for one, first in threads for start, end, tokens in _in_use(one)]
        start, end, tokens = np.array(spans, np.int64).reshape(-1, 3).T
        return per_turn(start, end, tokens, len(self._requests.turns))


def _in_use(thread: Thread) -> Iterator[Span]:
    """What the window holds of each file, from the turn after it came until the file's last edit."""
    last_edit = {
        path: call.turn or 0 for call in thread.calls if call.action.kind == "edit" for path in call.action.paths
    }
    held: Counter[tuple[str, int]] = Counter()
    for call in thread.calls:
        if block := _content(call):
            for path in call.action.paths:
                end = min(block.end, last_edit.get(path, 0) + 1)
                if block.start + 1 < end:
                    tokens = min(block.tokens // len(call.action.paths), _LONGEST_READ - held[path, block.end])
                    held[path, block.end] += tokens
                    yield Span(block.start + 1, end, tokens)


def _content(call: Call) -> Block | None:
    """The block that shows a file to the model."""
    return call.result if call.action.kind == "read" else call.block if call.action.kind == "write" else None
