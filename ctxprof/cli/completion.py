"""What a shell offers for a value. click knows the options and their choices by itself."""

import click

_PATHS = ("PATH", "FILE", "BEFORE", "AFTER")


def offer_files(command: click.Command) -> None:
    """For each value that the help calls by one of those names."""
    for parameter in command.params:
        if parameter.type is click.STRING and (parameter.metavar or parameter.human_readable_name).startswith(_PATHS):
            parameter.type = click.Path(readable=False)


def rule_names(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from ctxprof.rules import RULES

    return [rule.name for rule in RULES if rule.name.startswith(start)]


def agent_names(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from ctxprof.agents import AGENTS

    return sorted(name for name, agent in AGENTS.items() if agent.probe and name.startswith(start))
