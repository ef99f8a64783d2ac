"""A request that the API refused as too long. It is no turn, but it was the largest window."""

import re

from ctxprof.model.session import Gap, Place, Thread
from ctxprof.readers.content import fields

# Compiled at their first use, since few sessions have an error.
_TOO_LONG = (
    r"(?i)(?:prompt|input|request|context|message)s?[ _](?:is |was )?too[ _](?:long|large|big)"
    r"|context[ _]?(?:length|window|limit|size)|input token count|maximum prompt length|too many input tokens"
    r"|context_?overflow|prompt token count|max_prompt_tokens_exceeded"
)
_STATED_SIZE = (
    r"(?:too long: |resulted in |you requested (?:about )?|token count (?:\(|of )|contains |context limit: )"
    r"(\d[\d,]{0,12})"
)
_LONGEST_ERROR = 4_000


def gaps(error: object, at: Place, thread: Thread | None = None) -> list[Gap]:
    """A gap if the error, in words or as an object, is such a refusal."""
    text = fields.as_text(error)[:_LONGEST_ERROR] if error else ""
    if not re.search(_TOO_LONG, text):
        return []
    size = re.search(_STATED_SIZE, text)
    return [Gap("refused", at, tokens=fields.count(size[1].replace(",", "")) if size else 0, thread=thread)]
