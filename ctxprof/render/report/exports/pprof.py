"""pprof's gzipped protocol buffer: https://github.com/google/pprof/blob/main/proto/profile.proto"""

import gzip
from collections.abc import Iterable

from ctxprof.render.report.request import Report, whole_numbers

# The numbers of the Profile message's fields.
_SAMPLE_TYPE, _SAMPLE, _LOCATION, _FUNCTION, _STRING_TABLE, _DEFAULT_SAMPLE_TYPE = 1, 2, 4, 5, 6, 14


def pprof(report: Report) -> bytes:
    strings = {"": 0}
    frames: dict[str, int] = {}  # each is one function and one location, with the same id

    def string(text: str) -> int:
        return strings.setdefault(text, len(strings))

    profile, samples = report.profile, report.samples
    columns = {
        ("carried", "tokens"): whole_numbers(samples, "carried"),
        ("waste", "tokens"): [int(one.waste) for one in samples],
    }
    if profile.totals.cost_usd is not None:
        columns["cost", "microdollars"] = whole_numbers(samples, "usd")
    if profile.timing:
        columns["time", "milliseconds"] = whole_numbers(samples, "seconds")
    fields = [_field(_SAMPLE_TYPE, _pair(string(kind), string(unit))) for kind, unit in columns]

    threads = {thread: f"t{number}" for number, thread in enumerate(profile.session.threads, 1)}
    for stack, sample, *values in zip(report.stacks, samples, *columns.values(), strict=True):
        if any(values):
            locations = [frames.setdefault(name, len(frames) + 1) for name in reversed(stack)]
            labels = {"block": sample.block.ref, "thread": threads[sample.thread]}
            packed = b"".join(_field(3, _pair(string(key), string(text))) for key, text in labels.items() if text)
            fields.append(_field(_SAMPLE, _pair(_packed(locations), _packed(values)) + packed))

    for name, frame in frames.items():
        # With a system_name, pprof would take the name for C++ and cut its brackets off.
        fields.append(_field(_FUNCTION, _pair(frame, string(name))))
        fields.append(_field(_LOCATION, _field(1, frame) + _field(4, _field(1, frame))))  # id, and line.function_id
    default = {"carried": "carried", "usd": "cost", "seconds": "time"}[report.weight]
    fields.append(
        _field(_DEFAULT_SAMPLE_TYPE, string(default if any(kind == default for kind, _ in columns) else "carried"))
    )

    fields += [_field(_STRING_TABLE, text.encode()) for text in strings]
    return gzip.compress(b"".join(fields), mtime=0)


def _pair(first: int | bytes, second: int | bytes) -> bytes:
    """Fields 1 and 2 of a message: type and unit, key and text, id and name, or locations and values."""
    return _field(1, first) + _field(2, second)


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _packed([number << 3, value])
    return _packed([number << 3 | 2, len(value)]) + value


def _packed(numbers: Iterable[int]) -> bytes:
    """Varints: seven bits to a byte, the lowest first."""
    packed = bytearray()
    for number in numbers:
        while number > 0x7F:
            packed.append(number & 0x7F | 0x80)
            number >>= 7
        packed.append(number)
    return bytes(packed)
