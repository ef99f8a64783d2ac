"""What to do about a block or a segment, in the terms of the session's agent. Advice and the gate both ask here."""

from functools import cached_property

from ctxprof import waste
from ctxprof.advice.models import binds_thinking
from ctxprof.advice.needs import reads_data
from ctxprof.advice.quieting import how_to_quiet
from ctxprof.advice.wording import grouped, tool_name
from ctxprof.agents import agent_named
from ctxprof.agents.remedies import Setting, SettingName
from ctxprof.model.advice import Advice
from ctxprof.model.kinds import Kind
from ctxprof.model.session import Block, Segment, Session
from ctxprof.model.startup import YOURS

SEGMENT_FIXES: dict[Segment, str] = {
    "system": "Shorten the system prompt and injected text.",
    "tool_definitions": "Drop unneeded tools, or shorten their descriptions.",
    "user": "Put long material in a file and name the part that matters, instead of pasting all of it.",
    "assistant": "Ask for shorter replies.",
    "thinking": "Lower the reasoning effort, if the work allows it.",
    "tool_call": "Ask for small edits in place of whole files, and for scripts that generate long content.",
    "tool_result": "Read ranges and filter output.",
    "unlogged": "Trim the system prompt and tools, which are not logged.",
}
NO_REPEATS = "do not re-read or re-run what is already in context; after an edit, read only the changed lines"
_SAME_FOR_ALL = ("stale-outputs", "unused-servers", "unused-tools", "oversized-definitions")  # of their blocks
_RULES_ON_SIZE = (*_SAME_FOR_ALL[1:], "oversized-results", "noisy-calls", "biggest-consumer", "heavy-prefix")
# The recommendations that deal with what a waste rule found, or with mere size. Any other waste rule gives its own fix.
_RULES_BY_WASTE = {
    "duplicate": ("repeated-content",),
    "stale": ("stale-outputs",),
    **dict.fromkeys(("bloat", "schema", ""), _RULES_ON_SIZE),
}
_USERS_OWN = (Kind.INSTRUCTIONS, Kind.SKILL, Kind.SKILL_LIST, Kind.AGENT_LIST, Kind.HOOK)
_UNLOGGED_PREFIX = (Kind.HIDDEN_PREFIX, Kind.MEASURED)
_HABITS = {
    "read": "search first and read only the lines needed",
    "search": "narrow searches by path and list file names first",
    "list": "list one folder at a time, without build and dependency folders",
    "check": "run tests and builds quietly, showing only failures",
    "fetch": "fetch only the part of a page that is needed",
    "delegate": "ask subagents for short reports",
    "poll": "wait longer between polls and print only new output",
}
_LONG_LINE = 500  # characters, on average
_SHELL_HABITS = ("read", "search", "check")  # the others' wording does not fit every command of their kind


def habit(result: Block) -> str:
    """A standing order that would make such a result shorter."""
    if result.images:
        return "take fewer and smaller screenshots"
    if not result.call:
        return "ask tools for less at a time"
    action = result.call.origin.action
    if action.command and action.kind == "search" and len(result.text) > _LONG_LINE * (result.text.count("\n") + 1):
        return "when searching files with long lines, pass the hits through cut -c1-300"
    if quiet := how_to_quiet(result.call):
        return quiet
    if action.kind == "read" and reads_data(action):
        return "search logs and data files instead of printing them"
    if action.command and action.kind not in _SHELL_HABITS:
        return "filter long command output, or send it to a file"
    return _HABITS.get(action.kind, "ask tools for less at a time")


def most_typical(blocks: list[Block]) -> Block:
    """The most carried result of those that one habit would shorten most."""
    return max(next(iter(grouped(blocks, habit).values())), key=lambda block: block.carried)


