"""Which file, command, tool or server a sample counts for in a scan."""

import re

from ctxprof.history.records import SpendKind
from ctxprof.model.samples import Sample
from ctxprof.model.session import mcp_server

_ABSOLUTE = re.compile(r"[/\\~$]|[A-Za-z]:")


def spent_on(kind: SpendKind, sample: Sample, project: str | None) -> str:
    """Empty for none."""
    match kind:
        case "files":
            target = _file(sample)
            return f"{project}/{target}" if target and project and not _ABSOLUTE.match(target) else target
        case "commands":
            call = sample.block.call
            return " ".join(call.origin.action.family) if call and not _file(sample) else ""
        case "tools":
            return _tool(sample)
        case "servers":
            return mcp_server(_tool(sample)) or ""


def _file(sample: Sample) -> str:
    action = sample.block.call and sample.block.call.action
    is_of_one_file = action and action.kind in ("read", "write", "edit") and action.is_named_by_its_file
    return action.target if action and is_of_one_file else ""


def _tool(sample: Sample) -> str:
    named = sample.block.call or sample.block.definition
    return named.name or "(unnamed)" if named else ""
