"""The baseline: the sizes of known-good sessions, in a small file that is made to be committed."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from ctxprof.errors import CtxprofError
from ctxprof.files import write_atomically
from ctxprof.gate.contributors import SHOWN
from ctxprof.gate.verdict import Check, Contributor
from ctxprof.model.session import SEGMENTS, Segment
from ctxprof.profiles import Profile
from ctxprof.units import tokens

VERSION = 1
DEFAULT_GROWTH = 0.10
_SIZED_BY = {"usage": "reported usage", "estimate": "the default estimate", "tokenizer": "--exact"}


@dataclass(slots=True)
class Sizes:
    """Of one session, or the mean of several."""

    sessions: int
    sized_by: str  # a key of _SIZED_BY; usage includes what is unlogged, so the three cannot be compared
    requests: float
    input_tokens: float
    peak_tokens: float
    input_segments: dict[Segment, float]
    peak_segments: dict[Segment, float]


def sizes_of(profile: Profile) -> Sizes:
    totals, (thread, index) = profile.totals, profile.peak
    peak = {segment: float(sizes[index]) for segment, sizes in profile.sizes[thread].items()}
    carried = {segment: float(size) for segment, size in profile.carried_by_segment.items()}
    unreported = "tokenizer" if profile.options.exact else "estimate"
    sized_by = "usage" if 2 * totals.reported_requests >= totals.requests else unreported
    return Sizes(1, sized_by, totals.requests, totals.input_tokens, totals.peak_tokens, carried, peak)


def mean_of(group: list[Sizes]) -> Sizes:
    sessions = sum(one.sessions for one in group)

    def mean(values: Iterable[float]) -> float:
        result = round(sum(value * one.sessions for value, one in zip(values, group, strict=True)) / sessions, 2)
        return int(result) if result.is_integer() else result

    return Sizes(
        sessions,
        Counter(one.sized_by for one in group).most_common(1)[0][0],
        mean(one.requests for one in group),
        mean(one.input_tokens for one in group),
        mean(one.peak_tokens for one in group),
        {segment: mean(one.input_segments[segment] for one in group) for segment in SEGMENTS},
        {segment: mean(one.peak_segments[segment] for one in group) for segment in SEGMENTS},
    )


def save(path: str, entries: dict[str, Sizes], inputs: Iterable[str]) -> None:
    document = {"ctxprof_baseline": VERSION, "entries": {name: asdict(entries[name]) for name in sorted(entries)}}
    write_atomically(Path(path), (json.dumps(document, indent=2) + "\n").encode(), inputs=inputs)


def load(path: str) -> dict[str, Sizes]:
    try:
        document = json.loads(Path(path).read_bytes())
        if (version := document["ctxprof_baseline"]) != VERSION:
            raise CtxprofError(f"{path}: a baseline of version {version!r}, and this ctxprof reads version {VERSION}")
        entries = {name: Sizes(**entry) for name, entry in document["entries"].items()}
        if not entries or not all(map(_is_sound, entries.values())):
            raise ValueError
    except OSError as error:
        raise CtxprofError(f"{path}: {error.strerror}; make a baseline with --save-baseline") from error
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise CtxprofError(f"{path}: not a ctxprof baseline, or damaged; make one with --save-baseline") from error
    return entries


def _is_sound(sizes: Sizes) -> bool:
    parts = [by_segment[segment] for by_segment in (sizes.input_segments, sizes.peak_segments) for segment in SEGMENTS]
    wholes = [sizes.sessions, sizes.requests, sizes.input_tokens, sizes.peak_tokens]
    return sizes.sized_by in _SIZED_BY and min(wholes) > 0 and all(0 <= number < 1e18 for number in wholes + parts)


def growth_checks(now: Sizes, before: Sizes | None, limit: float | None) -> list[Check]:
    limit = DEFAULT_GROWTH if limit is None else limit
    input_check = Check("max-growth", "growth of input tokens", "growth", limit, None)
    if before is None:
        input_check.note = "not in the baseline; add it with --save-baseline"
        return [input_check]
    if now.sized_by != before.sized_by:
        input_check.note = f"sized by {_SIZED_BY[now.sized_by]}, but the baseline by {_SIZED_BY[before.sized_by]}"
        return [input_check]
    peak_check = Check("max-growth", "growth of peak window", "growth", limit, None)
    _measure(input_check, now.input_tokens, before.input_tokens, now.input_segments, before.input_segments)
    _measure(peak_check, now.peak_tokens, before.peak_tokens, now.peak_segments, before.peak_segments)
    if now.requests != before.requests:
        input_check.note += f", from {before.requests:g} to {now.requests:g} requests"
    return [input_check, peak_check]


def _measure(
    check: Check, now: float, before: float, parts_now: dict[Segment, float], parts_before: dict[Segment, float]
) -> None:
    from ctxprof.advice.fixes import SEGMENT_FIXES

    check.actual = (now - before) / before
    check.note = f"from {before:,.0f} to {now:,.0f} tokens"
    changes = sorted(((parts_now[segment] - parts_before[segment], segment) for segment in SEGMENTS), reverse=True)
    check.grown = [
        Contributor(f"+{tokens(change)}", segment.replace("_", " "), SEGMENT_FIXES[segment])
        for change, segment in changes
        if change > 0 and now > before
    ]
    if check.status == "failed":
        check.contributors, check.more = check.grown[:SHOWN], len(check.grown[SHOWN:])
