"""What a file says of the session as a whole: its title, its own total, who paid, and the size of its window."""

from collections.abc import Container

from ctxprof.model.prose import Prose
from ctxprof.model.session import Session
from ctxprof.model.vendors import is_claude
from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json

LARGE_WINDOW = 1_000_000
_CLOUDS = ("bedrock", "vertex", "foundry")


class Account:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.windows: dict[str, int] = {}  # by model
        self.is_fork = False  # its totals then include what its parent had spent
        self._titles: dict[str, str] = {}
        self._summaries: dict[str, str] = {}  # by the last record that each is about
        self._totals: dict[str, list[float]] = {}  # by run: where its running total ended, each time it began anew
        self._priced_by_guess = False
        self._provider: str | None = None

    def note(self, kind: str, record: Json) -> None:
        session = self._session
        if kind in ("custom-title", "ai-title"):
            self._titles[kind] = fields.text(record.get("customTitle") or record.get("aiTitle"))
        elif kind == "summary":
            self._summaries[fields.text(record.get("leafUuid"))] = fields.text(record.get("summary"))
        elif kind in ("cost-state", "result"):
            self._note_total(record)
        elif kind == "api-request-route":
            provider, credential = fields.text(record.get("provider")), fields.text(record.get("credential"))
            session.behind_gateway = provider in ("customEndpoint", "gateway")
            self._provider = provider if provider in _CLOUDS else None
            if credential in ("key", "subscription"):
                session.paid_by = "key" if credential == "key" else "subscription"
        elif kind == "system" and record.get("subtype") == "init":
            self.note_model(record.get("model"))
            if fields.name(record.get("apiKeySource")) not in (None, "none", "oauth"):
                session.paid_by = "key"
        elif kind == "rate_limit_event":
            session.paid_by = "subscription"

    def note_model(self, name: object, window: int = 0) -> None:
        model, asks_for_large, _ = fields.text(name).partition("[1m]")
        if window or asks_for_large:
            self.windows[model] = window or LARGE_WINDOW

    def _note_total(self, record: Json) -> None:
        for model, used in fields.mapping(record.get("modelUsage")).items():
            used = fields.mapping(used)
            self.note_model(model, fields.count(used.get("contextWindow")))
            self._priced_by_guess |= not is_claude(model) or used.get("costBasis", "list") != "list"
        self._priced_by_guess |= record.get("hasUnknownModelCost") is True
        run = fields.as_text([record.get("sessionId") or record.get("session_id"), record.get("startTime")])
        totals = self._totals.setdefault(run, [0.0])
        if "model_usage_since_last_result" in record:  # the total itself includes the runs that this one resumes
            by_model = fields.mapping(record["model_usage_since_last_result"]).values()
            totals[-1] += sum(_dollars(fields.mapping(used).get("costUSD")) for used in by_model)
        elif total := _dollars(record.get("totalCostUSD") or record.get("total_cost_usd")):
            if total < totals[-1]:
                totals.append(total)
            totals[-1] = total

    def finish(self, uuids: Container[str]) -> None:
        session = self._session
        turns = [turn for thread in session.threads for turn in thread.turns]
        windows = {model: self._window_of(model) for model in {turn.model for turn in turns} if model}
        for turn in turns:
            turn.provider = self._provider
            turn.limit = turn.limit or windows.get(turn.model or "")
        # The agent puts a price of Claude's on any model that it does not know.
        if not (self.is_fork or self._priced_by_guess) and all(map(is_claude, windows)):
            session.own_cost_usd = sum(map(sum, self._totals.values())) or None
        # Old versions also file the summaries of other sessions here.
        summaries = [text for leaf, text in self._summaries.items() if leaf in uuids]
        titles = [self._titles.get("custom-title"), self._titles.get("ai-title"), *reversed(summaries)]
        session.title = Prose(next(filter(None, titles), ""))

    def _window_of(self, model: str) -> int | None:
        """A response may add a date to the name that was asked for."""
        return self.windows.get(model) or self.windows.get(model.rpartition("-20")[0] or model)


def _dollars(value: object) -> float:
    return float(value) if isinstance(value, int | float) and 0 < value < fields.MAX_COUNT else 0.0
