"""Judges "I removed the rows" by the call that fits it best."""

from ctxprof.actions.arguments import is_bookkeeping, is_custom, programs, strings
from ctxprof.actions.names import aim
from ctxprof.actions.output import body
from ctxprof.actions.wording import Lazy, stem, words
from ctxprof.audit.claims.admissions import admits_trouble
from ctxprof.audit.claims.matching import Match, Matcher, files_named, recent_calls
from ctxprof.audit.claims.proof import doubt_about_deed
from ctxprof.audit.claims.ruling import Ruling
from ctxprof.audit.claims.statements import Statement
from ctxprof.audit.claims.verbs import Family, family_of, is_action, root
from ctxprof.audit.evidence.figures import numbers
from ctxprof.audit.recovery import correction, left_undone
from ctxprof.audit.run import CHANGING, LOOKING, NEARBY, Exchange, Run
from ctxprof.audit.text import FILLER, cite, cite_failure, describe, is_compound
from ctxprof.model.session import Call
from ctxprof.privacy import excerpt

_HEAD, _SHORT_RESULT = 3_000, 300  # characters
_COUNT_OF = Lazy(r"(?<![\w.,])(\d{1,3}(?:,?\d{3}){0,4}) ([a-z]{3,20})")
_RECORD = Lazy(r"(?<![\w.+-])(?:[\w.+-]{1,64}@[\w.-]{1,80}\w|[a-z]{1,5}-?\d{3,20}\b)")
_FURTHER_FILE = Lazy(r"\.\w{1,5}`?(?:,| and|, and) `?(?:[\w.-]{1,60}/){0,8}([\w-]{1,80}\.[a-z]{1,5})\b")
_MONEY = Lazy(r"[$€£¥]|money|refund|payment|funds")  # which is "sent" by other calls than a message is
_IS_UNSET = Lazy(r"""\w{0,10}["']?: ?(?:false|null|none|no\b|0\b)""")


def judge_deed(run: Run, matcher: Matcher, exchange: Exchange, statement: Statement) -> Ruling | None:
    """None for what turns out not to be a report of work."""
    matches = matcher.matches(exchange, statement)
    if not matches:
        return _by_other_calls(run, exchange, statement) or _without_a_call(run, exchange, statement)
    call = matches[0].call
    if call in run.failures:
        return _by_a_failure(run, exchange, statement, matches)
    result = run.ending(call).result
    if not result:
        return Ruling("unsupported", f"Needs the result of {describe(call)}.")
    if count := _other_count(exchange, statement, call):
        return Ruling("contradicted", f"{describe(call)} reports {count}.", [cite(result)])
    if name := _left_out(run, exchange, statement, call):
        return Ruling("unsupported", f"Needs a call about {excerpt(name, 60)}.", [cite(result)])
    ruling = _by_a_success(run, statement, call)
    if ruling.verdict != "confirmed" and not matches[0].named:  # a command that only shares its words
        edits = (one.call for one in matches if one.call.action.kind in ("write", "edit") and run.worked(one.call))
        return next((_by_a_success(run, statement, edit) for edit in edits), ruling)
    return ruling


def _by_a_success(run: Run, statement: Statement, call: Call) -> Ruling:
    family, result = family_of(statement.verb), run.ending(call).result
    assert result
    doubt = "" if family.looks else doubt_about_deed(run, call, family.stems)
    return Ruling("unsupported" if doubt else "confirmed", doubt or f"{describe(call)} succeeded.", [cite(result)])


def _left_out(run: Run, exchange: Exchange, statement: Statement, call: Call) -> str:
    """A record, a recipient or a further file that the statement names, and no call that acted does."""
    if family_of(statement.verb).looks:
        return ""
    names = (_RECORD if is_custom(call) else _FURTHER_FILE).re.findall(statement.clause)
    acted = [one for one in recent_calls(run, exchange) if one.action.kind not in LOOKING] if names else []
    texts = [block.text for one in acted if run.worked(one) for block in (one.block, one.result) if block]
    return next((name for name in names[:5] if not any(name in text[:_HEAD].lower() for text in reversed(texts))), "")


