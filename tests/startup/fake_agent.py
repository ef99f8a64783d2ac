"""Stands in for Claude Code, with synthetic text in the same shapes. `fake.json` in the project says how to behave."""

import gzip
import http.client
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

PLAN = json.loads(Path("fake.json").read_text())


def post(url, body):
    proxy, data = os.environ.get("HTTP_PROXY"), json.dumps(body).encode()
    connection = http.client.HTTPConnection(urlsplit(proxy or url).netloc)
    if proxy and PLAN.get("tunnel"):
        connection.set_tunnel(urlsplit(url).netloc)
    target = url if proxy and not PLAN.get("tunnel") else urlsplit(url).path
    payload = iter([gzip.compress(data)]) if PLAN.get("compressed") else data
    try:
        connection.request("POST", target, payload, {"x-api-key": "header-secret"})
        return connection.getresponse().status
    except OSError:
        return None


def tool(name, words):
    return {"name": name, "description": "the " * words, "input_schema": {"type": "object", "properties": {}}}


def leave_processes():
    """A plain child, one in a session of its own with no environment, and an orphan that ignores SIGTERM."""
    sleep = [sys.executable, "-c", "import time; time.sleep(60)"]
    pids = [os.getpid(), subprocess.Popen(sleep).pid, subprocess.Popen(sleep, env={}, start_new_session=True).pid]
    if not (parent := os.fork()):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        Path("orphan").write_text(str(subprocess.Popen(sleep, start_new_session=True).pid))
        os._exit(0)
    os.waitpid(parent, 0)
    Path("pids.draft").write_text(json.dumps([*pids, int(Path("orphan").read_text())]))
    Path("pids.draft").rename("pids")


with Path("runs").open("a") as runs:
    runs.write(json.dumps(sys.argv[1:]) + "\n")
if PLAN.get("processes"):
    leave_processes()
time.sleep(PLAN.get("sleep", 0))
if "complaint" in PLAN:
    sys.exit(PLAN["complaint"])

url = PLAN.get("base_url", os.environ["ANTHROPIC_BASE_URL"]) + "/v1/messages"
prompt = {"type": "text", "text": sys.stdin.read()}
model = PLAN.get("model", "claude-sonnet-4-6")
post(url, {"model": model, "system": "Write a title.", "messages": [{"role": "user", "content": [prompt]}]})
post(url, {"model": model, "tools": [tool("Read", 5)], "messages": [{"role": "user", "content": "Warm up."}]})

tools = [tool("Bash", 500), tool("mcp__later__find", 9_000) | {"defer_loading": True}]
tools += [tool(name, words) for name, words in PLAN.get("tools", {}).items()]
if "remote_server" in PLAN and post(PLAN["remote_server"], {}) == 200:
    tools.append(tool("mcp__remote__find", 700))
notes = [
    f"Contents of {Path.cwd()}/CLAUDE.md (project instructions):\n\n{Path('CLAUDE.md').read_text()}",
    f"The following skills are available:\n\n- pricing: {'the ' * 100}\nAnd more.\n- kit:tax: {'the ' * 50}",
    f"SessionStart:startup hook success: {'the ' * 300}",
]
content = [{"type": "text", "text": f"<system-reminder>\n{note}\n</system-reminder>"} for note in notes]
messages = [{"role": "user", "content": [*content, prompt]}]
status = post(url, {"model": model, "system": "the " * PLAN.get("system", 2_000), "tools": tools, "messages": messages})
sys.exit(f"API error {status}")
