"""The runs of a session: separate attempts that happen to share a file."""

from ctxprof.model.session import Session, Thread

_ERRANDS = ("side call", "compaction")


def leads(session: Session) -> list[Thread]:
    """The threads that a person, or a test, set going."""
    found = [thread for thread in session.threads if not thread.parent and thread.kind not in _ERRANDS]
    return found or session.threads[:1]


def conversations(session: Session) -> list[list[Thread]]:
    """Each lead with the threads that it started. An errand with no parent goes with the lead before it."""
    groups = {lead: [lead] for lead in leads(session)}
    latest = next(iter(groups.values()))
    for thread in session.threads:
        if thread in groups:
            latest = groups[thread]
        else:
            groups[thread] = groups.get(thread.parent or thread, latest)
            groups[thread].append(thread)
    return [group for thread, group in groups.items() if group[0] is thread]


def crashed_attempts(session: Session) -> list[Thread]:
    """The runs of a test that ended before any request was answered. They count towards its success rate."""
    return [thread for thread in session.unstarted if thread.scenario or thread.passed is not None]


def runs(session: Session) -> list[list[Thread]]:
    """In a trace each conversation is a run. Any other session is one run, however many conversations it has."""
    has_outcomes = any(one.scenario or one.stop_reason or one.passed is not None for one in session.threads)
    is_trace = not session.agent and (has_outcomes or "trace" in session.format)
    return conversations(session) if is_trace else [session.threads]
