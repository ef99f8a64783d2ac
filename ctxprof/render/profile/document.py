"""A profile as JSON (docs/json-and-api.md). Turns are numbered from 1."""

from collections.abc import Callable, Collection

from ctxprof.errors import CtxprofError
from ctxprof.model.advice import Recommendation
from ctxprof.model.cost import CacheMiss
from ctxprof.model.prompt_cost import PromptCost
from ctxprof.model.prose import Prose
from ctxprof.model.samples import Sample
from ctxprof.model.session import SEGMENTS, Block, Diagnostic, Thread
from ctxprof.model.timing import Jump, Timing
from ctxprof.model.waste import WasteItem
from ctxprof.privacy import excerpt, masked_name
from ctxprof.profiles import Profile
from ctxprof.render.audit.document import AUDIT_PARTS
from ctxprof.render.disclosure import Disclosure
from ctxprof.render.document import FORMAT_VERSION, Json, made_safe, missing_dict, totals_dict

_TOP_CONSUMERS = 100
_TOP_BLOCKS = 20
_TARGET_WIDTH = 300


def as_dict(
    profile: Profile, turn: tuple[Thread, int] | None = None, *, only: Collection[str] = (), text: bool = False
) -> Json:
    """What `ctxprof profile --json` prints, with credentials masked. A `turn` adds the blocks of its window.

    `only` names the parts to work out and give. With `text`, the fields that quote the transcript are filled.
    """
    if unknown := sorted(set(only) - PARTS.keys()):
        raise CtxprofError(f"a profile has no part named {unknown[0]!r}; the parts are {', '.join(PARTS)}")
    document: Json = {"format_version": FORMAT_VERSION}
    document |= {name: make(profile) for name, make in PARTS.items() if not only or name in only}
    if turn:
        thread, index = turn
        document["window"] = [
            {"tokens": block.tokens, "size_guessed": block.size_guessed, **_block(block)}
            for block in thread.window(index)
        ]
    return made_safe(document, Disclosure(profile.session, private=text))


def _source(profile: Profile) -> Json:
    session = profile.session
    return {
        "file": session.file,
        "files": session.files,
        "format": session.format,
        "agent": session.agent,
        "agent_version": session.version,
        "session_id": session.id,
        "project": session.project,
        "title": session.title,
        "counter": profile.counter,
        "skipped_records": dict(sorted(session.skipped.items())),
    }


def _cost(profile: Profile) -> Json:
    return {
        "by_kind": profile.bill.by_kind,
        "unrequested_usd": profile.bill.unrequested,
        "price_lists": profile.bill.price_lists,
        "unpriced_models": profile.bill.unpriced_models,
        "missing_subagents": profile.missing.counts.get("subagents", 0),
    }


def _prompt(profile: Profile, one: PromptCost) -> Json:
    block = one.prompt.block
    return {
        "block": block.ref if block else None,
        "opening": Prose(block.text if block else ""),
        "thread": one.thread.id,
        "first_turn": one.prompt.start + 1,
        "last_turn": one.prompt.end,
        "requests": one.totals.requests,
        "input_tokens": one.totals.input_tokens,
        "cost_usd": one.totals.cost_usd,
        "caused_tokens": one.brought.carried,
        "caused_usd": one.brought.usd or (None if profile.bill.total is None else 0.0),
        "later_usd": one.later_usd,
        "seconds": one.brought.seconds if profile.timing else None,
        "limit_points": one.limit_points[min(one.limit_points)] if one.limit_points else None,
        "activities": {
            name: {"requests": sums.requests, "cost_usd": sums.cost_usd} for name, sums in one.by_activity.items()
        },
    }


def _consumer(one: Sample) -> Json:
    return {
        "segment": one.block.segment,
        "label": one.block.label,
        "target": masked_name(one.block.target, _TARGET_WIDTH),
        "tokens": one.tokens,
        "carried_tokens": one.carried,
        "waste_tokens": one.waste,
        "cost_usd": one.usd,
        "blocks": [part.block.ref for part in one.parts[:_TOP_BLOCKS]],
    }


def _waste(item: WasteItem) -> Json:
    return {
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


def _cache_miss(miss: CacheMiss) -> Json:
    return {
        "thread": miss.thread.id,
        "turn": miss.turn + 1,
        "tokens": miss.tokens,
        "cost_usd": miss.cost_usd,
        "cause": miss.cause,
        "likely": miss.likely,
        "detail": miss.detail,
    }


def _jump(jump: Jump) -> Json:
    return {"thread": jump.thread.id, "turn": jump.turn + 1, "tokens": jump.tokens, **_block(jump.block)}


def _diagnostic(one: Diagnostic) -> Json:
    return {"kind": one.kind, "text": one.text, "lost_records": one.lost, "at": one.at._asdict()}


def _thread(profile: Profile, thread: Thread) -> Json:
    limit = profile.window_limit(thread)
    sizes = zip(*(profile.sizes[thread][segment] for segment in SEGMENTS), strict=True)
    return {
        "id": thread.id,
        "parent": thread.parent.id if thread.parent else None,
        "kind": thread.kind,
        "label": excerpt(thread.name or thread.kind),
        "window_limit": limit and limit.tokens,
        "window_limit_inferred": limit and limit.inferred,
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
                "waste_tokens": profile.by_turn[turn].waste_tokens,
                "activity": turn.activity,
                "cost_usd": profile.bill.by_turn.get(turn),
            }
            for turn, parts in zip(thread.turns, sizes, strict=True)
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
        "turns": [turn + 1 for turn in sorted(one.turns)],
        "targets": [_block(block) for block in one.blocks[:_TOP_BLOCKS]],
    }


def _block(block: Block) -> Json:
    return {
        "block": block.ref,
        "segment": block.segment,
        "label": block.label,
        "target": masked_name(block.target, _TARGET_WIDTH),
        "at": block.at._asdict(),
    }


PARTS: dict[str, Callable[[Profile], object]] = {
    "source": _source,
    "totals": lambda profile: totals_dict(profile.totals),
    "missing": lambda profile: missing_dict(profile.missing),
    "cost": _cost,
    "time": lambda profile: _timing(profile.timing) if profile.timing else None,
    "prompts": lambda profile: [_prompt(profile, one) for one in profile.prompts],
    "threads": lambda profile: [_thread(profile, thread) for thread in profile.session.threads],
    "consumers": lambda profile: list(map(_consumer, profile.consumers[:_TOP_CONSUMERS])),
    "waste": lambda profile: list(map(_waste, profile.waste)),
    "cache_misses": lambda profile: list(map(_cache_miss, profile.cache_misses)),
    "jumps": lambda profile: list(map(_jump, profile.jumps)),
    "recommendations": lambda profile: list(map(_recommendation, profile.advice.recommendations)),
    "not_worth_it": lambda profile: list(map(_recommendation, profile.advice.not_worth_it)),
    "trade_offs": lambda profile: list(map(_recommendation, profile.advice.trade_offs)),
    "time_savers": lambda profile: [
        _recommendation(one) | {"saved_seconds": one.saved_seconds} for one in profile.advice.time_savers
    ],
    "combined_saving": lambda profile: {
        "saved_tokens": profile.advice.combined_tokens,
        "saved_usd": profile.advice.combined_usd,
    },
    **AUDIT_PARTS,
    "diagnostics": lambda profile: list(map(_diagnostic, profile.session.diagnostics)),
}
