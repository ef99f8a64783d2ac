"""How error messages read, and the cause that each gives."""

from ctxprof.actions.wording import Lazy
from ctxprof.model.session import Cause

HEAD, SHORT = 400, 2_000  # characters
OPENS_WITH_ERROR = Lazy(
    r"\W{0,3}(?:tool_use_error|error>|(?!no |standard |mean )(?:\w+ )?error(?::|\]| -?\d|\W*$)"
    r"|error (?:while|during|in tool)|error (?!handling)\w+ing\b|[\w.]{0,40}(?:error|exception)[:(]"
    r"|an? (?:\w+ )?error (?:has )?occurred"
    r"|traceback \(most recent|fatal:|errno \d|e(?:acces|noent|perm|nospc|exist|conn\w+):"
    r"|http(?:/[\d.]+)? [45]\d\d\b"
    r"|[45]\d\d:? (?:bad |unauth|forb|not |(?:\w+ ){0,2}too |internal|service|gateway|client|server|conflict\b|gone\b"
    r"|unprocessable|unsupported|method not|\w+ (?:required|timeout|failed)\b))"
)
# Any text may open so; only a short one is taken for an error.
_COMPLAINS = Lazy(
    r"\W{0,3}(?:(?:\w+ ){0,3}failed(?::| with | to |\W*$)|unable to |could not |cannot |invalid \w|rate limit"
    r"|(?:request )?timed out|(?:permission|access) denied|no such (?:tool|file)|unknown (?:tool|function)"
    r"|unsupported call|(?:tool|function) \S{1,80} (?:is not|not found|does not exist)"
    r"|(?:there is )?no (?:tool|function) (?:called|named)"
    r"|this (?:tool|endpoint|function|method) (?:can|does|is|has|only).{0,200} instead\W*$)"
)
CAUSES: dict[Cause, Lazy] = {  # the first that fits
    "declined": Lazy(
        r"user (?:doesn't want|chose|rejected|denied|declined|cancell?ed)|requires approval|haven't granted"
        r"|(?:rejected|aborted|interrupted|cancell?ed) by(?: the)? user|permission (?:prompt|for this|to use)"
        r"|sibling tool call|cancell?ed: |operation (?:was )?(?:cancell?ed|aborted)|command aborted|skipped due to"
        r"|request interrupted"
    ),
    "unknown_tool": Lazy(
        r"(?:unknown|invalid|unrecognized|unsupported) (?:tool|function)(?! (?:call )?(?:arg|param|input))"
        r"|no such tool|available tools|no (?:tool|function) (?:called|named)|unsupported call|is not a valid tool"
        r"|\b(?:tool|function) (?:\S{1,80}(?<!:) )?(?:was |is )?"
        r"(?:not (?:found|defined|registered|available\W*$)|does not exist)"
    ),
    "unavailable": Lazy(
        r"(?:http|status|code|error)\W{0,3}(?:40[13]|429|5\d\d)\b|time[d ]{0,2}out|rate.?limit|too many requests"
        r"|service unavailable|temporar|overloaded|connection (?:re|err|fail|clos|abort)|network|server error"
        r"|bad gateway|unauthori[sz]ed|forbidden"
    ),
    "missing": Lazy(r"not found|not exist|no such |\b404\b|enoent|not find"),
}


def is_error_message(text: str) -> bool:
    head = text[:HEAD].lower()
    return bool(OPENS_WITH_ERROR.re.match(head) or (len(text) < HEAD and _COMPLAINS.re.match(head)))
