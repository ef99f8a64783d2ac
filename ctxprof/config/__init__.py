"""Settings: flags first, then `ctxprof.toml` or `[tool.ctxprof]` of `pyproject.toml`, then the defaults."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxprof.errors import CtxprofError
from ctxprof.model.options import Options

if TYPE_CHECKING:
    from ctxprof.model.limits import Limits

_FILE_NAMES = ("ctxprof.toml", "pyproject.toml")


def load_options(flags: Mapping[str, Any]) -> Options:
    settings = _settings(flags)
    return Options(**{field.name: settings[field.name] for field in fields(Options) if field.name in settings})


def load_limits(flags: Mapping[str, Any]) -> "tuple[Limits, str | None]":
    """The gate's limits, and the path of its baseline."""
    from ctxprof.model.limits import Limits

    settings = _settings(flags)
    limits = Limits(**{field.name: settings[field.name] for field in fields(Limits) if field.name in settings})
    return limits, settings.get("baseline")


def _settings(flags: Mapping[str, Any]) -> dict[str, Any]:
    settings = _file_settings()
    for name, value in flags.items():
        if value is not None:
            settings[name] = parse_setting(
                name, value, "--price" if name == "prices" else f"--{name.replace('_', '-')}"
            )
    return settings


def parse_setting(name: str, value: object, where: str) -> Any:
    from ctxprof.config.values import PARSERS  # most runs set nothing

    try:
        return PARSERS[name](value)
    except ValueError as error:
        raise CtxprofError(f"{where}: {error}") from error


def _file_settings() -> dict[str, Any]:
    """Those of the nearest folder that has any, from here up to the root of the repository."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        found = [(path, table) for path in map(folder.joinpath, _FILE_NAMES) if (table := _table(path)) is not None]
        if len(found) > 1:
            raise CtxprofError(f"{folder}: both ctxprof.toml and pyproject.toml configure ctxprof; keep one")
        if found:
            return _parse_table(*found[0])
        if (folder / ".git").exists():
            break
    return {}


def _table(path: Path) -> object:
    if not path.is_file():
        return None
    data = path.read_bytes()
    shared = path.name == "pyproject.toml"
    if shared and not re.search(rb"(?m)^[^#=\n]*ctxprof", data.replace(b"\0", b"")):
        return None
    import json
    import tomllib

    try:
        document = tomllib.loads(data.decode(json.detect_encoding(data)))
    except (ValueError, RecursionError) as error:
        raise CtxprofError(f"{path}: not valid TOML: {error}") from error
    if not shared:
        return document
    tools = document.get("tool")
    return tools.get("ctxprof") if isinstance(tools, dict) else None


def _parse_table(path: Path, table: object) -> dict[str, Any]:
    from ctxprof.config.values import PARSERS

    if not isinstance(table, dict):
        raise CtxprofError(f"{path}: tool.ctxprof must be a table")
    settings = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in PARSERS:
            raise CtxprofError(f"{path}: unknown key {key!r}; {_key_hint(key, PARSERS)}")
        if name in settings:
            raise CtxprofError(f"{path}: {key} is set twice")
        settings[name] = parse_setting(name, value, f"{path}: {key}")
    if "tools" in settings:
        settings["tools"] = tuple(str(path.parent / name) for name in settings["tools"])
    if "baseline" in settings:
        settings["baseline"] = str(path.parent / settings["baseline"])
    return settings


def _key_hint(key: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    keys = [name.replace("_", "-") for name in names]
    if key == "tool":
        return "in ctxprof.toml the keys stand at the top, with no [tool.ctxprof] above them"
    close = get_close_matches(key, keys, n=1)
    return f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(keys)}"
