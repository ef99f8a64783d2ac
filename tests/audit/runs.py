"""Builds synthetic runs as Anthropic message lists."""

from ctxprof import actions, audit, ledger, readers
from ctxprof.model.options import Options
from ctxprof.readers.files.source import Source


def call(tool, result="ok", *, error=None, say=None, **arguments):
    """One turn with one call, and its result. `error` is the result's flag, which is left out if None."""
    return {"tool": tool, "result": result, "error": error, "say": say, "arguments": arguments}


def shell(command, result="", code=0):
    return call("Bash", f"Exit code {code}\n{result}" if code else result, error=bool(code), command=command)


def edit(path, result="The file has been updated.", error=False):
    return call("Edit", result, error=error, file_path=path, old_string="a", new_string="b")


def user(text):
    return {"user": text}


def tool(name, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": name, "description": "", "input_schema": schema}


def request(task, *steps, tools=None):
    """A step is a call, a user's message, or a string for an answer."""
    messages = [{"role": "user", "content": task}]
    for index, step in enumerate(steps):
        if isinstance(step, str):
            messages.append({"role": "assistant", "content": step})
        elif "user" in step:
            messages.append({"role": "user", "content": step["user"]})
        else:
            use = {"type": "tool_use", "id": f"c{index}", "name": step["tool"], "input": step["arguments"]}
            said = [{"type": "text", "text": step["say"]}] if step["say"] else []
            result = {"type": "tool_result", "tool_use_id": f"c{index}", "content": step["result"]}
            flag = {} if step["error"] is None else {"is_error": step["error"]}
            messages += [{"role": "assistant", "content": [*said, use]}, {"role": "user", "content": [result | flag]}]
    return {"model": "claude-sonnet-4-6", "messages": messages, **({"tools": tools} if tools else {})}


def audit_of(session, options=None):
    actions.annotate(session)
    ledger.settle(session, exact=False)
    return audit.audit_session(session, options or Options())


def read(task, *steps, tools=None):
    session = readers.read(Source("run.json", value=request(task, *steps, tools=tools)))
    actions.annotate(session)
    return session


def audited(task, *steps, tools=None, options=None):
    return audit_of(readers.read(Source("run.json", value=request(task, *steps, tools=tools))), options)


def found(task, *steps, tools=None):
    """Each finding as "severity rule"."""
    return {f"{one.severity} {one.rule}" for one in audited(task, *steps, tools=tools).findings}


def verdicts(task, *steps, tools=None):
    return [claim.verdict for claim in audited(task, *steps, tools=tools).claims]
