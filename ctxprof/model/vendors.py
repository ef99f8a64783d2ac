"""Whose model a name stands for, where billing and caching depend on it."""


def is_claude(model: str | None) -> bool:
    """Providers put their own words around the name, as in `us.anthropic.claude-sonnet-4-5-20250929-v1:0`."""
    return "claude" in (model or "")