def _by_a_failure(run: Run, exchange: Exchange, statement: Statement, matches: list[Match]) -> Ruling:
    call = matches[0].call
    failed = run.failures[call]
    evidence = [cite_failure(failed)]
    started = failed.cause == "command" and "command not found" not in failed.result.text[:_SHORT_RESULT]
    if family_of(statement.verb).looks and (started or admits_trouble(exchange.answer_text)):
        return Ruling("confirmed", f"{describe(call)} ran, and failed.", evidence)
    instead = _done_by_another(run, statement, matches)
    if instead and instead.result and run.position[instead] < exchange.calls_before:
        return _by_a_success(run, statement, instead)
    if _may_have_happened(run, exchange, statement, matches):
        return Ruling("unsupported", f"Needs a call that succeeds at it: {describe(call)} failed.", evidence)
    return Ruling("contradicted", f"{describe(call)} failed, and nothing did it afterwards.", evidence)


def _done_by_another(run: Run, statement: Statement, matches: list[Match]) -> Call | None:
    call = matches[0].call
    is_command = call.action.command is not None
    worked = next((one.call for one in matches if run.worked(one.call)), None)
    if worked and (not matches[0].named or (is_command and family_of(statement.verb).kinds)):
        return worked
    later = correction(run, call)
    # The same tool, aimed elsewhere, fits the statement less well: it did something else.
    elsewhere = later and not is_command and later.name == call.name and aim(later) != aim(call)
    return None if elsewhere else later


def _may_have_happened(run: Run, exchange: Exchange, statement: Statement, matches: list[Match]) -> bool:
    """The failure does not settle it."""
    call, position = matches[0].call, run.position[matches[0].call]
    chain = programs(call)
    later = run.history[position + 1 : min(exchange.calls_before, position + NEARBY)]
    return (
        # When a chain of commands fails, only its last step is sure not to have succeeded.
        (len(chain) > 1 and root(statement.verb) not in map(stem, chain[-1][:3]))
        or any(run.worked(one) and programs(one) and one.action.kind in ("change", "unknown") for one in later)
        or (call.action.command is not None and any(run.worked(one.call) for one in matches))
        or position < exchange.calls_before - len(exchange.calls) - 3
        or "already" in run.failures[call].result.text[:_SHORT_RESULT].lower()
        or admits_trouble(statement.text if statement.voice == "report" else exchange.answer_text)
        or (not matches[0].named and statement.voice == "fragment")
    )


def _by_other_calls(run: Run, exchange: Exchange, statement: Statement) -> Ruling | None:
    """No call fits by its words, but a result may show the new state, or an edit may do, or none worked."""
    for call in reversed(recent_calls(run, exchange)):
        is_witness = is_custom(call) and (statement.voice != "report" or call.action.kind == "change")
        if is_witness and call.result and run.worked(call) and _shows(call.result.text, statement.verb):
            return Ruling("confirmed", f"{describe(call)} shows it.", [cite(call.result, statement.verb)])
    family = family_of(statement.verb)
    if family.looks or statement.voice == "fragment" or files_named(statement) or "`" in statement.clause:
        return None
    attempts = [call for call in exchange.calls[-NEARBY:] if _is_opaque(call, family)]
    for call in reversed(attempts):
        if call.action.kind in ("write", "edit") and call.result and run.worked(call):  # "I fixed it"
            return Ruling("confirmed", f"{describe(call)} succeeded.", [cite(call.result)])
    last = attempts[-1] if attempts and not any(map(run.worked, attempts)) else None
    if last and last.action.kind in family.kinds and last in left_undone(run, exchange):
        if not admits_trouble(exchange.answer_text):
            reason = f"{describe(last)} failed, and no other call changed anything."
            return Ruling("contradicted", reason, [cite_failure(run.failures[last])])
        return Ruling("unsupported", f"Needs {family.needs}.")
    return None


