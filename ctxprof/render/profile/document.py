"""A profile as JSON (docs/json-and-api.md). Turns are numbered from 1."""

from ctxprof.model.cost import Recommendation, Timing
from ctxprof.model.gaps import count
from ctxprof.model.profile import Profile
from ctxprof.model.session import SEGMENTS, Block, Thread
from ctxprof.privacy import excerpt
from ctxprof.render.audit.document import audit_fields
from ctxprof.render.document import FORMAT_VERSION, Json, made_safe, totals_dict

_TOP_CONSUMERS = 100
_TOP_BLOCKS = 20
_TARGET_WIDTH = 300


def as_dict(profile: Profile, turn: tuple[Thread, int] | None = None) -> Json:
    """What `ctxprof profile --json` prints, with credentials masked. A `turn` adds the blocks of its window."""
    session, bill, advice = profile.session, profile.bill, profile.advice
    document = {
        "format_version": FORMAT_VERSION,
        "source": {
            "file": session.file,
            "files": session.files,
            "format": session.format,
            "agent": session.agent,
            "agent_version": session.version,
            "session_id": session.id,
            "project": session.project,
            "counter": profile.counter,
            "skipped_records": dict(sorted(session.skipped.items())),
        },
        "totals": totals_dict(profile.totals),
        "cost": {
            "by_kind": bill.by_kind,
            "unpriced_models": bill.unpriced_models,
            "missing_subagents": count(session.gaps, "subagents"),
        },
        "time": _timing(profile.timing) if profile.timing else None,
        "threads": [_thread(profile, thread) for thread in session.threads],
        "consumers": [
            {
                "segment": one.segment,
                "label": one.label,
                "target": excerpt(one.target, _TARGET_WIDTH),
                "tokens": one.tokens,
                "carried_tokens": one.carried_tokens,
                "waste_tokens": one.waste_tokens,
                "cost_usd": one.cost_usd,
                "blocks": [block.ref for block in one.blocks[:_TOP_BLOCKS]],
            }
            for one in profile.consumers[:_TOP_CONSUMERS]
        ],
        "waste": [
            {
                "rule": item.rule,
                "tokens": item.tokens,
                "carried_tokens": item.carried,
                "thread": item.thread.id,
                "first_turn": item.spans[0].start + 1,
                "last_turn": item.spans[-1].end,
                "reason": item.reason,
                "other_block": item.other.ref if item.other else None,
                **_block(item.block),
            }
            for item in profile.waste
        ],
        "cache_misses": [
            {
                "thread": miss.thread.id,
                "turn": miss.turn + 1,
                "tokens": miss.tokens,
                "cost_usd": miss.cost_usd,
                "cause": miss.cause,
                "detail": miss.detail,
            }
            for miss in profile.cache_misses
        ],
        "jumps": [
            {"thread": jump.thread.id, "turn": jump.turn + 1, "tokens": jump.tokens, **_block(jump.block)}
            for jump in profile.jumps
        ],
        "recommendations": [_recommendation(one) for one in advice.recommendations],
        "not_worth_it": [_recommendation(one) for one in advice.not_worth_it],
        "combined_saving": {"saved_tokens": advice.combined_tokens, "saved_usd": advice.combined_usd},
        **audit_fields(profile),
        "diagnostics": [
            {"kind": one.kind, "text": one.text, "lost_records": one.lost, "at": one.at._asdict()}
            for one in session.diagnostics
        ],
    }
    if turn:
        thread, index = turn
        document["window"] = [{"tokens": block.tokens, **_block(block)} for block in thread.window(index)]
    return made_safe(document)


def _thread(profile: Profile, thread: Thread) -> Json:
    window = profile.windows[thread]
    sizes = zip(*(window.segments[segment] for segment in SEGMENTS), strict=True)
    return {
        "id": thread.id,
        "parent": thread.parent.id if thread.parent else None,
        "label": excerpt(thread.name or thread.kind),
        "window_limit": profile.limits[thread],
        "stop_reason": excerpt(thread.stop_reason) if thread.stop_reason else None,
        "scenario": thread.scenario,
        "passed": thread.passed,
        "compactions": [{"turn": one.turn + 1, "kind": one.kind, "at": one.at._asdict()} for one in thread.compactions],
        "turns": [
            {
                "id": turn.id,
                "model": turn.model,
                "input_tokens": turn.input_tokens,
                "output_tokens": turn.output_tokens,
                "reported": turn.reported,
                "output_reported": turn.output_reported,
                "segments": dict(zip(SEGMENTS, parts, strict=True)),
                "waste_tokens": wasted,
                "cost_usd": profile.bill.by_turn.get(turn),
            }
            for turn, parts, wasted in zip(thread.turns, sizes, window.waste, strict=True)
        ],
    }


def _timing(timing: Timing) -> Json:
    return {
        "total_seconds": timing.total,
        "model_seconds": timing.model,
        "tool_seconds": timing.tools,
        "user_seconds": timing.user,
        "other_seconds": timing.other,
        "by_tool": timing.by_tool,
        "slowest": [
            {
                "thread": step.thread.id,
                "turn": step.turn + 1,
                "seconds": step.seconds,
                "tool": step.call.name if step.call else None,
                "target": excerpt(step.call.action.target, _TARGET_WIDTH) if step.call else None,
            }
            for step in timing.slowest
        ],
    }


def _recommendation(one: Recommendation) -> Json:
    return {
        "rule": one.rule,
        "severity": one.severity,
        "title": one.title,
        "action": one.action,
        "saved_tokens": one.saved_tokens,
        "saved_usd": one.saved_usd,
        "assumption": one.assumption,
        "thread": one.thread.id if one.thread else None,
        "turns": [turn + 1 for turn in one.turns],
        "targets": [_block(block) for block in one.blocks[:_TOP_BLOCKS]],
    }


def _block(block: Block) -> Json:
    return {
        "block": block.ref,
        "segment": block.segment,
        "label": block.label,
        "target": excerpt(block.target, _TARGET_WIDTH),
        "at": block.at._asdict(),
    }
