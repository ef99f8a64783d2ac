"""A sample's path in a flamegraph: by segment, by prompt or by file. All three hold every sample once."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, get_args

from ctxprof.actions.paths import Project
from ctxprof.model.kinds import Kind
from ctxprof.model.samples import Frame, Sample
from ctxprof.model.session import Action, Block, Session, Thread
from ctxprof.sampling.causes import Causes

By = Literal["segment", "prompt", "file"]
STACKS: tuple[By, ...] = get_args(By)
Path = tuple[Frame, ...]

START_UP = Frame("word", "start-up")
NO_FILE = Frame("word", "no file")
_USES = {"read": "reads", "write": "edits", "edit": "edits", "search": "searches", "list": "searches"}
_FILE_NAME = re.compile(r"[/\\]|\.\w{1,8}$")
_ONE_FILE = re.compile(r"[\w.~/:@+ -]{0,300}\w\.[A-Za-z]\w{0,7}")
_MOST_FOLDERS = 12
_SKIPPED_IF_ALONE = ("folder", "program")


class Stacks:
    def __init__(self, session: Session, causes: Causes) -> None:
        self._project = Project(session.project)
        self._prompts = {prompt: Frame("prompt", f"prompt {number}") for number, prompt in enumerate(causes.leads, 1)}
        self._threads: dict[Thread | None, Path] = dict.fromkeys([None, *causes.leads.values()], ())
        for number, thread in enumerate(session.threads, 1):
            if thread not in self._threads:
                self._threads[thread] = (*self._threads.get(thread.parent, ()), Frame("subagent", f"t{number}"))

    def by(self, by: By) -> Callable[[Sample], Path]:
        return {"segment": self.by_segment, "prompt": self.by_prompt, "file": self.by_file}[by]

    def by_segment(self, sample: Sample) -> Path:
        return Frame("segment", sample.block.segment), *self._source(sample.block)

    def by_prompt(self, sample: Sample) -> Path:
        block = sample.block
        if block.kind is Kind.UNREQUESTED:
            return self._source(block)
        if sample.prompt is None:
            return START_UP, *self.by_segment(sample)
        stack = self._prompts[sample.prompt], *self._threads[sample.thread]
        if block.kind is Kind.SKILL:
            return *stack, Frame("skill", block.subject or "skill")
        if block.pinned:
            return *stack, START_UP, *self.by_segment(sample)
        turn = block.call.turn if block.call and not block.copied else block.turn
        if turn is not None and turn < len(sample.thread.turns):
            stack = *stack, Frame("word", sample.thread.turns[turn].activity)
        return *stack, *(self._source(block) or self.by_segment(sample))

    def by_file(self, sample: Sample) -> Path:
        block = sample.block
        action = _action(block)
        if action and action.kind in _USES and (paths := _files_concerned(action)):
            return *_files(paths), Frame("word", _USES[action.kind])
        if path := self._attached_file(block):
            return *_files((path,)), Frame("word", block.label)
        return NO_FILE, *self.by_segment(sample)

    def _source(self, block: Block) -> Path:
        tool = () if block.label in ("", block.segment) else (Frame("tool", block.label),)
        return *tool, *self._target(block)

    def _target(self, block: Block) -> Path:
        action = _action(block)
        if not action:
            if path := self._attached_file(block):
                return _files((path,))
            return (Frame("tool" if block.definition else "target", block.subject),) if block.subject else ()
        if action.is_named_by_its_file:
            return _files(action.paths)
        if action.command is not None:
            programs = [Frame("program", " ".join(action.family[: depth + 1])) for depth in range(len(action.family))]
            return *programs, Frame("command", action.target)
        return (Frame("target", action.target),) if action.target else ()

    def _attached_file(self, block: Block) -> str:
        is_file = block.kind in (Kind.INSTRUCTIONS, Kind.INJECTED) and _FILE_NAME.search(block.subject)
        return self._project.resolve(block.subject) if is_file else ""


def family_of(block: Block) -> str:
    """The widest name below its tool that still says what it is: a file, or a program and its subcommand."""
    if block.definition:
        return block.label
    action = _action(block)
    if action and action.family and not action.is_named_by_its_file:
        return " ".join(action.family)
    return action.target if action else block.subject


def _action(block: Block) -> Action | None:
    """A poll's output is that of the command which it follows."""
    return block.call.origin.action if block.call else None


def _files_concerned(action: Action) -> tuple[str, ...]:
    """A search of a folder or a glob is about no file in particular."""
    if not all(map(_ONE_FILE.fullmatch, action.searched)):
        return action.paths
    return tuple(dict.fromkeys(action.paths + action.searched))


@lru_cache(maxsize=4_096)
def _files(paths: tuple[str, ...]) -> Path:
    """What one call holds of several files cannot be told apart, so it stands in the folder that they share."""
    shared = posixpath.commonprefix(paths)
    ends = [found.end() for found in re.finditer("(?<=[^/:])/(?=.|$)", shared)][:_MOST_FOLDERS]
    folders = tuple(Frame("folder", shared[:end]) for end in ends)
    return *folders, Frame("file", paths[0] if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1} more")


def without_lone_levels(stacks: Iterable[Path]) -> dict[Path, Path]:
    """Each stack without the folders and programs that have one child and nothing of their own."""
    children: defaultdict[Path, set[Frame | None]] = defaultdict(set)
    distinct = list(dict.fromkeys(stacks))
    for stack in distinct:
        for depth, frame in enumerate(stack, 1):
            if frame.kind in _SKIPPED_IF_ALONE:
                children[stack[:depth]].add(stack[depth] if depth < len(stack) else None)

    def stays(stack: Path, depth: int) -> bool:
        return depth == len(stack) or len(children.get(stack[:depth], "..")) > 1

    return {stack: tuple(frame for depth, frame in enumerate(stack, 1) if stays(stack, depth)) for stack in distinct}
