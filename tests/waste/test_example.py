import subprocess
import sys

from ctxprof import pipeline
from tests.helpers import EXAMPLE, check_invariants


def test_script_reproduces_the_committed_files(tmp_path):
    folder = EXAMPLE.parent
    subprocess.run([sys.executable, folder / "make_session.py", tmp_path], check=True, timeout=60)
    written = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.json*"))
    committed = [*folder.glob("*.jsonl"), *folder.glob("*/subagents/*")]
    assert written == sorted(path.relative_to(folder) for path in committed)
    for name in written:  # read as text, since git may have changed the line ends
        assert (tmp_path / name).read_text("utf-8") == (folder / name).read_text("utf-8")


def test_example_shows_what_it_was_written_to_show():
    profile = pipeline.profile(EXAMPLE)
    check_invariants(profile)
    main, subagent = profile.session.threads
    assert len(main.turns) >= 40
    assert subagent.parent is main
    assert [compaction.kind for compaction in main.compactions] == ["full"]
    assert {item.rule for item in profile.waste} == {"stale", "duplicate", "bloat", "schema"}
    assert [miss.cause for miss in profile.cache_misses] == ["expired"]
    assert "contradicted" in {claim.verdict for claim in profile.audit.claims}
    assert profile.session.diagnostics == []
