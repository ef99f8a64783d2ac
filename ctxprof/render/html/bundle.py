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
# Only the data is needed as the scripts load; main.js starts the page.
_FIRST, _LAST = "data.js", "main.js"


def bundle(data: dict[str, Any], origin: str = "") -> str:
    from plotly.offline import get_plotlyjs

    plotly = get_plotlyjs()
    paths = sorted((_HERE / "scripts").glob("*.js"), key=lambda path: (path.name != _FIRST, path.name == _LAST, path))
    scripts = _MODULE_SYNTAX.sub("", _joined(paths))
    return Template(_joined([_HERE / "page.html"])).substitute(
        origin=origin,
        title=html.escape(data["title"]),
        allowed_scripts=f"{_digest(plotly)} {_digest(scripts)}",
        styles=_joined(sorted((_HERE / "styles").glob("*.css"))),
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),  # no text can close the script element
        plotly=plotly,
        scripts=scripts,
    )


def _joined(paths: list[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _digest(script: str) -> str:
    """How the content security policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
