"""A session's page in the viewer: the report's, with free text, and opened at what led there."""

from ctxprof.actions.prompts import title_of
from ctxprof.history.records import SPEND_KINDS, short
from ctxprof.history.spend import spent_on
from ctxprof.model.session import Block
from ctxprof.privacy import clean
from ctxprof.profiles import Profile
from ctxprof.render.disclosure import Disclosure, opening_on_screen
from ctxprof.render.document import Json
from ctxprof.render.html.session_data import session_data
from ctxprof.render.report.links import Link, to_parts
from ctxprof.render.report.lists import Lists
from ctxprof.render.report.request import Report

_TITLE_WIDTH = 110


class _TextsLater(Disclosure):
    """Masking every block takes longer than all the rest, so the page asks for a text when it needs it."""

    def text(self, block: Block) -> str:
        return ""

    def show_command(self, tool_files: tuple[str, ...]) -> str:
        return ""


def data(profile: Profile, kind: str, name: str) -> Json:
    disclosure = _TextsLater(profile.session, private=True)
    packed = session_data(Report(profile, disclosure), _arrival(profile, disclosure, kind, name))
    return packed | {"title": title(profile) or packed["title"]}


def title(profile: Profile) -> str:
    return opening_on_screen(title_of(profile.session), _TITLE_WIDTH)


def texts(profile: Profile, ref: str | None) -> dict[str, str]:
    """Of one block, or of all."""
    blocks = (block for thread in profile.session.threads for block in thread.blocks)
    return {block.ref: clean(block.text) for block in blocks if ref in (None, block.ref)}


def _arrival(profile: Profile, disclosure: Disclosure, kind: str, name: str) -> Link | None:
    """None if the session does not have it, or no longer."""
    if kind == "habit":
        lists = Lists(profile, disclosure)
        return next(
            (lists.to_cause(one, one.title) for one in profile.advice.recommendations if one.rule == name), None
        )
    if kind == "finding":
        return next((Link(one.thread, one.turn, one.block) for one in profile.findings if one.rule == name), None)
    blocks, project = profile.samples.where(lambda one: one.block.ref), profile.session.project
    if kind in SPEND_KINDS:
        found = blocks.where(lambda one: short(spent_on(kind, one, project)) == name)
    else:
        found = blocks.where(lambda one: kind == "segment" and one.block.segment == name)
    if not found:
        return None
    whole = found.total()
    return to_parts(short(name).replace("_", " ") if kind == "segment" else short(name), whole)._replace(
        block=whole.block
    )
