"""Trajectories in Harbor's Agent Trajectory Interchange Format, with their subagents and continuations."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxprof.agents import AGENTS
from ctxprof.errors import CtxprofError
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Delegation, Diagnostic, Gap, Place, Session, Thread, Turn
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import billing, blocks, fields, images, tools
from ctxprof.readers.files import peek, related
from ctxprof.readers.files.source import Json, Source

# The format wants the cache inside `prompt_tokens` and reasoning inside `completion_tokens`. These converters differ.
_WRITES_APART = ("opencode", "mimo", "rovodev-cli", "openclaw")
_REASONING_APART = ("opencode", "mimo")


def matches(head: list[Json]) -> bool:
    return any(fields.text(record.get("schema_version")).startswith("ATIF") for record in head)


def linked_files(path: Path) -> list[Path]:
    """The files that a trajectory refers to, and those that they refer to."""
    found = [path]

    def take(trajectory: Json, at: Place) -> None:
        for name in _file_names(trajectory):
            if (linked := _linked(path, Path(at.file), name)) and linked not in found:
                found.append(linked)

    for one in found:
        with suppress(CtxprofError):
            Source.open(one).feed(take)
    return found[1:]


def _file_names(trajectory: Json) -> Iterator[object]:
    yield trajectory.get("continued_trajectory_ref")
    for result in (result for step in fields.mappings(trajectory.get("steps")) for result in _results(step)):
        yield from (ref.get("trajectory_path") for ref in fields.mappings(result.get("subagent_trajectory_ref")))
    for embedded in fields.mappings(trajectory.get("subagent_trajectories")):
        yield from _file_names(embedded)


def _linked(root: Path, referrer: Path, name: object) -> Path | None:
    """A reference is followed only to a file in the first trajectory's folder or below it."""
    path = referrer.parent / fields.text(name).replace("\\", "/")
    with suppress(OSError, ValueError, RuntimeError):
        inside = path.resolve().relative_to(root.parent.resolve())
        siblings = peek.listing(root.parent / inside.parent)[1]
        return next((one for one in siblings if inside.name in (one.name, peek.plain_name(one.name))), None)
    return None


def read(source: Source) -> Session:
    reader = _AtifReader(source)
    source.feed(lambda trajectory, at: reader.start(trajectory, at, None))
    reader.session.threads = [builder.finish() for builder in reader.builders]
    return reader.session


