"""What compacting costs. Advice and the status line share this, and the status line has no time to import numpy."""

from typing import Any

SUMMARY = 4_000  # tokens that the model writes
LEFT = 12_000  # the summary, and the recent messages and notes that agents keep beside it
LEAST_HISTORY = 40_000  # less is not worth compacting


def compaction_cost(sending: Any, left: Any, output_rate: Any, caching_rate: Any) -> Any:
    """Dollars, as numbers or as arrays: `sending` the window once more, the summary, and caching what is `left`.

    `caching_rate` is how much more a new token costs than an old one.
    """
    return sending + SUMMARY * output_rate + left * caching_rate
