"""What users can set about an analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars per million tokens. Cache prices that are left out equal the input price."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    cache_write_1h: float | None = None


@dataclass(frozen=True, slots=True)
class Options:
    exact: bool = False  # count with the real tokenizer
    tools: tuple[str, ...] = ()  # files with tool definitions that the transcript omits
    tool_result_cap: int = 4_000
    schema_cap: int = 1_000
    tool_def_budget: int = 10_000
    window: int | None = None  # the model's limit, in place of the logged or listed one
    prices: Mapping[str, Price] = field(default_factory=dict)  # by model name; "*" is every model
    select: tuple[str, ...] = ()  # names of rules or of their groups
    ignore: tuple[str, ...] = ()
