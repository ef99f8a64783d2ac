"""Who hears a model call: the `record` and `replay` blocks that are open around it."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from ctxprof.privacy import MASK
from ctxprof.tracing.http.calls import ModelCall, recognise
from ctxprof.tracing.recording.bodies import HttpOutcome

Report = Callable[[HttpOutcome], None]

_CREDENTIAL_NAME = re.compile(r"(?i)key|auth|token|secret")
_SHORTEST_CREDENTIAL = 8


class Listener:
    def answer(self, call: ModelCall) -> HttpOutcome | None:
        """The outcome to give in place of sending the call. It may raise, to keep the call from going out."""
        return None

    def begin(self, call: ModelCall) -> Report | None:
        """What to tell how the call ends."""
        return None


whole_process: list[Listener] = []
_open: list[tuple[Listener, ...]] = []  # each block, after those that it is inside
_around: ContextVar[tuple[Listener, ...]] = ContextVar("around", default=())
_sending: ContextVar[bool] = ContextVar("sending", default=False)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    before = _around.get()
    chain = (*before, listener)
    _around.set(chain)
    _open.append(chain)
    try:
        yield
    finally:
        _open.remove(chain)
        _around.set(before)  # not by token: a fixture may be torn down in another context


class Flight(NamedTuple):
    """A model call on its way."""

    call: ModelCall
    answer: HttpOutcome | None
    reports: list[Report]
    credentials: list[str]

    @property
    def answer_headers(self) -> dict[str, str]:
        """An SDK that retries a replayed error need not wait."""
        streams = self.call.stream == "events" and self.answer and self.answer.status == 200
        return {"content-type": "text/event-stream" if streams else "application/json", "retry-after-ms": "1"}

    def report(self, outcome: HttpOutcome) -> None:
        if (outcome.status or 0) >= 300:  # an error may quote the key that it turns down
            for credential in self.credentials:
                outcome = outcome._replace(body=outcome.body.replace(credential.encode(), MASK.encode()))
        for report in self.reports:
            report(outcome)

    @contextmanager
    def sending(self) -> Iterator[None]:
        """One client may send through another, which must not hear the call again."""
        token = _sending.set(True)
        try:
            yield
        except BaseException as error:
            self.report(HttpOutcome(error=type(error).__name__))
            raise
        finally:
            _sending.reset(token)


def intercept(method: str, url: object, headers: Mapping[str, str], read_body: Callable[[], object]) -> Flight | None:
    """None for a request that is to go on untouched."""
    if not (_open or whole_process) or _sending.get() or not (call := recognise(method, str(url), read_body)):
        return None
    blocks, certain = _blocks()
    heard = [(one, call) for one in whole_process] + [(one, call if certain else _unclaimed(call)) for one in blocks]
    answer = next(filter(None, (listener.answer(its) for listener, its in reversed(heard))), None)
    reports = [report for listener, its in heard if (report := listener.begin(its))]
    return Flight(call, answer, reports, _credentials(str(url), headers))


def _blocks() -> tuple[list[Listener], bool]:
    """A new thread does not inherit its starter's blocks. It gets all that are open, which may be several runs'."""
    chains = list(_open)
    still_open = [chain[-1] for chain in chains]
    if own := [one for one in _around.get() if one in still_open]:
        return own, True
    return still_open, not chains or set(still_open) <= set(chains[-1])


def _unclaimed(call: ModelCall) -> ModelCall:
    return ModelCall(None, call.host, {}, obstacle="several blocks are open, and its thread is in none of them")


def _credentials(url: str, headers: Mapping[str, str]) -> list[str]:
    pairs = [*headers.items(), *parse_qsl(urlsplit(url).query)]
    values = [str(value).rpartition(" ")[2] for name, value in pairs if _CREDENTIAL_NAME.search(name)]
    return [value for value in values if len(value) >= _SHORTEST_CREDENTIAL]