class _AtifReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.session = Session(source.name)
        self.builders: list[ThreadBuilder] = []
        self._opened = {source.path}

    def start(self, trajectory: Json, at: Place, parent: Thread | None) -> Thread:
        agent, session = fields.mapping(trajectory.get("agent")), self.session
        if not self.builders:
            session.id, session.version = fields.name(trajectory.get("session_id")), fields.name(agent.get("version"))
            session.agent = agent["name"] if fields.text(agent.get("name")) in AGENTS else None
        builder = self._builder(trajectory.get("trajectory_id"), fields.text(agent.get("name")), parent)
        first = len(self.builders) - 1
        self._segment(trajectory, at, builder)
        if not parent:
            self._check_total(trajectory, at, self.builders[first:])
        return builder.thread

    def _check_total(self, trajectory: Json, at: Place, builders: list[ThreadBuilder]) -> None:
        """Several converters have usage only for the whole run."""
        total = fields.count(fields.mapping(trajectory.get("final_metrics")).get("total_prompt_tokens"))
        found = sum(one.prompt for builder in builders for turn in builder.thread.turns for one in turn.billed)
        if total > found:
            self.session.gaps.append(Gap("calls", fields.inside(at, "final_metrics"), tokens=total - found))

    def _builder(self, id: object, name: str, parent: Thread | None) -> ThreadBuilder:
        usual = f"{'agent' if parent else 'run'}-{len(self.builders)}" if self.builders else "main"
        self.builders.append(ThreadBuilder(fields.name(id) or usual, "subagent" if parent else "main", parent, name))
        return self.builders[-1]

    def _segment(self, trajectory: Json, at: Place, main: ThreadBuilder) -> None:
        agent, steps = fields.mapping(trajectory.get("agent")), fields.mappings(trajectory.get("steps"))
        offered = tools.definitions(
            agent.get("tool_definitions"),
            at._replace(field="agent.tool_definitions"),
            agents_own=bool(self.session.agent),
        )
        main.pin("tool_definitions", offered)
        embedded = {
            fields.name(child.get("trajectory_id")) or str(index): (
                child,
                fields.inside(at, f"subagent_trajectories[{index}]"),
            )
            for index, child in enumerate(fields.mappings(trajectory.get("subagent_trajectories")))
        }
        conversations: dict[str | None, _Steps] = {None: _Steps(main, trajectory)}
        for index, step in enumerate(steps):
            extra, where = fields.mapping(step.get("extra")), Place(at.file, at.line, index, at.field)
            side = fields.text(extra.get("agent_id")) if extra.get("is_sidechain") else None
            if side not in conversations:
                conversations[side] = _Steps(self._builder(side, "", main.thread), trajectory)
            for result, call in conversations[side].take(step, where):
                for ref in fields.mappings(result.get("subagent_trajectory_ref")):
                    self._delegate(ref, call, embedded, where, conversations[side].builder.thread)
        for child, where in embedded.values():
            self.start(child, where, main.thread)
        for rest, where in self._follow(trajectory.get("continued_trajectory_ref"), at):
            main.compact(at)
            self._segment(rest, where, main)

    def _delegate(
        self, ref: Json, call: Call | None, embedded: dict[str, tuple[Json, Place]], at: Place, parent: Thread
    ) -> None:
        inline = embedded.pop(fields.text(ref.get("trajectory_id")), None)
        if not inline and not ref.get("trajectory_path"):
            self.session.gaps.append(Gap("subagents", at, thread=parent))
        children = [inline] if inline else self._follow(ref.get("trajectory_path"), at)
        for child, where in children:
            thread = self.start(child, where, parent)
            if call and call.result and not call.delegation:
                prompt = next((block.text for block in thread.blocks if block.segment == "user"), "")
                status = "failed" if call.is_error else "completed"
                call.delegation = Delegation(prompt, thread.name, thread, status, call.result.text, call.result)

    def _follow(self, name: object, at: Place) -> list[tuple[Json, Place]]:
        found: list[tuple[Json, Place]] = []
        path = _linked(self.source.path, Path(at.file), name) if name and self.source.path else None
        if name and not path:
            text = f"{fields.as_text(name)} is not in this trajectory's folder, so its requests are left out"
            self.source.report(Diagnostic("missing", text, at, lost=True))
        elif path and path not in self._opened:
            self._opened.add(path)
            related.feed(self.source, path, lambda trajectory, where: found.append((trajectory, where)))
        return found


