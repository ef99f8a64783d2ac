"""A log of API requests with their responses, as a proxy, a browser or a client library writes it."""

from ctxprof.model.session import Place, Session
from ctxprof.readers.content import anthropic, fields, messages
from ctxprof.readers.exchanges import Exchange, Log
from ctxprof.readers.exchanges.pool import Pool
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.request_log import containers, streams
from ctxprof.readers.formats.request_log.containers import Pair

_UNFINISHED = ("queued", "in_progress")
_MODEL_PATHS = ("/messages", "/completions", "/responses")


def matches(head: list[Json]) -> bool:
    if any(map(messages.is_message, head)):
        return False
    pairs = (containers.pair_of(entry) for record in head for entry, _ in containers.entries(record, Place("")))
    return any(pair and (pair.url or _is_call(_body(pair.request), _body(pair.response))) for pair in pairs) or _grows(
        head
    )


def _is_call(request: Json, response: Json) -> bool:
    return bool(messages.request_messages(request)) or messages.is_response(response)


def _grows(head: list[Json]) -> bool:
    """Whether the records are the requests of one run, without responses, as opposed to one finished run each."""
    bodies = [sent for record in head if (sent := fields.mappings(messages.request_messages(record)))]
    if len(bodies) < 2 or any(messages.is_output(sent[-1]) for sent in bodies):
        return False
    pool = Pool()
    trails = [[key for message in sent for key in pool.message(message).trail] for sent in bodies]
    return any(
        trail and len(later) > len(trail) and later[: len(trail)] == trail
        for index, trail in enumerate(trails)
        for later in trails[index + 1 :]
    )


def read(source: Source) -> Session:
    log = Log(source.name)
    source.feed(lambda record, at: add_record(log, record, at))
    return log.finish()


def add_record(log: Log, record: Json, at: Place) -> None:
    for entry, place in containers.entries(record, at):
        if exchange := exchange_of(containers.pair_of(entry) or Pair(entry, None), place):
            log.add(exchange)
        else:
            log.session.skipped["failed or other request"] += 1


def exchange_of(pair: Pair, at: Place) -> Exchange | None:
    """None for what is no turn: other traffic, token counts, and calls that failed with no usage."""
    request, response = _body(pair.request), _body(pair.response)
    events = streams.events_of(pair.events or (None if response else pair.response))
    if events and not response.get("usage"):
        response = streams.assemble(events) or response
    if not _is_call(request, response) or (response and not messages.is_response(response)):
        return None
    if not response and pair.url and not pair.url.partition("?")[0].endswith(_MODEL_PATHS):
        return None
    exchange = Exchange.of_bodies(request, response, at)
    turn = exchange.turn
    if not turn.billed and (pair.failed or response.get("error") or response.get("status") in _UNFINISHED):
        return None
    if opening := streams.opening_usage(events):
        turn.output_final = turn.stop_reason is not None
        if turn.passes and not turn.usage:
            turn.usage = anthropic.usage(opening)
    turn.started = pair.started or fields.seconds(response.get("created_at") or response.get("created"))
    turn.ended = pair.ended or fields.seconds(response.get("completed_at"))
    turn.limit = pair.limit
    return exchange


def _body(logged: object) -> Json:
    return fields.mapping(fields.decoded(logged))
