"""Puts the template, styles, scripts, plotly and the data into one file."""

import base64
import hashlib
import html
import re
from pathlib import Path
from string import Template
from typing import Any

import orjson

_HERE = Path(__file__).parent
# The scripts are ES modules, so that editors and linters can follow them. Inlined, they share one scope.
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)
_SCRIPTS = ("units.js", "data/*.js", "view/*.js", "draw/*.js", "main.js")


def bundle(data: dict[str, Any], origin: str = "") -> str:
    from plotly.offline import get_plotlyjs

    plotly, scripts = get_plotlyjs(), joined_scripts(*_SCRIPTS)
    return Template(_joined([_HERE / "page.html"])).substitute(
        origin=origin,
        title=html.escape(data["title"]),
        allowed_scripts=f"{_digest(plotly)} {_digest(scripts)}",
        styles=_joined(sorted((_HERE / "styles").glob("*.css"))),
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),  # no text can close the script element
        plotly=plotly,
        scripts=scripts,
    )


def joined_scripts(*patterns: str) -> str:
    paths = [path for pattern in patterns for path in sorted((_HERE / "scripts").glob(pattern))]
    return _MODULE_SYNTAX.sub("", _joined(paths))


def _joined(paths: list[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _digest(script: str) -> str:
    """How the content security policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
