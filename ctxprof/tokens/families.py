"""Which tokenizer a model uses, and the markup that its API puts around the text. docs/counting.md has the sources."""

import re
from typing import Literal, NamedTuple


class Framing(NamedTuple):
    """Tokens of markup, found by comparing real tokenizers' counts with reported prompt sizes."""

    request: int = 3
    message: int = 4
    call: int = 0
    parameter: float = 0
    lone_result: int = 0  # with its message
    names_lone_result: bool = True  # whether it repeats the tool's name, as parallel results do
    parallel_result: int = 0
    parallel_calls: int = 0  # once for all of them
    failed_result: int = 0
    empty_result: int = 0  # the API says in words that there was no output
    definition: int = 0
    tool_preamble: int = 0


class Family(NamedTuple):
    name: str
    vendor: Literal["anthropic", "openai", "google", "unknown"]
    weights: str  # the estimator's table
    vocabulary: str | None  # the real tokenizer, if there is one to be had
    error: float  # of the estimator on one step, at about the 95th percentile
    framing: Framing


CLAUDE_OLDER = Family(
    "Claude before 4.7",
    "anthropic",
    "claude-3",
    "ctok 3.0",
    0.05,
    Framing(
        call=25,
        parameter=12.5,
        lone_result=17,
        names_lone_result=False,
        parallel_result=14,
        parallel_calls=26,
        failed_result=8,
        empty_result=14,
        definition=2,
        tool_preamble=496,
    ),
)
CLAUDE_NEWER = Family(
    "Claude 4.7 and later",
    "anthropic",
    "claude-4.7",
    "ctok 4.8",
    0.04,
    Framing(
        message=3,
        call=19,
        parameter=16.2,
        lone_result=8,
        names_lone_result=False,
        parallel_result=27,
        parallel_calls=2,
        failed_result=6,
        empty_result=14,
        definition=2,
        tool_preamble=286,
    ),
)
OPENAI = Family(
    "OpenAI",
    "openai",
    "o200k",
    "o200k_base",
    0.05,
    Framing(call=10, lone_result=6, parallel_calls=24, tool_preamble=15),
)
_PLAIN_FRAMING = Framing(call=3, lone_result=6, parallel_result=6, tool_preamble=15)  # OpenAI's before GPT-5
_GPT_4O = OPENAI._replace(framing=_PLAIN_FRAMING)
_GPT_4 = Family("GPT-4 and GPT-3.5", "openai", "o200k", "cl100k_base", 0.15, _PLAIN_FRAMING)
# These two borrow OpenAI's weights, and so get a wide margin.
GEMINI = Family(
    "Gemini", "google", "o200k", None, 0.2, Framing(request=0, message=1, call=12, lone_result=9, parallel_result=9)
)
UNKNOWN = Family("an unknown model", "unknown", "o200k", None, 0.3, _PLAIN_FRAMING)

_CLAUDE = re.compile(r"claude|\b(?:opus|sonnet|haiku|fable|mythos)\b")
_CLAUDE_VERSION = re.compile(r"(?:claude|opus|sonnet|haiku|fable|mythos)[-_ ]?(\d)(?:[-._](\d\d?))?(?![\dm])")
_OPENAI = re.compile(r"(?<![a-z])(?:chat)?gpt-?(?:\d|oss|realtime|audio)|\bo[134]\b|\bcodex\b|\bcomputer-use-preview")
_GPT_4_NAME = re.compile(r"gpt-?(?:3|4(?![o.\d]))")
_GPT_4O_NAME = re.compile(r"gpt-?4|\bo[134]\b")
_SONNET_5_PREAMBLE = 354
_PREAMBLES = {(3, 0): 313, (4, 5): 496, (4, 7): 675, (4, 8): 290, (5, 0): 286}  # each holds from its version on


def family_of(model: str | None) -> Family:
    """Names may carry a provider, a region or a date, as in `us.anthropic.claude-sonnet-4-5-20250929-v1:0`."""
    name = (model or "").lower()
    if _CLAUDE.search(name):
        return _claude(name)
    if _OPENAI.search(name):
        if _GPT_4_NAME.search(name):
            return _GPT_4
        return _GPT_4O if _GPT_4O_NAME.search(name) else OPENAI
    return GEMINI if "gemini" in name or "gemma" in name else UNKNOWN


def _claude(name: str) -> Family:
    found = _CLAUDE_VERSION.search(name)
    if not found:  # an alias such as "sonnet" stands for whichever model was the newest that day
        likeliest = CLAUDE_OLDER if "haiku" in name else CLAUDE_NEWER
        return likeliest._replace(name="Claude of unknown version", vocabulary=None, error=UNKNOWN.error)
    version = int(found[1]), int(found[2] or 0)
    if version < (3, 0):
        return UNKNOWN
    family = CLAUDE_OLDER if version < (4, 7) else CLAUDE_NEWER
    preamble = _PREAMBLES[max(since for since in _PREAMBLES if since <= version)]
    if version >= (5, 0) and "sonnet" in name:
        preamble = _SONNET_5_PREAMBLE
    framing = family.framing._replace(tool_preamble=preamble)
    if version == (4, 7):  # it alone spends 5 more tokens on a request, and 24 more on a message of results
        framing = framing._replace(request=8, lone_result=32, parallel_calls=26)
    return family._replace(framing=framing)
