"""Masking itself, and then every output of a transcript that has hostile text in every field."""

import csv
import gzip
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxprof.privacy import MASK, clean, excerpt, mask, mask_json
from tests.helpers import CASES, EXAMPLE, ROOT, run, save

CORE = "Zq9Xw7Vk5"  # in every planted credential; these are put together here so that no scanner takes them for real
CREDENTIALS = [
    f"sk-ant-api03-{CORE * 4}",
    f"sk-proj-{CORE * 4}",
    f"ghp_{CORE * 4}",
    f"github_pat_{CORE * 4}",
    f"xoxb-123-{CORE * 2}",
    f"AIza{CORE * 4}",
    f"sk_live_{CORE * 2}",
    f"eyJ{CORE}.eyJ{CORE}.{CORE}",
    f"postgres://app:{CORE}@db/main",
    f"Authorization: Bearer {CORE}",
    f"Authorization: Basic {CORE}",
    f"Cookie: session={CORE}",
    f"AWS_SECRET_ACCESS_KEY={CORE}/{CORE}",
    f'{{"password": "two {CORE} words"}}',
    f'{{\\"api_key\\":\\"{CORE}\\"}}',
    f"x-api-key: {CORE}",
    f"https://example.com/?a=1&key={CORE}",
    f"deploy --token {CORE}",
    f"curl -s -u admin:{CORE} https://example.com",
    f"mysql -u root -p{CORE}",
    f"-----BEGIN RSA PRIVATE KEY-----\n{CORE}\n{CORE}",
    f"ghp_\x1b[0m{CORE * 4}",
    f"deploy --password 'my {CORE}'",
    f'api_key: str = "{CORE}"',
    f"password   = {CORE}",
    f"DB_PASS={CORE} ./run",
    f"OPENAI_KEY={CORE}",
    f"Authorization: ApiKey {CORE}",
    f"https://{CORE * 3}@example.com/a",
    f"postgres://app:p@ss/{CORE}@db/main",
    f"docker login -u me -p {CORE}",
    f"CREATE USER a WITH PASSWORD '{CORE}'",
    f"token: {CORE}",
]
# Sure enough to be masked in a trace too.
SURE = [
    f"curl -sS \\\n  -u bob:{CORE} \\\n  https://example.com",
    f"curl 'https://example.com?a=1&b=2' -H 'A: b; c' -su \\\r\n 'bob:my {CORE}'",
    f"curl `\n --user=bob:{CORE}",
    f"mysql \\\n -p{CORE}",
    f"deploy --password \\\n {CORE}",
    f"DB_PASSWORD='${CORE}' ./run",
    f'password = "it\'s \\"{CORE}"',
    f"secret = b'a\\{CORE}'",
    f'password = """{CORE}"""',
    f"const apiKey = `{CORE}`",
    f'os.environ["API_KEY"] = "{CORE}"',
    f"ENV['DEPLOY_TOKEN'] = '{CORE}'",
    f'os.Setenv("STRIPE_KEY", "{CORE}")',
    f"ENV DB_PASSWORD {CORE}",
    f"- name: DB_PASSWORD\n  value: {CORE}",
    f"curl -b 'a=1; sid={CORE}' x",
    f"wget --cookie sid={CORE}",
    f'{{"Cookie": "sid={CORE}"}}',
    f'Set-Cookie: sid="{CORE}"; Secure',
    f"get(url, cookies={{'sid': '{CORE}'}})",
    f"https://a.webhook.office.com/webhookb2/{CORE * 2}@b/IncomingWebhook/{CORE}",
    f"https://discordapp.com/api/webhooks/1/{CORE * 3}",
    f"https://hooks.slack.com/triggers/T1/{CORE}",
    f"https://chat.example.com/hooks/{CORE * 3}",
    f"https://jo@example.com:{CORE}@example.com/x.git",
    f"password: {CORE}",
    f"my Password: {CORE} and my name",
    f"client_secret = {CORE}",
    f"https://hooks.zapier.com/hooks/catch/1/{CORE}/",
    f"curl --oauth2-bearer {CORE} https://example.com",
    f"mongosh -u me -p {CORE}",
    f"sqlcmd -S db -U sa -P '{CORE}'",
    f"unzip -P {CORE} a.zip",
    f"ldapsearch -x -w {CORE}",
    f"http -a me:{CORE} example.com",
    f"smbclient //a/b -U me%{CORE}",
    f"sqlplus scott/{CORE}@db",
    f"openssl enc -d -pass pass:{CORE}",
    f"keytool -list -storepass {CORE}",
    f"htpasswd -b users me {CORE}",
    f"vault login {CORE}",
    f"**Password:** {CORE}",
    f"**password**: {CORE}",
    f"the password is: {CORE}",
    f"password: |\n  {CORE}",
    f"PRIVATE-TOKEN: {CORE}",
    f'${{env:API_KEY}} = "{CORE}"',
]
CREDENTIALS += SURE


