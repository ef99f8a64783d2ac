"""Gets an agent's first real request, without letting it reach a model.

Settings can send an agent elsewhere than it is told. So it first runs *fenced*: with the stub as its proxy, which
passes nothing on. If it calls the stub but wanted other hosts too, such as a remote MCP server, it runs again unfenced.
"""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import orjson

from ctxprof.agents import AGENTS, runnable_agent
from ctxprof.agents.agent import Agent
from ctxprof.agents.launch import Launch
from ctxprof.agents.live import Probe
from ctxprof.errors import CtxprofError
from ctxprof.privacy import excerpt
from ctxprof.readers.content import fields
from ctxprof.startup.processes import interruptible, running
from ctxprof.startup.stub import Body, Stub, serving

_ANY_PROGRAM = Probe(Launch.use_every_api, more_tools="")
_LAUNCHERS = ("npx", "bunx", "pnpx", "pnpm", "yarn", "npm", "node", "bun", "env", "mise")


class Capture(NamedTuple):
    agent: Agent
    probe: Probe
    request: Body
    settings: str  # as in `Launch`


@interruptible()
def capture(command: Sequence[str], agent_name: str | None, seconds: float) -> Capture:
    agent, length = _recognise(command, agent_name)
    probe = agent.probe or _ANY_PROGRAM
    for word in command[length:]:
        if (flag := word.partition("=")[0]) in probe.refused.split():
            raise CtxprofError(f"leave out {flag}: the probe has to be a new session, here and on this machine")
    for fenced in (True, False):
        with TemporaryDirectory(prefix="ctxprof-", ignore_cleanup_errors=True) as scratch, serving() as stub:
            launch = Launch(
                [*command[:length]],
                [*command[length:]],
                f"http://{stub.address}",
                Path(scratch).resolve(),
                lambda command: _output_of(command, seconds),
                environment=_fence(stub) if fenced else _way_to_the_stub(),
            )
            probe.aim(launch)
            request = _run(launch, stub, seconds, agent)
        if not stub.blocked:
            break
    return Capture(agent, probe, _with_real_paths(request, launch), launch.settings)


def _recognise(command: Sequence[str], name: str | None) -> tuple[Agent, int]:
    """The agent, and how many words of the command name it."""
    programs = {word: one for one in AGENTS.values() if one.probe for word in one.probe.programs.split()}
    is_launched = Path(command[0]).stem in _LAUNCHERS
    candidates = command if is_launched else command[:1]
    for length, word in enumerate(candidates, 1):
        program = Path(re.sub(r"(?<=\w)@[\w.^~-]+$", "", word)).stem.lower()  # without a package's version
        if program in programs:
            return runnable_agent(name) if name else programs[program], length
    if name:
        return runnable_agent(name), 2 if is_launched else 1
    return Agent(), 1


def _fence(stub: Stub) -> dict[str, str]:
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), f"http://{stub.address}") | {"NO_PROXY": ""}
    return proxies | {name.lower(): value for name, value in proxies.items()} | {"NODE_USE_ENV_PROXY": "1"}


def _way_to_the_stub() -> dict[str, str]:
    """The user's own proxy must not be handed the request."""
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or "localhost"
    return dict.fromkeys(("NO_PROXY", "no_proxy"), exempt if exempt == "*" else f"{exempt},127.0.0.1")


def _run(launch: Launch, stub: Stub, seconds: float, agent: Agent) -> Body:
    prompt = launch.prompt if agent.probe else ""  # an unknown program may have one of its own
    stub.is_wanted = lambda body: _offers_tools(body) and orjson.dumps(prompt)[1:-1] in orjson.dumps(body)
    deadline = time.monotonic() + seconds
    with TemporaryFile() as output:
        with running(launch.program + launch.arguments, launch.environment, launch.prompt, output) as process:
            while not stub.request and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.02)
            code = process.poll()
        if stub.request:
            return stub.request
        output.seek(0)
        raise CtxprofError(_why_not(agent.title or launch.program[0], code, seconds, stub, output.read()))


def _offers_tools(body: Body) -> bool:
    """Side calls, such as for a title or the choice of a model, have none. Codex may list them among its input."""
    return any(one.get("tools") for one in [body, *fields.mappings(body.get("input"))])


def _why_not(title: str, code: int | None, seconds: float, stub: Stub, output: bytes) -> str:
    ending = f"was stopped after {seconds:g}s (--timeout)" if code is None else f"exited with {code}"
    reasons = [f"{title} {ending} without sending the stub a request{' with tools' if stub.side_calls else ''}"]
    if stub.blocked:
        hosts = ", ".join(list(stub.blocked)[:4])
        reasons.append(f"It was kept from reaching {hosts}; if its model is there, a setting overrides the address")
    elif code == 0 and not stub.side_calls:
        reasons.append("If it answered, its settings override both the address and the proxy, and a model was called")
    if said := excerpt(output.decode(errors="replace"), len(output)):
        reasons.append(f"It said: {said if len(said) <= 280 else f'{said[:140]}…{said[-140:]}'}")
    return ". ".join(reasons)


def _output_of(command: Sequence[str], seconds: float) -> str:
    with TemporaryFile() as output:
        code = None
        with running(command, {}, "", output) as process, suppress(TimeoutExpired):
            code = process.wait(seconds)
        if code != 0:
            raise CtxprofError(f"`{' '.join(command)}` failed, or took more than {seconds:g}s (--timeout)")
        output.seek(0)
        return output.read().decode(errors="replace")


def _with_real_paths(request: Body, launch: Launch) -> Body:
    text = orjson.dumps(request)
    for mirror, real in launch.mirrors.items():
        for spell in (os.path.relpath, str):
            with suppress(ValueError):  # there is no relative path to another drive
                text = text.replace(orjson.dumps(spell(mirror))[1:-1], orjson.dumps(spell(real))[1:-1])
    return dict(orjson.loads(text))
