"""Writes a run's trace. Once it has begun, nothing here raises: what it cannot record is a gap in the trace."""
