"""Numbers as people read them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the status line has no time to import the model
    from ctxprof.model.session import Place


def tokens(count: float) -> str:
    size = abs(count)
    if size < 999.5:
        return f"{count:.0f}"
    if size < 999_500:
        return f"{count / 1e3:.{1 if size < 99_950 else 0}f}k"
    return f"{count / 1e6:.{2 if size < 1e7 else 1}f}M" if size < 999_950_000 else f"{count / 1e9:.2f}B"


def usd(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    size = abs(amount)
    if 0 < amount < 0.00005:
        return "<$0.0001"
    digits = 4 if 0 < size < 0.00995 else 2
    return f"{'-' if amount < 0 else ''}${size:,.{digits}f}"


def percent(ratio: float) -> str:
    """Rounding never shows a false 0 or 100."""
    if 0 < ratio < 0.0005:
        return "<0.1%"
    if 0.995 <= ratio < 1:
        return ">99%"
    return f"{ratio:.1%}" if 0 < abs(ratio) < 0.0995 else f"{ratio:.0%}"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f}s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24}d{hours % 24:02}h"
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def period(minutes: int) -> str:
    """As in "the 5-hour limit". Agents log five hours as 299 or 300 minutes."""
    hours = round(minutes / 60)
    return f"{round(hours / 24)}-day" if hours >= 24 else f"{hours}-hour" if hours else f"{minutes}-minute"


def shortened(name: str, width: int) -> str:
    """Cut in the middle. A path or an MCP tool keeps more of its end, where its own name is; a command, its start."""
    if len(name) <= width:
        return name
    last = name.rpartition(" ")[2]
    end = min(max(len(last), width // 3), width * 3 // 4) if "/" in last or "__" in last else width // 4
    file = len(last) - last.rfind("/")
    if "/" in last and end < file < width:
        end = file
    return f"{name[: max(width - end - 1, 0)]}…{name[len(name) - end :]}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def turn(index: int, thread_number: int) -> str:
    return f"turn {index + 1}" + (f" of t{thread_number}" if thread_number > 1 else "")


def turns(start: int, end: int) -> str:
    """The span `start <= turn < end`, numbered from 1."""
    return f"turn {end}" if end - start == 1 else f"turns {start + 1}-{end}" if end > start else "no turn"


def place(at: "Place", *, with_file: bool = False) -> str:
    parts = [
        at.file if with_file else "",
        f"line {at.line}" if at.line else "",
        f"message {at.message}" if at.message is not None else "",
        at.field or "",
    ]
    return ", ".join(filter(None, parts))
