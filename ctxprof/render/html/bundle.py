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
    """A page that needs no other file, and may make no request."""
    plotly = plotly_script()
    return _page(data, joined_scripts(*_SCRIPTS), f"<script>{plotly}</script>", _digest(plotly), "'none'", origin)


def served_page(data: dict[str, Any]) -> str:
    """The viewer's. It may ask its own server for more, and the browser keeps plotly from page to page."""
    return _page(
        data, joined_scripts(*_SCRIPTS, "viewer/*.js"), '<script src="plotly.js"></script>', "'self'", "'self'"
    )


def message_page(title: str, text: str) -> str:
    template = Template(_joined([_HERE / "message.html"]))
    return template.substitute(title=html.escape(title), text=html.escape(text), styles=_styles())


def plotly_script() -> str:
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())


def _page(data: dict[str, Any], scripts: str, plotly: str, plotly_source: str, requests: str, origin: str = "") -> str:
    return Template(_joined([_HERE / "page.html"])).substitute(
        origin=origin,
        title=html.escape(data["title"]),
        allowed_scripts=f"{plotly_source} {_digest(scripts)}",
        allowed_requests=requests,
        styles=_styles(),
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),  # no text can close the script element
        plotly=plotly,
        scripts=scripts,
    )


def _styles() -> str:
    return _joined(sorted((_HERE / "styles").glob("*.css")))


def joined_scripts(*patterns: str) -> str:
    paths = [path for pattern in patterns for path in sorted((_HERE / "scripts").glob(pattern))]
    return _MODULE_SYNTAX.sub("", _joined(paths))


def _joined(paths: list[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _digest(script: str) -> str:
    """How the content security policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
