"""A transcript, whatever its format. Readers build it, `actions` and `ledger` fill the marked fields, the rest read it.

Turns count from 0 here and from 1 in everything that users see. Times are seconds since the epoch.
"""

from ctxprof.model.session.blocks import SEGMENTS, STILL_THERE, Block, Image, Segment, ToolDefinition
from ctxprof.model.session.calls import (
    Action,
    ActionKind,
    Call,
    Cause,
    CheckKind,
    Delegation,
    Failure,
    LineRange,
    mcp_server,
)
from ctxprof.model.session.places import Diagnostic, Place
from ctxprof.model.session.threads import Compaction, PrefixPart, Prompt, Thread
from ctxprof.model.session.turns import Activity, Allowance, CacheCause, Turn, Usage
from ctxprof.model.session.whole import Gap, GapKind, Session

__all__ = [
    "SEGMENTS",
    "STILL_THERE",
    "Action",
    "ActionKind",
    "Activity",
    "Allowance",
    "Block",
    "CacheCause",
    "Call",
    "Cause",
    "CheckKind",
    "Compaction",
    "Delegation",
    "Diagnostic",
    "Failure",
    "Gap",
    "GapKind",
    "Image",
    "LineRange",
    "Place",
    "PrefixPart",
    "Prompt",
    "Segment",
    "Session",
    "Thread",
    "ToolDefinition",
    "Turn",
    "Usage",
    "mcp_server",
]
