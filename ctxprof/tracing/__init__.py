"""Records a user's own agent, and replays any transcript into one. Nothing from a transcript is executed.

recording/  writes the trace, and wraps a user's functions
replaying/  chooses the recorded reply to a request, and stands in for those functions
http/       does both in the HTTP client, for programs that stay unchanged
launch/     starts a program with recording on

Recording needs only the standard library, since it may run in another environment than ctxprof's.
"""
