"""Imports point one way (docs/architecture.md), those inside functions included."""

import ast
import re

import pytest

from tests.helpers import ROOT

PACKAGE = ROOT / "ctxprof"
# A part may import from the layers before its own, and not from its neighbours.
LAYERS = [
    ["errors"],
    ["model", "files", "loopback"],
    ["units", "payback"],
    ["privacy", "agents", "config"],
    ["readers", "tokens", "actions"],
    ["ledger"],
    ["waste", "cost", "timing", "audit", "sampling", "toolweight"],
    ["advice"],
    ["rules", "profiles"],
    ["pipeline"],
    ["batch"],
    ["history"],
    ["gate", "compare"],
    ["startup"],
    ["render"],
    ["live", "viewer"],
    ["tracing"],
    ["cli"],
]
LEVELS = {part: level for level, layer in enumerate(LAYERS) for part in layer}
KNOW_NO_FORMAT = [part for part in LEVELS if LEVELS["readers"] < LEVELS[part] < LEVELS["pipeline"]] + ["render"]


def imported_by(part):
    """Each (other part, file that imports it)."""
    found = set()
    for file in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{file} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                paths = [(prefix + alias.name).split(".") for alias in node.names]
                found |= {(path[1], str(file)) for path in paths if path[0] == "ctxprof" and path[1:]}
    return {(other, file) for other, file in found if other not in (part, "__version__")}


def test_every_part_has_a_layer():
    parts = {file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")}
    assert parts - {"__init__", "__main__"} == set(LEVELS)


@pytest.mark.parametrize("part", LEVELS)
def test_a_part_imports_only_from_earlier_layers(part):
    assert {
        (other, file) for other, file in imported_by(part) if LEVELS.get(other, len(LAYERS)) >= LEVELS[part]
    } == set()


@pytest.mark.parametrize("part", KNOW_NO_FORMAT)
def test_analyses_and_renderers_know_no_file_format(part):
    assert [file for other, file in imported_by(part) if other == "readers"] == []


def test_the_manual_lists_the_same_layers():
    section = (ROOT / "docs/architecture.md").read_text("utf-8").split("## Folders and imports")[1].split("\n## ")[0]
    rows = [re.findall(r"`(\w+)(?:/|\.py)`", row.split("|")[1]) for row in section.splitlines() if row[:3] == "| `"]
    assert rows == LAYERS
