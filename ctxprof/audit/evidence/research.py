"""Runs that answer a question by looking things up, where the answer should come from what was found."""

from collections.abc import Iterator

from ctxprof.actions.arguments import strings
from ctxprof.actions.wording import Lazy
from ctxprof.audit.run import Exchange, Run, worked
from ctxprof.audit.text import FILLER, prose_lines, sentences, unaccented, word_set
from ctxprof.model.session import Block, Call

NOT_FOUND = Lazy(
    r"\b(?:results?|search(?:es)?|sources?|documents?|passages?|information|evidence)\b[^.\n]{0,40}?"
    r"(?: not|n't) (?:\w+ly )?(?:mention|provide|contain|include|specify|state|confirm|say|show|give|yield|return"
    r"|reveal|list)"
    r"|(?:could ?not|couldn't|unable to|not able to|cannot|can't|did not|didn't) (?:\w+ly )?(?:be )?(?:find|found"
    r"|determine|locate|identif|verif|confirm)"
    r"|\b(?:no|insufficient|not enough) (?:\w+ )?(?:information|evidence|mention|record)"
    r"|\bnot (?:\w+ly )?(?:found|mentioned|specified|stated|available|provided) in"
)
GUESSES = Lazy(
    r"(?:my|general|common|prior|own|background|external) (?:\w+ )?knowledge|from memory|\bi recall|best guess"
    r"|\bi(?:'ll| will)? assume"
    r"|(?:reasonable|safe) to (?:assume|infer)|answer is (?:most )?(?:likely|probably)"
    r"|most (?:likely|plausible) (?:answer|candidate)"
)
_ASKS = Lazy(r"(?i)\?|^\W{0,3}(?:wh(?:at|o|ich|en|ere)|how|find|name|look up|tell me|question)\b")
_MARKED_ANSWER = Lazy(
    r"(?is)<answer>(.{1,600}?)</answer>|\\boxed\{(.{1,200}?)\}|\banswer\**(?::| is)[\s*:]{0,6}([^\n]{1,200})"
)
_BOLD = Lazy(r"\*\*([^*\n]{2,80}[^*\n:])\*\*(?!:)")
_NAME = Lazy(r"(?<![\w'’])(?:[A-ZÀ-Þ][\w'’-]{1,30}|\d{4}\b)(?: [A-ZÀ-Þ][\w'’-]{1,30}){0,5}")
_WORD = Lazy(r"[^\W_]{3,}")
_IS_A_SENTENCE = Lazy(r"\b(?:is|are|was|were|do|does|did|has|have|had|not|I)\b|:$")
_TERSE = 6  # words; in an answer this short, every word is the answer
_PREFIX = 5  # letters that must match, so that "Norwegian" is found in "Norwegians"
_MOST_TEXT = 1_000_000
_LONGEST_QUESTION = 1_000
_NOT_A_NAME = FILLER | word_set("true false neither none same different unknown answer based according")


def researched(run: Run) -> Iterator[tuple[Exchange, Block]]:
    """The answers to questions for which the agent searched in free text and did nothing else but read."""
    for exchange, answer in run.answers:
        calls = exchange.calls
        if (
            calls
            and all(call.action.kind in ("search", "fetch", "unknown") and not call.action.command for call in calls)
            and any(_is_free_search(call) and worked(call) for call in calls)
            and run.sources.complete(exchange.last_turn)
            and (_ASKS.re.search(exchange.task) or _MARKED_ANSWER.re.search(exchange.answer_text))
            and not exchange.answer_text.rstrip().endswith("?")
        ):
            yield exchange, answer


def _is_free_search(call: Call) -> bool:
    if call.action.kind == "fetch" or (call.action.kind == "unknown" and "quer" not in "".join(call.arguments)):
        return False
    return any(" " in value for value in strings(call))


def _conclusion(answer: str) -> str:
    """The part of an answer that is the answer: what it marks as such, or else its first sentence."""
    if marked := _MARKED_ANSWER.re.findall(answer):
        tagged = [one for one in marked if one[0]] or marked
        return "".join(tagged[-1]).strip(" *\n")
    first = sentences(next(prose_lines(answer), ""))[0]
    return ", ".join(_BOLD.re.findall(answer)[:2]) or first


def unsourced_name(run: Run, exchange: Exchange) -> str | None:
    """A name or a year in the answer's conclusion, with a word that no source has."""
    said, found = _conclusion(exchange.answer_text), _results(exchange)
    is_terse = len(said.split()) <= _TERSE and not _IS_A_SENTENCE.re.search(said)
    names = [said] if is_terse else _names(said)
    for name in names:
        for written in _words(name):
            start = unaccented(written)[:_PREFIX]
            if start not in found and run.sources.lacks(exchange.last_turn, start, written[:_PREFIX]):
                return name
    return None


def is_the_whole_answer(exchange: Exchange, name: str) -> bool:
    """The conclusion gives no other name or year that the agent learned from the results."""
    if not _NAME.re.fullmatch(name.rstrip(".")) or name.rstrip(".").isalpha():
        return False  # a single word may have its source in another, as "Dutch" has in "Netherlands"
    said, known = _conclusion(exchange.answer_text), exchange.task
    if said.rstrip(".").endswith(name):  # what it searched for on the way only leads up to this
        known += " ".join(value for call in exchange.calls for value in strings(call))
    found, known = _results(exchange), unaccented(known)
    starts = (unaccented(word)[:_PREFIX] for other in _NAME.re.findall(said) for word in _words(other))
    return not any(start in found and start not in known for start in starts)


def unfound_subject(exchange: Exchange) -> str | None:
    """A name of several words in the question, whose longest word is in no result."""
    if len(exchange.task) >= _LONGEST_QUESTION:
        return None
    found = _results(exchange)
    for name in _names(exchange.task):
        if " " in name and unaccented(max(_words(name), key=len, default=""))[:_PREFIX] not in found:
            return name
    return None


def _names(text: str) -> list[str]:
    # The first word of a sentence has a capital whatever it is.
    parts = (sentence.partition(" ")[2] for line in prose_lines(text[:2_000]) for sentence in sentences(line))
    return [name for part in parts for name in _NAME.re.findall(part)][:20]


def _words(name: str) -> list[str]:
    return [word for word in _WORD.re.findall(name) if word.lower() not in _NOT_A_NAME]


def _results(exchange: Exchange) -> str:
    return unaccented("\n".join(call.result.text[:_MOST_TEXT] for call in exchange.calls if call.result))
