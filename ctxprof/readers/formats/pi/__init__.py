"""pi sessions: a list of entries in version 1, and since then a tree in which each entry names its parent."""

from ctxprof.agents import openclaw
from ctxprof.model.prose import Prose
from ctxprof.model.session import Place, Session
from ctxprof.readers.chain import Chain
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.pi.tree import Tree


def matches(head: list[Json]) -> bool:
    return any(map(_is_own_record, head))


def _is_own_record(record: Json) -> bool:
    if record.get("type") == "session":
        return "id" in record and "cwd" in record
    return record.get("type") == "message" and "stopReason" in fields.mapping(record.get("message"))


def read(source: Source) -> Session:
    session = Session(source.name, agent="openclaw" if _is_openclaws(source) else "pi")
    trees: list[Tree] = []
    chain = Chain()

    def take(record: Json, at: Place) -> None:
        chain.link(record.get("id"), record.get("parentId"), at)
        opens = record.get("type") == "session"
        if not trees or (opens and record.get("id") != trees[-1].id):
            trees.append(Tree(record if opens else {}))
            session.id = session.id or trees[-1].id
            session.project = session.project or fields.name(record.get("cwd"))
        if record.get("type") == "session_info":
            session.title = Prose(fields.text(record.get("name")))
        if not opens and not trees[-1].take(record, at):
            session.skipped[fields.text(record.get("type")) or "no type"] += 1

    source.feed(take)
    session.threads = [tree.builder.finish() for tree in trees]
    session.diagnostics += chain.breaks()
    session.gaps = [gap for tree in trees for gap in tree.gaps]
    return session


def _is_openclaws(source: Source) -> bool:
    """Only its place tells."""
    folder = source.path.absolute().parent if source.path else None
    return bool(folder and folder.match("agents/*/sessions") and folder.parents[2] in openclaw.state_folders())
