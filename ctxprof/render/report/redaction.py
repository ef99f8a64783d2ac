"""How much of a transcript's own words a report may hold."""

import shlex
from collections import Counter

from ctxprof import units
from ctxprof.model.session import Block, Place, Session, Thread
from ctxprof.privacy import clean, excerpt
from ctxprof.render import wording

_NAME_WIDTH = 80
_TARGET_WIDTH = 100
_QUOTE_WIDTH = 300
_PROSE_WIDTH = 1_000


class Redactor:
    """The default: labels and short quotes, with credentials masked."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._numbers = {thread: number for number, thread in enumerate(session.threads, 1)}

    def name(self, text: str) -> str:
        """The name of a tool, a model or a kind of text."""
        return excerpt(text, _NAME_WIDTH)

    def target(self, block: Block) -> str:
        """The file, command, pattern or URL that a block is about."""
        return excerpt(block.target, _TARGET_WIDTH)

    def quote(self, text: str, instead: str = "") -> str:
        """Words that may come from the transcript. An anonymous report says `instead`."""
        return excerpt(text, _QUOTE_WIDTH)

    def prose(self, text: str) -> str:
        """ctxprof's own sentences, which may name tools but quote nothing."""
        return excerpt(text, _PROSE_WIDTH)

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
        name = f"{'subagent' if thread.is_subagent else 'thread'} t{number}"
        label = excerpt(self.quote(thread.task.private or thread.name), _NAME_WIDTH)
        return f"{name}: {label}" if label else name

    def turn(self, thread: Thread, turn: int) -> str:
        return wording.turn_name(self.session, thread, turn)

    def show_command(self, tool_files: tuple[str, ...]) -> str:
        """The command that prints a block's text, once its ref is added. Supplied tools change the refs."""
        path = "-" if self.session.file == "<stdin>" else self.file(self.session.file)
        options = [word for file in tool_files for word in ("--tools", self.file(file))]
        return shlex.join(["ctxprof", "show", *options, path])


class Anonymizer(Redactor):
    """Keeps numbers and the names of tools and models. Equal targets get the same stand-in, such as "file 3"."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._files = {session.file: "TRANSCRIPT"}
        self._targets = {"": ""}
        counts: Counter[str] = Counter()
        for thread in session.threads:
            for block in thread.blocks:
                if block.target not in self._targets:
                    noun = _noun(block)
                    counts[noun] += 1
                    self._targets[block.target] = f"{noun} {counts[noun]}"

    def target(self, block: Block) -> str:
        return self.name(block.target) if block.definition else self._targets[block.target]

    def quote(self, text: str, instead: str = "") -> str:
        return instead

    def file(self, path: str) -> str:
        return self._files.setdefault(path, f"FILE-{len(self._files) + 1}")

    def place(self, at: Place) -> str:
        return units.place(at._replace(field=None))  # a field may be named by the keys of a call's arguments


def _noun(block: Block) -> str:
    if not block.call:
        return "item"
    action = block.call.action
    if action.kind in ("read", "write", "edit"):
        return "file"
    return "command" if action.command else "target"


def redactor_for(session: Session, anonymize: bool) -> Redactor:
    return Anonymizer(session) if anonymize else Redactor(session)
