"""Runs the stages that every command needs: transcript -> Session -> Profile."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from ctxprof import actions, ledger, readers
from ctxprof.errors import CtxprofError
from ctxprof.ledger.supplied_tools import supply_tools
from ctxprof.model.options import Options
from ctxprof.model.session import Session
from ctxprof.profiles import Profile, collector_paused
from ctxprof.readers import measurements
from ctxprof.readers.files.source import Source

Transcript = str | os.PathLike[str] | Sequence[Any] | Mapping[str, Any]


@collector_paused()
def profile(transcript: Transcript, options: Options | None = None) -> Profile:
    """Profile a transcript file, a list of messages, or a request body. Raises CtxprofError if it cannot."""
    if isinstance(transcript, str | os.PathLike):
        session = readers.read_path(os.fspath(transcript))
    else:
        session = readers.read(Source("<messages>", value=_as_json(transcript)))
    return analyse(session, options or Options())


def analyse(session: Session, options: Options) -> Profile:
    """The profile of a session that was just read. It is completed in place, so this can be done only once."""
    check_rule_names(options)
    if options.tools:
        from ctxprof.readers.formats.tool_lists import read_tools

        supply_tools(session, [block for path in options.tools for block in read_tools(path)], exact=options.exact)
    actions.annotate(session)
    return Profile(
        session, options, ledger.settle(session, exact=options.exact, startup=measurements.kept_for(session))
    )


def check_rule_names(options: Options) -> None:
    if names := (*options.select, *options.ignore):
        from ctxprof.rules import named

        for name in names:
            named(name)


def _as_json(value: object) -> object:
    """Plain JSON values, since message lists often hold an SDK's pydantic objects."""
    try:
        return orjson.loads(orjson.dumps(value, default=lambda item: item.model_dump(mode="json", exclude_none=True)))
    except orjson.JSONEncodeError as error:
        raise CtxprofError(f"the messages are not JSON: {error}") from error
