"""A first request as JSON."""

from ctxprof.model.startup import YOURS
from ctxprof.render.check.document import check_dict
from ctxprof.render.document import FORMAT_VERSION, Json, made_safe
from ctxprof.render.startup.content import Findings, notes
from ctxprof.startup.remedies import remedy


def startup_dict(findings: Findings) -> Json:
    startup = findings.startup
    parts = [
        {
            "segment": part.segment,
            "name": part.name,
            "tokens": part.tokens,
            "origin": part.origin,
            "owner": part.owner or None,
            "yours": part.origin in YOURS,
            "session_usd": findings.usd(part.tokens),
            "fix": remedy(startup, group) or None,
        }
        for group in startup.groups()
        for part in group.parts
    ]
    return made_safe(
        {
            "format_version": FORMAT_VERSION,
            "agent": startup.agent or None,
            "model": startup.model or None,
            "counter": startup.counter,
            "totals": {
                "tokens": startup.tokens,
                "your_tokens": startup.tokens_of(YOURS),
                "session_requests": findings.requests,
                "session_usd": findings.usd(startup.tokens),
            },
            "parts": parts,
            "status": findings.status if findings.checks else None,
            "checks": [check_dict(check) for check in findings.checks],
            "notes": notes(findings),
        }
    )
