"""Records and replays model calls in the HTTP client, where every SDK and framework meets.

A hook (clients/) asks `listeners` about each request. `calls` tells a model call from other traffic, which goes on
untouched. The listeners are those of `record` and `replay`.
"""