class _Steps:
    """The steps of one conversation."""

    def __init__(self, builder: ThreadBuilder, trajectory: Json) -> None:
        self.builder = builder
        self._model = fields.name(fields.mapping(trajectory.get("agent")).get("model_name"))
        self._agent = fields.text(fields.mapping(trajectory.get("agent")).get("name"))
        self._run = fields.text(trajectory.get("trajectory_id") or trajectory.get("session_id"))
        self._system: list[Block] | None = []  # None once the dialogue has begun
        self._measured_turn: int | None = None  # set while the latest step belongs to a turn with usage
        self._time: float | None = None

    def take(self, step: Json, at: Place) -> list[tuple[Json, Call | None]]:
        """Returns the step's results, each with the call that it answers."""
        builder, time, made = self.builder, fields.seconds(step.get("timestamp")), []
        text, pictures = _flatten(step.get("message"))
        management = fields.mapping(fields.mapping(step.get("extra")).get("context_management"))
        if step.get("source") != "system" and self._system is not None:
            if self._system:
                builder.pin("system", self._system)
            self._system = None
        if step.get("source") == "agent":
            made = self._reply(step, text, time, at)
        elif step.get("source") != "system":
            builder.add(blocks.as_message(blocks.user_text(text, at, pictures)), time)
        elif management.get("boundary") == "replace":
            builder.compact(at)
        elif self._system is None:
            builder.add(blocks.as_message(blocks.plain_text("system", text, at, Kind.INJECTED, "system message")), time)
        else:
            self._system += blocks.as_message(blocks.plain_text("system", text, at, Kind.SYSTEM_PROMPT))
        if step.get("source") != "agent":
            self._measured_turn = None
        self._time = time
        results = _results(step)
        kind = Kind.SUMMARY if management else Kind.INJECTED
        ids = _answered_calls(results, made)
        return [(result, self._result(step, result, id, kind, at)) for result, id in zip(results, ids, strict=True)]

    def _reply(self, step: Json, text: str, time: float | None, at: Place) -> list[Call]:
        builder, requests = self.builder, step.get("llm_call_count")
        output = blocks.plain_text("thinking", fields.text(step.get("reasoning_content")), at, Kind.THINKING)
        output += blocks.plain_text("assistant", text, at, Kind.REPLY)
        for call in fields.mappings(step.get("tool_calls")):
            id = fields.text(call.get("tool_call_id")) or f"call-{len(builder.calls) + 1}"
            name = fields.text(call.get("function_name"))
            output.append(blocks.tool_call(id, name, call.get("arguments"), at, builder.calls))
        metrics = fields.mapping(step.get("metrics"))
        if step.get("is_copied_context") or requests == 0:
            builder.add(blocks.as_message(output), time)
        elif not metrics and requests is None and self._measured_turn is not None:
            # Some converters make a step of each call in a response, and give its usage to the first.
            builder.add_output(self._measured_turn, output, time)
        else:
            # Runs may share a session id, so only a time makes a step unique.
            id = f"{self._run}:{fields.count(step.get('step_id'))}:{time}"
            model = fields.name(step.get("model_name")) or self._model
            turn = Turn(id if time else None, model, at, started=self._time, ended=time)
            self._bill(turn, metrics, fields.mapping(step.get("extra")))
            if turn.usage and fields.count(requests) > 1:
                turn.usage, turn.passes = None, turn.billed
            if any(one.reasoning for one in turn.billed) and not step.get("reasoning_content"):
                output.insert(0, Block("thinking", "", at, Kind.THINKING, opaque=1))
            index = builder.request(turn, blocks.as_message(output))
            self._measured_turn = index if turn.billed else None
        return [block.call for block in output if block.call]

    def _bill(self, turn: Turn, metrics: Json, extra: Json) -> None:
        """`metrics.extra` has whatever else the API counted, as it spelt it."""
        counts = {key: value for key, value in metrics.items() if key.endswith("_tokens")}
        response = extra | {"usage": fields.mapping(metrics.get("extra")) | counts}
        apart = self._agent in _REASONING_APART or (self._agent == "qwen-code" and "gemini" in (turn.model or ""))
        billing.read(turn, response, "reads" if self._agent in _WRITES_APART else "cache", apart)

    def _result(self, step: Json, result: Json, id: str, kind: Kind, at: Place) -> Call | None:
        builder, (text, pictures) = self.builder, _flatten(result.get("content"))
        if not id and step.get("source") != "agent":
            builder.add(blocks.as_message(blocks.plain_text("system", text, at, kind)))
            return None
        id = id or f"observation-{len(builder.calls) + 1}"
        failed = (fields.mapping(step.get("extra")) | fields.mapping(result.get("extra"))).get("tool_result_is_error")
        found = blocks.tool_result(id, text, at, builder.calls, images=pictures, is_error=failed, name="observation")
        builder.add(blocks.as_message(found))
        return builder.calls[id]


def _answered_calls(results: list[Json], made: list[Call]) -> list[str]:
    """Results that name no call go to the last of those left: one screen of a terminal follows all its commands."""
    ids = [fields.text(result.get("source_call_id")) for result in results]
    named = set(ids)
    waiting = [call.id for call in made if call.id not in named]
    unnamed = iter(waiting[-ids.count("") :])
    return [id or next(unnamed, "") for id in ids]


def _results(step: Json) -> list[Json]:
    return fields.mappings(fields.mapping(step.get("observation")).get("results"))


def _flatten(content: object) -> tuple[str, blocks.Images]:
    """An image is a path, which is not followed."""
    parts = fields.mappings(content)
    text = fields.text(content) or "\n".join([fields.text(part["text"]) for part in parts if part.get("text")])
    media = [part for part in parts if part.get("type") in ("image", "audio")]
    return text, tuple([images.attachment(part["type"], None) for part in media])
