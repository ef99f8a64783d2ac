"""Traces of a user's own agent loop: the one that `Recorder` writes, and two shapes that people write by hand."""
