"""mini-swe-agent trajectories: chat messages, each with an `extra` that was not sent."""

import re

from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Call, Gap, Place, Session, Thread, Turn
from ctxprof.readers.builder import ThreadBuilder
from ctxprof.readers.content import blocks, fields, messages, openai
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.traces.endings import stop_reason

_COMMAND_START = re.compile(r"```(?:mswea_bash_command|bash)[ \t\r]*\n")
_COMMAND_END = "\n```"
_RETURN_CODE = re.compile(r"<returncode>(-?\d{1,5})</returncode>")


def matches(head: list[Json]) -> bool:
    return any(map(_is_own_record, head))


def _is_own_record(record: Json) -> bool:
    if "role" in record:  # early versions saved a bare list
        extra = fields.mapping(record.get("extra"))
        return (
            "actions" in extra or "returncode" in extra or bool(_RETURN_CODE.match(fields.text(record.get("content"))))
        )
    named = fields.text(record.get("trajectory_format")).startswith("mini-swe-agent")
    return named or "mini_version" in fields.mapping(record.get("info"))


def read(source: Source) -> Session:
    session = Session(source.name, agent="mini-swe-agent")
    bare = _Trajectory({})

    def take(record: Json, at: Place) -> None:
        if "messages" not in record:
            bare.take(record, at)
            return
        run = _Trajectory(record)
        for index, message in enumerate(fields.mappings(record["messages"])):
            run.take(message, Place(at.file, at.line, index))
        session.threads.append(run.finish())
        session.gaps += run.calls_beyond(at)
        session.version = fields.name(fields.mapping(record.get("info")).get("mini_version"))

    source.feed(take)
    session.threads.append(bare.finish())
    return session


class _Trajectory:
    def __init__(self, trajectory: Json) -> None:
        info = fields.mapping(trajectory.get("info"))
        self.builder = ThreadBuilder(fields.name(trajectory.get("instance_id")) or "main")
        self.builder.thread.stop_reason = stop_reason(info.get("exit_status"))
        self._calls = fields.count(fields.mapping(info.get("model_stats")).get("api_calls"))
        self._model = fields.name(fields.mapping(fields.mapping(info.get("config")).get("model")).get("model_name"))
        self._written_call: Call | None = None  # a command in the text of the latest reply
        self._time: float | None = None

    def take(self, message: Json, at: Place) -> None:
        builder, role, extra = self.builder, message.get("role"), fields.mapping(message.get("extra"))
        time, response = fields.seconds(extra.get("timestamp")), fields.mapping(extra.get("response"))
        if role == "exit":
            builder.thread.stop_reason = stop_reason(extra.get("exit_status"))
        elif role == "system" and not builder.thread.blocks:
            builder.pin("system", messages.message_blocks(message, at, builder.calls))
        elif role == "assistant":
            output = self._split_command(messages.message_blocks(message, at, builder.calls))
            builder.request(self._turn(response, time, at), output)
        elif message.get("object") == "response":
            builder.request(self._turn(message, time, at), self._output(message, at))
        else:
            if response:  # a reply that could not be parsed was paid for, but only the complaint joins the history
                rejected = self._output(response, at)
                builder.request(self._turn(response, time, at), rejected)
                builder.drop(rejected)
            builder.add(self._input(message, extra, at), time)
        self._time = time or self._time

    def finish(self) -> Thread:
        return self.builder.finish()

    def calls_beyond(self, at: Place) -> list[Gap]:
        """The run counts its calls before it makes them, so the last of one that did not submit may have failed."""
        thread = self.builder.thread
        beyond = self._calls - len(thread.turns) - (thread.stop_reason != "Submitted")
        return [Gap("calls", at, beyond, thread=thread)] if beyond > 0 else []

    def _turn(self, response: Json, time: float | None, at: Place) -> Turn:
        turn = messages.response_turn(response, at)
        turn.model, turn.started, turn.ended = turn.model or self._model, self._time, time
        return turn

    def _output(self, response: Json, at: Place) -> list[Block]:
        items = messages.response_messages(response)
        return [block for item in items for block in messages.message_blocks(item, at, self.builder.calls)]

    def _split_command(self, output: list[Block]) -> list[Block]:
        """Without native tool calls, a reply holds its one command in a code block."""
        self._written_call = None
        if not output or (reply := output[-1]).segment != "assistant":
            return output
        before, *commands = _COMMAND_START.split(reply.text)
        if len(commands) != 1 or _COMMAND_END not in commands[0]:
            return output
        command, _, after = commands[0].partition(_COMMAND_END)
        calls = self.builder.calls
        block = blocks.tool_call(f"call-{len(calls) + 1}", "bash", {"command": command.strip()}, reply.at, calls)
        reply.text, self._written_call = before + after, block.call
        return [*output, block]

    def _input(self, message: Json, extra: Json, at: Place) -> list[Block]:
        call, self._written_call = self._written_call, None
        if call and message.get("role") == "user" and not extra.get("interrupt_type"):
            text, pictures = openai.flatten(message.get("content"))
            found = blocks.as_message(blocks.tool_result(call.id, text, at, self.builder.calls, images=pictures))
        else:
            found = messages.message_blocks(message, at, self.builder.calls)
        for block in found:
            if block.call and type(extra.get("returncode")) is int:
                block.call.exit_code = extra["returncode"]
            elif block.call and (code := _RETURN_CODE.match(block.text)):
                block.call.exit_code = int(code[1])
            elif extra.get("interrupt_type") == "FormatError":
                block.segment, block.kind, block.name = "system", Kind.INJECTED, "format error"
        return found