class Fixes:
    def __init__(self, session: Session) -> None:
        self._session = session
        agent = agent_named(session.agent)
        self._title, self.agent = agent.title, agent.remedies
        self._program = agent.probe.programs.partition(" ")[0] if agent.probe else ""
        self.in_own_code = not self.agent.compact  # the user wrote the agent, and can change anything in it

    def setting(self, name: SettingName) -> Setting | None:
        """If this version of the agent has it."""
        setting = self.agent.settings.get(name)
        return setting if setting and setting.is_in(self._session.version) else None

    def to_set(self, name: SettingName, *values: object) -> str:
        """For a setting that the agent has today."""
        setting = self.agent.settings[name]
        return setting.action(*values) if self.setting(name) else setting.upgrade(self._title, *values)

    def is_users(self, block: Block) -> bool:
        """What a coding agent injects by itself is not its user's to change."""
        if block.kind is Kind.MEASURED:
            return block.subject in YOURS or bool(block.definition and not block.definition.built_in)
        if block.kind is Kind.HIDDEN_PREFIX:  # the agent's own printout may have named it
            return not block.subject.startswith("system ")
        return block.segment != "system" or self.in_own_code or block.kind in _USERS_OWN

    def for_contributor(self, block: Block, waste_rule: str, advice: Advice) -> str:
        """What the profile's own advice says of a block that fails a check, or else what it would say."""
        if not (rules := _RULES_BY_WASTE.get(waste_rule)):
            return next(rule.fix for rule in waste.RULES if rule.name == waste_rule)
        for one in (*advice.recommendations, *advice.not_worth_it):
            named = one.blocks if one.rule in _SAME_FOR_ALL else one.blocks[:1]
            if one.rule in rules and any((it.label, it.target) == (block.label, block.target) for it in named):
                return one.action
        if waste_rule == "stale":
            return self.for_stale()
        return self.for_repeat(block) if waste_rule == "duplicate" else self.to_shorten(block)

    def to_shorten(self, block: Block) -> str:
        if block.segment == "tool_result":
            if self.in_own_code and not (block.call and block.call.action.command):
                return f"Make {tool_name(block.label)} return only what the task needs, with a way to ask for more."
            return self.agent.to_instruct(habit(block))
        if block.segment == "system" and block.kind in _USERS_OWN:
            return "Shorten the skill, hook or file behind this text, and move its detail to files read on demand."
        if not self.is_users(block) or (block.definition and block.definition.built_in):
            return "This is the agent's own text, which you cannot shorten."
        if block.kind is Kind.HIDDEN_GROWTH:
            return "The file does not show what this is; see what else its turn brought in."
        if block.kind is Kind.HIDDEN_PREFIX and not block.subject and self._program:
            return f"Run `ctxprof startup -- {self._program}` to name its parts, and drop those that you do not need."
        return f"{self.agent.trim_prefix}." if block.kind in _UNLOGGED_PREFIX else SEGMENT_FIXES[block.segment]

    def can_stop_repeat(self, block: Block) -> bool:
        """It is the agent that sends its lists and instructions anew."""
        return self.in_own_code or block.segment != "system" or block.kind in (Kind.HOOK, Kind.SKILL)

    def for_repeat(self, block: Block) -> str:
        if not self.can_stop_repeat(block):
            return "The agent sends this again by itself."
        if block.segment == "user":
            return "Refer back to text that you already pasted instead of pasting it again."
        if block.segment != "tool_result":
            return "Find the hook, skill or template that injects this text, and have it send the text once."
        if self.in_own_code:
            return "Have the tool answer a repeated call with a short note, such as 'unchanged since the last call'."
        return self.agent.to_instruct(NO_REPEATS)

    def for_stale(self) -> str:
        if not self.in_own_code:
            return f"Only {self.agent.compact} clears them: run it after a round of fixes."
        if self._binds_thinking:
            return (
                "Have the API clear old results (context_management). "
                "If you edit them yourself, this model refuses the thinking blocks that follow."
            )
        return "When a newer result for a target arrives, replace the older one in your messages with a short note."

    @cached_property
    def _binds_thinking(self) -> bool:
        return any(map(binds_thinking, {turn.model for thread in self._session.threads for turn in thread.turns}))
