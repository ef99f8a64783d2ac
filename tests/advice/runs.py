"""Sessions of calls, told in order, and the advice on them."""

from ctxprof.actions.activity import mark_activities
from ctxprof.model.session import Action, Call, Failure
from tests.sized_sessions import FIXED, Run, advice_for, bill_for


class Work(Run):
    def ask(self, text="", tokens=30):
        self.add("user", tokens).text = text
        return self

    def call(self, kind, target="", tokens=100, *, text="ok", tool="Tool", fails=None, after=10, **action):
        """One request that makes one call. Returns its result."""
        self.request(after=after)
        return self.also(kind, target, tokens, text=text, tool=tool, fails=fails, **action)

    def also(self, kind, target="", tokens=100, *, text="ok", tool="Tool", fails=None, **action):
        """Another call of the last request."""
        paths = (target,) if kind in ("read", "edit", "write") else ()
        call = Call("id", tool, {}, action=Action(kind, target, paths, **action))
        call.block = self.add("tool_call", 0, tool, call=call, turn=len(self.thread.turns) - 1)
        call.result = self.add("tool_result", tokens, tool, call=call)
        call.result.text = text
        call.failure = fails and Failure(fails, call.result)
        self.thread.calls.append(call)
        return call.result

    def run(self, command, tokens=100, kind="unknown", **fields):
        words = tuple(command.split())
        family = words[:2] if words[0] in ("git", "go") else words[:1]
        fields |= {"command": command, "steps": (words,), "family": family}
        return self.call(kind, command, tokens, tool="Bash", **fields)

    def session(self, *others, agent="claude-code", **fields):
        session = super().session(*others, agent=agent)
        for name, value in fields.items():
            setattr(session, name, value)
        for thread in session.threads:
            mark_activities(thread)
        return session


def found(session, waste=(), options=FIXED):
    advice = advice_for(session, waste, options)
    return {one.rule: one for one in (*advice.recommendations, *advice.trade_offs, *advice.time_savers)}


def cost(run):
    return bill_for(run.session(), FIXED).total
