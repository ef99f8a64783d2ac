import os

import pytest

from tests.tracing.mock_api import serving

QUIET = {
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "PYDANTIC_AI_NO_BANNER": "1",
}


@pytest.fixture(autouse=True)
def no_telemetry_keys_or_proxies(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("ANTHROPIC_", "OPENAI_", "GOOGLE_", "GEMINI_", "LANGS")):
            monkeypatch.delenv(name)
    for name, value in QUIET.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "trace.jsonl"
