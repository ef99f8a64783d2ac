"""How many tokens a text or a block takes, for a given model."""

from ctxprof.tokens.counter import TokenCounter, counter_for

__all__ = ["TokenCounter", "counter_for"]