@pytest.mark.parametrize("credential", SURE)
def test_a_sure_credential_is_masked_in_a_trace(credential):
    assert CORE not in str(mask_json({"text": [credential]}))


def test_a_trace_masks_secret_fields_and_keeps_code():
    secrets = [{"password": 123456}, {"value": CORE, "key": "DB_PASSWORD"}, "password: swordfish"]
    assert mask_json(secrets) == [{"password": MASK}, {"value": MASK, "key": "DB_PASSWORD"}, f"password: {MASK}"]
    code = ["password: str", "f(password=password)", "secret = load()", "password: must be long", {"page_token": "x1"}]
    assert mask_json(code) == code


@pytest.mark.parametrize("credential", CREDENTIALS)
def test_a_credential_is_masked(credential):
    cleaned = clean(f"before {credential}\nafter")
    assert CORE not in cleaned and MASK in cleaned and cleaned.startswith("before ")
    assert clean(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens=4096 and input_tokens: 120000",
        "src/task-management-system-overview.md",
        "TOKEN=$GITHUB_TOKEN gh pr list",
        "use a bearer instrument",
        "token = tokenizer.next() and max_token=100000",
        "/app/sk-learn-tutorial-part-2-notes.md",
        "cat mysql.log; find . -path foo",
        "http://localhost:3000/@vite/client",
        "git@example.com:team/repo.git",
        "unzip -p a.zip notes.txt; vault login -method=oidc; mongod --port 27017",
        "docker run --name mongo -p 27017:27017 mongo",
        "https://example.com/docs/hooks/reference-for-plugin-authors",
        "PASSWORD=\"$DB_PASSWORD\" TOKEN='${{ secrets.A }}'",
        "std::error::Error and tests/test_a.py::TestA::test_b",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert clean(text) == text


@pytest.mark.parametrize("command", ["::error\nfile=a::b", "::error\ttitle=a::b", "##VSO[task.complete]", "##[error]a"])
def test_no_log_command_survives_on_one_line(command):
    assert not re.search(r"::error|##(?i:vso)?\[", excerpt(f"before {command}"))


@given(st.integers(5, 200), st.integers(0, 200), st.sampled_from(CREDENTIALS))
def test_cutting_never_exposes_a_part_of_one(width, padding, credential):
    assert CORE[:3] not in excerpt(f"{'x' * padding} {credential}", width)


@pytest.mark.parametrize(
    "unit",
    [
        "token",
        "sk-",
        "://a:",
        "eyJ",
        "curl ",
        "bearer ",
        "-----BEGIN ",
        "key= ",
        "login ",
        "a:@",
        "password",
        "://hook/",
        "curl 'a' ",
        "cookie=",
    ],
)
def test_long_runs_do_not_make_the_patterns_backtrack(unit):
    assert mask(unit * 30_000).startswith(unit[:2])


HOSTILE = (
    f"=1+1 ghp_{CORE * 4} \x1b[31m\x1b]0;title\x07 [bold]b[/] [/oops] <img src=x>\n::error title=x::boom ##[error]"
)
# Changing these would make it another transcript, or none.
STRUCTURE = re.compile(r"type|role|kind|timestamp|.*[uU]uid|.*_id|id|.*Id|key|source|.*version|object|status|url|path")
SAMPLES = [EXAMPLE, *sorted((ROOT / "fixtures/formats").glob("*.json*"))] + [
    CASES / f"{name}"
    for name in (
        "bad-calls.json",
        "false-summary.json",
        "unsupported-answer.json",
        "subagent-gave-up.jsonl",
        "event-trace.jsonl",
    )
]


def plant(value, in_front, key=""):
    if isinstance(value, dict):
        return {name: plant(one, in_front, name) for name, one in value.items()}
    if isinstance(value, list):
        return [plant(one, in_front, key) for one in value]
    if not isinstance(value, str) or (
        STRUCTURE.fullmatch(key) and (in_front or key in ("type", "role", "kind", "key"))
    ):
        return value
    if value[:1] in "{[" and value[-1:] in "}]" and value:
        try:
            return json.dumps(plant(json.loads(value), in_front, key))
        except ValueError:
            pass
    return f"{HOSTILE} {value}" if in_front else f"{value} {HOSTILE}"


def outputs(path, folder):
    """Everything that ctxprof prints or writes about a file, by name."""
    limits = ["--max-waste", "0", "--max-peak", "1", "--max-cost", "0", "--fail-on", "low"]
    commands = [
        ["profile", path],
        ["profile", path, "--turn", "1"],
        ["profile", path, "--json", "--turn", "1"],
        ["show", path, "t1"],
        ["audit", path, "--all"],
        ["audit", path, "--json"],
        ["audit", path, "--digest"],
        *(["check", path, *limits, "--format", form] for form in ("text", "json", "junit", "github")),
        ["diff", CASES / "rewind.jsonl", path],
        ["diff", CASES / "rewind.jsonl", path, "--json"],
        *(["scan", path.parent, *form] for form in ([], ["--json"], ["--csv"], ["--group-by", "scenario"])),
        ["scan", path.parent, "--csv", "--group-by", "model"],
        ["scan", path.parent, "-o", folder / "scan.html"],
        ["diff", CASES / "rewind.jsonl", path, "-o", folder / "diff.html"],
        ["check", path, "--save-baseline", folder / "baseline.json"],
        ["report", path, "--text", "-o", folder / "report.html"],
        *(["report", path, "-o", folder / f"r.{kind}"] for kind in ("md", "folded", "speedscope.json", "pb.gz")),
    ]
    for command in commands:
        done = run(*command)
        assert "Usage:" not in done.stderr
        yield " ".join([*map(str, command), "(printed)"]), done.stdout + ("" if "--csv" in command else done.stderr)
    for file in [*folder.glob("*.*"), *(folder / "cache").rglob("*")]:
        if file.is_file():
            data = file.read_bytes()
            yield file.name, (gzip.decompress(data) if file.suffix == ".gz" else data).decode(errors="replace")


@pytest.mark.parametrize(
    ("sample", "in_front"),
    [(sample, False) for sample in SAMPLES] + [(sample, True) for sample in SAMPLES[-6:]],
    ids=lambda value: getattr(value, "name", value),
)
def test_no_output_leaks_or_obeys_what_was_planted(sample, in_front, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    text = sample.read_text()
    records = [json.loads(text)] if sample.suffix == ".json" else map(json.loads, text.splitlines())
    path = save(tmp_path / "in" / "session.jsonl", [plant(record, in_front) for record in records])
    for name, output in outputs(path, tmp_path):
        assert CORE not in output, name
        if name.endswith(".md") or "--digest" in name:
            assert "<img" not in re.sub(r"`+[^`]*`+|\\<", "", output), name
        elif name.endswith(".html"):
            assert "<img src=x" not in output, name
        elif name.endswith("(printed)"):
            assert "\x1b" not in output and "##[" not in output, name
            assert not re.search(r"^\s*::error title=x", output, re.MULTILINE), name
        if "--csv" in name:
            assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(output)) for cell in row), name


@pytest.mark.parametrize("name", ["9k tokens, TOKEN", "max_tokens=5 api_key", "tokensecret"])
def test_a_count_of_tokens_hides_no_credential_beside_it(name):
    assert mask(f"{name}=hunter2hunter2") == f"{name}={MASK}"
