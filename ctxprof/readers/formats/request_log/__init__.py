"""A log of API requests with their responses, as a proxy, a browser or a client library writes it."""

from ctxprof.model.session import Gap, Place, Session
from ctxprof.readers.content import fields, messages, usage
from ctxprof.readers.exchanges import ApiExchange, Log
from ctxprof.readers.exchanges.pool import Pool
from ctxprof.readers.files.source import Json, Source
from ctxprof.readers.formats.request_log import containers, endpoints, streams
from ctxprof.readers.formats.request_log.containers import Pair

_UNFINISHED = ("queued", "in_progress")
_ASKS_A_MODEL = ("model", "messages", "input", "contents", "prompt", "inputText")
_SIGNS_OF_A_CALL = ("usage", "usageMetadata", "usage_metadata", "prompt_eval_count")
_BARE_COUNTS = ("prompt_tokens", "input_tokens")


def matches(head: list[Json]) -> bool:
    if any(map(messages.is_message, head)):
        return False
    pairs = (containers.pair_of(entry) for record in head for entry, _ in containers.entries(record, Place("")))
    has_a_call = any(pair and (pair.url or _is_call(_body(pair.request), _body(pair.response))) for pair in pairs)
    return has_a_call or _grows(head)


def _is_call(request: Json, response: Json) -> bool:
    return bool(messages.request_messages(request)) or messages.is_response(response)


def _grows(head: list[Json]) -> bool:
    """Whether the records are the requests of one run, without responses, as opposed to one finished run each."""
    if len(head) < 2:
        return False
    pool = Pool()
    bodies = [sent for record in head if (sent := pool.history(record))]
    if any(messages.is_output(sent[-1].body) for sent in bodies):
        return False
    trails = [[key for message in sent for key in message.trail] for sent in bodies]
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
        if exchange := take(log, containers.pair_of(entry) or Pair(entry, None), place):
            log.add(exchange)


def take(log: Log, pair: Pair, at: Place) -> ApiExchange | None:
    """The pair's exchange, for the caller to add. What is no turn is noted in the log."""
    request, response, events = _decoded(pair)
    is_call = _is_model_call(pair, request, response)
    unlogged = not (response or pair.response or pair.events)
    readable = messages.is_response(response) or (unlogged and bool(messages.request_messages(request)))
    exchange = _exchange(pair, request, response, events, at) if is_call and readable else None
    error = response.get("error") or next((event["error"] for event in events if event.get("error")), None)
    unfinished = response.get("status") in _UNFINISHED
    if exchange and (exchange.turn.billed or not (pair.failed or error or unfinished)):
        return exchange
    log.session.skipped["failed or other request"] += 1
    if is_call and (pair.failed or error):
        log.fail(request, fields.as_text(error or pair.response) + pair.error, at)
    elif is_call and not unfinished:
        log.session.gaps.append(Gap("calls", at))
    return None


def _unwrapped(request: Json, response: Json) -> tuple[Json, Json]:
    """Google's Code Assist API wraps Gemini's bodies."""
    if "contents" not in (inner := fields.mapping(request.get("request"))):
        return request, response
    return inner | {"model": request.get("model")}, fields.mapping(response.get("response")) or response


def _decoded(pair: Pair) -> tuple[Json, Json, list[Json]]:
    """The two bodies, and the events of a stream, from which the response is put together."""
    request, response = _unwrapped(_body(pair.request), _body(pair.response))
    events = streams.events_of(pair.events or (None if messages.is_response(response) else pair.response))
    if events and not response.get("usage"):
        response = streams.assemble(events) or response
    return request, response, events


def _is_model_call(pair: Pair, request: Json, response: Json) -> bool:
    """Whether it asks a model to write something, in an API that can be read here or not."""
    if endpoints.has_no_window(pair.url) or endpoints.has_no_window(fields.text(request.get("model"))):
        return False
    if messages.is_response(response) and (not pair.url or request or response.get("id")):
        return True
    if "input_tokens" in response or "totalTokens" in response:  # the answer to a request to count
        return False
    if any(key in response for key in _SIGNS_OF_A_CALL) and (request or not pair.url):
        return True
    if pair.url:
        return any(key in request for key in _ASKS_A_MODEL) and endpoints.is_model_call(pair.url)
    has_outcome = bool(pair.response) or any(key in request for key in (*_SIGNS_OF_A_CALL, *_BARE_COUNTS))
    return bool(messages.request_messages(request)) or ("model" in request and has_outcome)


def _exchange(pair: Pair, request: Json, response: Json, events: list[Json], at: Place) -> ApiExchange:
    exchange = ApiExchange.of_bodies(request, response, at)
    turn = exchange.turn
    if opening := streams.opening_usage(events):
        turn.output_final = turn.stop_reason is not None
        if turn.passes and not turn.usage:
            turn.usage = usage.read(opening, "nothing")
    turn.started = pair.started or fields.seconds(response.get("created_at") or response.get("created"))
    turn.ended = pair.ended or fields.seconds(response.get("completed_at"))
    turn.limit = pair.limit
    turn.model = turn.model or endpoints.model(pair.url)
    turn.provider = endpoints.host(pair.url) or pair.provider or turn.provider
    return exchange


def _body(logged: object) -> Json:
    return fields.mapping(fields.decoded(logged))
