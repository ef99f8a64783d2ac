"""A synthetic history for the viewer."""

from datetime import UTC, datetime, timedelta

from tests.helpers import ClaudeLog, prose, tool_use


class Work:
    """A session that reads files, and can go on."""

    def __init__(self, path, prompt, project="/work/shop", days_ago=0):
        when = (datetime.now(UTC) - timedelta(days_ago)).isoformat()
        self.path, self.size = path, 2_000
        self.log = ClaudeLog(path.stem, sessionId=path.stem, cwd=project, timestamp=when)
        self.log.user(prompt)

    def reads(self, name, text, words=2_000):
        call = f"call-{len(self.log.records)}"
        self.log.reply(self.size, tool_use(call, file_path=f"{self.log.envelope['cwd']}/{name}"))
        self.log.result(call, f"{text}\n{prose(words, len(self.log.records))}")
        self.size += words + 40
        return self

    def ends(self):
        self.log.reply(self.size)
        self.size += 30
        self.log.save(self.path)
        return self


def history(folder):
    return [
        Work(folder / "cart.jsonl", "Mend the cart")
        .reads("cart.py", "class Cart", 9_000)
        .reads("tax.py", "RATE")
        .ends(),
        Work(folder / "blog.jsonl", "Speed up the feed", "/work/blog", 8).reads("feed.py", "def feed").ends(),
    ]
