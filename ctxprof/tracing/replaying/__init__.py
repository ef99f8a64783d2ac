"""Answers a run's model calls and tool calls from a transcript."""
