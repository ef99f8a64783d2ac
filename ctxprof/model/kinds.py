"""What a block or a thread is. Code asks for the kind, and never for the words that a label shows."""

from enum import StrEnum
from typing import Literal

ThreadKind = Literal[
    "main",  # a conversation with a person, or one run of a trace
    "subagent",
    "fork",  # goes on from a copy of its parent's history
    "compaction",  # the request that writes a summary
    "side call",  # the harness's own errand, such as a title
]


class Kind(StrEnum):
    """The value is the label of a block that has no name of its own."""

    OTHER = ""
    TOOL = "tool"  # a definition, a call or a result
    PROMPT = "prompt"
    IMAGE = "image"
    DOCUMENT = "document"
    UNKNOWN = "unknown part"
    REPLY = "reply"
    THINKING = "thinking"
    # What the harness sends.
    SYSTEM_PROMPT = "system prompt"
    INSTRUCTIONS = "project instructions"
    SKILL = "skill"
    SKILL_LIST = "skill list"
    AGENT_LIST = "agent list"
    HOOK = "hook context"
    REMINDER = "reminder"
    ENVIRONMENT = "environment"
    SUMMARY = "compaction summary"
    NOTIFICATION = "task notification"
    AGENT_MESSAGE = "agent message"
    COMMAND_OUTPUT = "command output"
    INTERRUPTION = "interruption"
    INJECTED = "injected text"
    # What was billed but is not in the file.
    HIDDEN_PREFIX = "hidden prefix"
    MEASURED = "measured at start-up"  # a part of that, which `ctxprof startup` has named and sized
    HIDDEN_GROWTH = "unexplained growth"
    AFTER_COMPACTION = "kept by compaction"
    FRAMING = "API framing"
    # Money and time that no content bears.
    UNREQUESTED = "spend with no request in the file"
    BETWEEN_STEPS = "between steps"
    WAITING = "waiting for you"
