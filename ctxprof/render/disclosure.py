"""How much of a transcript's own words an output may hold. This is the one place that turns `Prose` into text."""

import re
import shlex
import time
from collections import Counter
from pathlib import Path

from ctxprof import units
from ctxprof.model.prose import Prose
from ctxprof.model.samples import Frame
from ctxprof.model.session import Block, Place, Session, Thread
from ctxprof.privacy import clean, excerpt, masked_name

_LONGEST_OPENING = 2_000
_QUOTE_WIDTH = 300
_SENTENCE_WIDTH = 1_000
# A public name, as opposed to a path, an address, a tuned model's owner or an account's number.
_PUBLIC_NAME = re.compile(r"(?!.*(?:\d{9}|[0-9a-f]{8}-[0-9a-f]{4}-))[A-Za-z][\w.\- ]{0,99}(?::\d+)?(?:\[\w+\])?")
_WRAPPING = re.compile(r"<command-message>[^<]*</command-message>|</?[a-z][\w-]*>")  # the message repeats the name


def on_screen(text: Prose | None, width: int = _QUOTE_WIDTH) -> str:
    """Free text for the user's own terminal, masked."""
    return excerpt(text.private, width) if text else ""


def opening_on_screen(text: Prose, width: int = _QUOTE_WIDTH) -> str:
    """The first words of a prompt or a title, without the tags that an agent wraps a command in."""
    words = text.private[:_LONGEST_OPENING].lstrip()
    return excerpt(_WRAPPING.sub(" ", words) if words.startswith("<") else words, width)


class StandIns:
    """Equal names get the same stand-in, such as "file 3"."""

    def __init__(self) -> None:
        self._given = {"": ""}
        self._counts: Counter[str] = Counter()

    def of(self, name: str, noun: str) -> str:
        if name not in self._given:
            self._counts[noun] += 1
            self._given[name] = f"{noun} {self._counts[noun]}"
        return self._given[name]

    def unless_public(self, name: str, noun: str) -> str:
        return masked_name(name) if _PUBLIC_NAME.fullmatch(name) else self.of(name, noun)

    def frame(self, frame: Frame) -> Frame:
        if frame.kind in ("segment", "prompt", "word"):  # our own words
            return frame
        return Frame(frame.kind, (self.unless_public if frame.kind == "tool" else self.of)(frame.name, frame.kind))


class Disclosure:
    """Names, and sentences that are made for sharing. Free text too, if the output is `private`: the user's own."""

    def __init__(self, session: Session, *, private: bool = False) -> None:
        self.session = session
        self.private = private
        self._numbers = {thread: number for number, thread in enumerate(session.threads, 1)}

    def prose(self, text: Prose | None, width: int = _QUOTE_WIDTH) -> str:
        return on_screen(text, width) if self.private else ""

    def opening(self, block: Block | None, width: int = _QUOTE_WIDTH) -> str:
        return opening_on_screen(Prose(block.text), width) if block and self.private else ""

    def text(self, block: Block) -> str:
        """All that a block says."""
        return clean(block.text) if self.private else ""

    def time(self, moment: float | None) -> str:
        """In this machine's time zone."""
        return time.strftime("%b %d %H:%M", time.localtime(moment)) if moment else ""

    def name(self, text: str) -> str:
        """The name of a tool, a model or a kind of text."""
        return masked_name(text)

    def target(self, block: Block) -> str:
        """The file, command, pattern or URL that a block is about."""
        return masked_name(block.target)

    def frame(self, frame: Frame) -> str:
        if frame.kind == "subagent":
            return self.thread(self.session.threads[int(frame.name[1:]) - 1])
        return self.name(frame.name) if frame.kind == "tool" else self._named(frame)

    def _named(self, frame: Frame) -> str:
        return masked_name(frame.name)

    def quote(self, text: str, instead: str = "") -> str:
        """A sentence that holds names, or the few words that a finding rests on. An anonymous output says `instead`."""
        return excerpt(text, _QUOTE_WIDTH)

    def sentence(self, text: str) -> str:
        """One of ctxprof's own, which may name tools and models but nothing else."""
        return excerpt(text, _SENTENCE_WIDTH)

    def file(self, path: str) -> str:
        return clean(path)

    def place(self, at: Place) -> str:
        """Where in its file."""
        return excerpt(units.place(at))

    def thread(self, thread: Thread) -> str:
        """A name that no other thread has. It holds the prefix of the thread's refs."""
        number = self._numbers[thread]
        if number == 1:
            return "main thread"
        name = f"{'thread' if thread.kind == 'main' else thread.kind} t{number}"
        label = self.prose(thread.task, 80) or self.quote(thread.name)
        return f"{name}: {label}" if label else name

    def turn(self, thread: Thread, turn: int) -> str:
        return units.turn(turn, self._numbers[thread])

    def show_command(self, tool_files: tuple[str, ...]) -> str:
        """The command that prints a block's text from any folder, once its ref is added. Empty for a pipe.

        Supplied tools change the refs.
        """
        if self.session.file == "<stdin>" or self.session.file.startswith("/dev/"):
            return ""
        options = [word for file in tool_files for word in ("--tools", self._whole_path(file))]
        return shlex.join(["ctxprof", "show", *options, self._whole_path(self.session.file)])

    def _whole_path(self, path: str) -> str:
        return self.file(str(Path(path).absolute()))


class Anonymous(Disclosure):
    """Keeps numbers and the public names of tools and models."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._files = {session.file: "TRANSCRIPT"}
        self._stand_ins = StandIns()
        models = {usage.model or turn.model for one in session.threads for turn in one.turns for usage in turn.billed}
        models |= {turn.model for thread in session.threads for turn in thread.turns}
        tools = {name for one in session.threads for block in one.blocks for name in (block.name, _tool_name(block))}
        hidden = [(name, "model") for name in models if name] + [(name, "tool") for name in tools if name]
        self._hidden = {name: noun for name, noun in sorted(hidden) if not _PUBLIC_NAME.fullmatch(name)}

    def name(self, text: str) -> str:
        return self._stand_ins.unless_public(text, self._hidden.get(text, "name"))

    def target(self, block: Block) -> str:
        if block.definition:
            return self.name(block.target)
        return self._stand_ins.of(block.target, _kind_of_target(block))

    def _named(self, frame: Frame) -> str:
        return self._stand_ins.frame(frame).name

    def quote(self, text: str, instead: str = "") -> str:
        return instead

    def sentence(self, text: str) -> str:
        """A name may stand in it shortened, so a sentence is dropped if it holds even the start or the end of one."""
        holds_a_name = any(name[:12] in text or name[-12:] in text for name in self._hidden)
        return "" if holds_a_name else super().sentence(text)

    def time(self, moment: float | None) -> str:
        return ""

    def _whole_path(self, path: str) -> str:
        return self.file(path)

    def file(self, path: str) -> str:
        return self._files.setdefault(path, f"FILE-{len(self._files) + 1}")

    def place(self, at: Place) -> str:
        return units.place(at._replace(field=None))  # a field may be named by the keys of a call's arguments


def _kind_of_target(block: Block) -> str:
    if not block.call:
        return "target"
    if block.call.action.is_named_by_its_file:
        return "file"
    return "command" if block.call.action.command else "target"


def _tool_name(block: Block) -> str:
    return block.definition.name if block.definition else ""
