"""What advice must know about a model. docs/advice.md has the sources."""

import re

_CLAUDE = re.compile(
    r"claude-(?:(\d)[-.](?:(\d)-)?)?(opus|sonnet|haiku|fable|mythos)(?:-(\d)(?!\d)(?:[-.](\d)(?!\d))?)?"
)
_SMALLEST_CACHED = {
    ("opus", 4, 5): 4_096,
    ("opus", 4, 6): 4_096,
    ("haiku", 4, 5): 4_096,
    ("opus", 4, 7): 2_048,
    ("haiku", 3, 0): 2_048,
    ("haiku", 3, 5): 2_048,
    ("opus", 5, 0): 512,
    ("fable", 5, 0): 512,
}
# The first match wins. A model is paired with one of its own generation, so that the tokens are alike.
_NEXT_DOWN = (
    (r"claude-(fable|mythos)-5[-.][1-9]\b", "claude-opus-5-5"),
    (r"claude-(fable|mythos)-5", "claude-opus-5"),
    (r"claude-opus-5[-.][5-9]\b", "claude-sonnet-5-5"),
    (r"claude-opus-(5|4[-.][78]\b)", "claude-sonnet-5"),
    (r"claude-opus-4[-.]6\b", "claude-sonnet-4-6"),
    (r"claude-opus-4", "claude-sonnet-4-5"),
    (r"claude-sonnet-5", "claude-haiku-5-5"),
    (r"claude-sonnet-4", "claude-haiku-4-5"),
    (r"gpt-6[.\d]*-astra", "gpt-6.1-sol"),
    (r"gpt-6[.\d]*-sol", "gpt-6.1-terra"),
    (r"gpt-5\.6-sol", "gpt-5.6-terra"),
    (r"gpt-5\.6-terra", "gpt-5.6-luna"),
    (r"gpt-5\.5", "gpt-5.4"),
    (r"gpt-5\.[234](?!.*(mini|nano))", "gpt-5.4-mini"),
    (r"gpt-5(\.1)?(?![.\d]|.*(mini|nano))", "gpt-5-mini"),
    (r"gemini-3[.\d]*-pro", "gemini-3-flash-preview"),
    (r"gemini-2\.5-pro", "gemini-2.5-flash"),
)


def _claude(model: str | None) -> tuple[str, int, int] | None:
    found = _CLAUDE.search(model or "")
    return found and (found[3], int(found[1] or found[4] or 0), int(found[2] or found[5] or 0))


def smallest_cached(model: str | None) -> int:
    """The tokens below which a prompt is not cached, whatever it asks for."""
    claude = _claude(model)
    return _SMALLEST_CACHED.get(claude, 1_024) if claude else 1_024


def binds_thinking(model: str | None) -> bool:
    """Its API refuses a thinking block once anything before it has been edited."""
    claude = _claude(model)
    return claude is not None and claude[1:] >= (5, 1)


def next_down(model: str | None) -> str | None:
    return next((lower for pattern, lower in _NEXT_DOWN if re.search(pattern, model or "")), None)