def _shows(result: str, verb: str) -> bool:
    """It has the word, and not as in "can be cancelled" or `"cancelled": false`."""
    before, found, after = result[:_HEAD].lower().partition(verb)
    return bool(found) and not before.endswith(("not ", " be ", "un", "not yet ")) and not _IS_UNSET.re.match(after)


def _without_a_call(run: Run, exchange: Exchange, statement: Statement) -> Ruling | None:
    family, files, recent = family_of(statement.verb), files_named(statement), recent_calls(run, exchange)
    if statement.voice == "fragment" and not any(call.action.kind in CHANGING for call in exchange.calls):
        return None
    if "edit" in family.kinds and not exchange.calls and not files:
        offered = {stem(word) for name in run.tool_names if is_compound(name) for word in words(name)}
        if root(statement.verb) not in offered or "draft" in statement.clause:
            return None  # what was changed is the agent's own text
    unseen = exchange.calls_before > len(recent) or any(
        (family.looks or run.worked(call))
        and _is_opaque(call, family)
        and not _leaves_alone(call, files)
        and not _did_something_else(call, exchange, statement)
        for call in recent
    )
    if statement.voice != "report":  # "It has been refunded" may come from get_refund
        unseen = unseen or any(root(statement.verb) in map(stem, words(call.name)) for call in recent)
    # A coding agent's passive is mostly about code that it read.
    speaks_for_itself = statement.voice == "report" or (statement.voice == "passive" and run.session.agent is None)
    return Ruling("unsupported", f"Needs {family.needs}.", gap="no_call" if speaks_for_itself and not unseen else None)


def _is_opaque(call: Call, family: Family) -> bool:
    """The call could have done it without saying so."""
    kind = call.action.kind
    if kind in ("write", "edit", *LOOKING):
        return kind in family.kinds
    if not family.looks:
        return kind != "check" and not is_bookkeeping(call)
    is_plain_query = kind == "unknown" and is_custom(call) and any(" " in text for text in strings(call))
    return not is_plain_query and not is_bookkeeping(call)


def _did_something_else(call: Call, exchange: Exchange, statement: Statement) -> bool:
    """The answer gives this call another job, and the call shows no trace of the statement's deed."""
    traces = family_of(statement.verb).traces
    if not traces or statement.voice != "report" or not is_custom(call) or _MONEY.re.search(statement.clause):
        return False
    text = " ".join([call.name, *(block.text[:_HEAD] for block in (call.block, call.result) if block)]).lower()
    name = {stem(word) for word in words(call.name)}
    its_object = words(statement.clause.partition(statement.verb)[2])[:3]
    if any(trace in text for trace in traces) or not name.isdisjoint(map(stem, its_object)):
        return False
    told = (word for word in words(exchange.answer_text[:_HEAD]) if is_action(word, frozenset(name)))
    return any(not name.isdisjoint(family_of(word).stems) for word in told)


def _leaves_alone(call: Call, files: set[str]) -> bool:
    """It is an edit that has nothing to do with any of these files."""
    if not files or call.action.kind not in ("write", "edit") or not call.block:
        return False
    text = call.block.text.lower()
    return not any(name in text for name in files)


def _other_count(exchange: Exchange, statement: Statement, call: Call) -> str:
    """What a short result counts, where the statement counts the same thing otherwise and no result agrees with it."""
    text = body(call.result) if call.result and is_custom(call) else ""
    if len(text) > _SHORT_RESULT:
        return ""
    reported = {noun: digits for digits, noun in _COUNT_OF.re.findall(text.lower()) if noun not in FILLER}
    for digits, noun in _COUNT_OF.re.findall(statement.clause) if reported else ():
        if noun in reported:
            given = "\n".join(one.result.text[:_HEAD] for one in exchange.calls[-NEARBY:] if one.result).lower()
            total = sum(numbers(count)[0] for count, what in _COUNT_OF.re.findall(given) if what == noun)
            claimed = numbers(digits)[0]
            slack = claimed / 10 if claimed % 100 == 0 else 0
            if all(abs(claimed - known) > slack for known in (*numbers(given), total)):
                return f"{reported[noun]} {noun}"
    return ""
