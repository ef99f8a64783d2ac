import subprocess
import sys

import pytest

from tests.helpers import ROOT
from tests.history.conftest import cache_folder
from tests.render.conftest import browser, playwright

__all__ = ["browser", "cache_folder", "playwright"]


@pytest.fixture
def viewer():
    """Starts `ctxprof ui`, and gives its process with the `address` that it printed."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "ctxprof", "ui", "-j1", *map(str, arguments)]
        process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        started.append(process)
        process.address = process.stdout.readline().strip()
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()
