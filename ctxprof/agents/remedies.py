"""The commands and settings of an agent that advice may name. docs/accuracy.md has what each was found to do."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

SettingName = Literal[
    "compact_at",  # the size of the window, in tokens
    "cap_shell",  # tokens
    "cap_mcp",
    "lifetime",  # "5m" or "1h"
    "subagent_lifetime",
    "effort",
    "drop_servers",  # names
    "drop_skills",
]
ENVIRONMENT = "the environment"


class Setting(NamedTuple):
    where: str
    line: str  # with "{}" for the value
    spell: Callable[[Any], object] = str  # a value, or each of several names, as the agent wants it
    since: str = ""  # the first version that is known to have it
    # Of a cap.
    characters_a_token: int = 3  # of its value: longer output is cut
    preview: int | None = None  # the tokens sent in place of such output; None if it is only shortened to the limit

    def filled(self, *values: object) -> str:
        return self.line.replace("{}", ", ".join(str(self.spell(value)) for value in values))

    def action(self, *values: object) -> str:
        return f"Set {self.filled(*values)} in {self.where}"

    def upgrade(self, agent: str, *values: object) -> str:
        return f"Upgrade to {agent} {self.since} or later, then set {self.filled(*values)} in {self.where}"

    def is_in(self, version: str | None) -> bool:
        """A file that does not say is taken to be of today's version."""
        return not version_key(version) or version_key(version) >= version_key(self.since)


def version_key(version: str | None) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version or "")[:3]]


def in_characters(tokens: int) -> int:
    return 3 * tokens


def quoted(name: str) -> str:
    return f'"{name}"'


_TTL = Setting("cache_control", '"ttl": "{}"')


class Remedies(NamedTuple):
    """The defaults are for an agent that its user wrote."""

    instructions: str = "the system prompt"  # where standing orders go
    compact: str | None = None  # the commands of an interactive agent
    start_afresh: str | None = None
    settings: Mapping[SettingName, Setting] = {"lifetime": _TTL, "subagent_lifetime": _TTL}
    delegates: bool = False  # it can hand work to a subagent
    long_wait: str = "one long wait"
    drop_tools: str = "Send only the tools that the task needs"
    tool_search: str | None = None  # a gateway may not pass it on
    trim_prefix: str = "Move rarely needed instructions and examples out of the system prompt, behind a tool"
    own_prefix: int = 0  # tokens of its system prompt and built-in tools, which the user cannot cut
    start_caching: str = 'Add "cache_control": {"type": "ephemeral"} to the last message of each request'
    hour_means_a_plan: bool = False  # by default it caches for an hour on a subscription only

    def to_instruct(self, order: str) -> str:
        return f"Add to {self.instructions}: {order}."
