import signal

import pytest
from hypothesis import settings

from ctxprof.render.terminal.console import CI_VARIABLES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

HOME_VARIABLES = (
    "HOME",
    "USERPROFILE",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
)
MOVED_FOLDERS = (
    "APPDATA",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
    "OPENCLAW_STATE_DIR",
    "OPENCODE_DB",
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
    "QWEN_HOME",
    "QWEN_RUNTIME_DIR",
)


@pytest.fixture(autouse=True, scope="session")
def scratch_home(tmp_path_factory):
    """No test may see the real logs or settings of the machine that it runs on."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in HOME_VARIABLES:
            patch.setenv(name, str(home))
        for name in (*CI_VARIABLES, "GITHUB_STEP_SUMMARY", "FORCE_COLOR", *MOVED_FOLDERS):
            patch.delenv(name, raising=False)
        yield home
