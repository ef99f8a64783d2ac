"""What credentials look like. In each pattern the secret is the last group, or the whole match if it has none.

Every repeat that can fail is bounded, so that no pattern rescans a long run.
"""

from typing import NamedTuple


class Shape(NamedTuple):
    clues: str  # the pattern is tried only on text that holds one of these words, in any case
    pattern: str


_NAME_CLUES = "pass secret credential key token"
_STRONG_NAME = (
    r"(?:pass(?:word|wd|phrase)|secret(?:_key_base)?|credentials?|api[_-]?key"
    r"|(?:access|private|secret|account|encryption)[_-]?key|(?:access|auth|api|bot|private|refresh|session)[_-]?token)"
)
_ANY_NAME = rf"(?:{_STRONG_NAME}|token)"
_QUOTE = r"\\?[\"']"  # JSON inside JSON has its quotes escaped
_BREAK = r"(?:[\\`^]\r?\n|\\\\\\n)"  # a command line goes on: in a shell, PowerShell or cmd, or inside JSON
_SPACE = rf"(?:[ \t]|{_BREAK}){{1,40}}"
_SAME_COMMAND = rf"""\b(?>{_BREAK}|"[^"\n]{{0,200}}"|'[^'\n]{{0,200}}'|[^\n|;&]){{0,200}}?(?<=\s)"""
_NAME_END = rf"(?:{_QUOTE})?(?:[\]}}]|\*\*| is(?=:))?"  # of a key, an index or a label
_ASSIGNED = rf"{_NAME_END}(?:: \w{{1,10}})?[ \t]{{0,20}}(?::=|=>|\?=|:\*\*|: [|>]-?\r?\n|[:=])(?:{_SPACE})?"
# In single quotes "$" is literal, so there only what plainly names a variable is let through.
_QUOTED = (
    r"""(?:[rbu$]?(?:\"{3}|")((?![<{]|\$[A-Za-z_{(])(?:[^\n"\\]|\\[^\n]){3,})"""
    r"""|[rbu$]?(?:'{3}|\\?')((?![<{]|\$[{(]|\$[A-Z_]{1,60}\b)[^\n']{3,})"""
    r"""|\\"((?![$<{])[^\n"\\]{3,})|`((?!\$\{)[^\s`]{3,})(?=`))"""
)
_WORD = r"((?![$<{\[(=-])[^\s\"'\\]{3,})"
_ARGUMENT = rf"(?:{_QUOTED}|{_WORD})"
_VARIABLE = rf"(?:{_STRONG_NAME.upper()}|TOKEN|_PASS|_PWD|_KEY)"
# An unquoted value that is no code: not a type, another name for the secret, a call or the start of a sentence.
_LITERAL = (
    r"((?![$<{\[(=*|>!&])(?i:(?![a-z_.]{0,40}(?:pass|secret|key|cred|token)[a-z_.]{0,20}(?![\w!@#-]))"
    r"(?!(?:str|string|bytes|bool|boolean|any|text|none|null|nil|true|false|undefined|required|optional)\b))"
    r"(?![\w.]{1,60}[(\[<])(?![A-Za-z_.]{1,60}(?:[,;)]| [^\s#]))[^\s\"'\\]{4,})"
)
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=[\d\[][mJK]))"  # also after an escape or a colour code

# By how programs' names begin: what stands before the password on their command line.
_PASSWORD_ARGUMENTS = {
    "mysql mariadb 7z": "-p",
    "login mongo": rf"-p{_SPACE}(?!\d[\d.]{{0,15}}:\d)",  # not a container's ports
    "sqlcmd bcp zip unzip mosquitto_": f"-P{_SPACE}",
    "redis-cli": f"-a{_SPACE}",
    "ldap": f"-w{_SPACE}",
    "secret": f"(?:--body|-b){_SPACE}",
    "curl": f"--oauth2-bearer{_SPACE}",
    "http": rf"(?:-a|--auth){_SPACE}[\w.@-]{{1,100}}:",
    "smbclient": rf"-U{_SPACE}[\w.@/-]{{1,100}}%",
    "sqlplus": r"\w{1,100}/",
    "openssl": rf"-pass\w{{0,4}}{_SPACE}pass:",
    "keytool jarsigner": rf"-\w{{3,12}}pass{_SPACE}",
    "htpasswd": r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:\S{1,200} ){1,2}",
    "vault": f"login{_SPACE}",
}

SECRET_FIELD = (
    rf"(?i)(?:{_STRONG_NAME}|authorization|cookie|(?-i:{_VARIABLE}))$"  # the name of a JSON field that holds one
)

# These are credentials whatever the text around them.
CERTAIN = (
    Shape("-----begin", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)"),
    Shape("sk-", rf"{_WORD_START}sk-(?:ant-|proj-|(?=[\w-]{{0,40}}?[A-Za-z0-9]{{16}}))[\w-]{{16,}}"),
    Shape("k_live_ k_test_ whsec_", rf"{_WORD_START}(?:[sr]k_live|[sr]k_test|whsec)_\w{{10,}}"),
    Shape("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", rf"{_WORD_START}(?:gh[pousr]|github_pat)_\w{{20,}}"),
    Shape("glpat- xox xapp-", rf"{_WORD_START}(?:glpat|xox[a-z]|xapp)-[\w-]{{10,}}"),
    Shape("akia asia", rf"{_WORD_START}A[KS]IA[A-Z0-9]{{16}}"),
    Shape("aiza ya29. pypi-ag", rf"{_WORD_START}(?:AIza|ya29\.|pypi-Ag)[\w-]{{25,}}"),
    Shape("hf_ npm_ gsk_ xai- dop_v1_", rf"{_WORD_START}(?:hf_|npm_|gsk_|xai-|dop_v1_)[A-Za-z0-9]{{30,}}"),
    Shape("eyj sg.", rf"{_WORD_START}(?:eyJ[\w-]{{8,400}}|SG\.[\w-]{{16,64}})\.[\w.-]{{8,}}"),
    Shape(
        "://",
        r"(?:hooks\.slack\.com/[a-z]{1,20}/|api\.telegram\.org/bot|chat\.googleapis\.com/v1/spaces/"
        r"|hooks\.zapier\.com/hooks/|/api/webhooks/\d{1,30}/|/webhookb2/)([^\s\"'\\]+)",
    ),
    Shape(  # any other webhook, by a long part with a digit in it
        "hook",
        r"://[\w./-]{0,100}?(?<![a-z])(?i:(?:web)?hooks?)(?:b2)?\b[\w.-]{0,60}/"
        r"((?=[\w@/-]{0,100}?(?=[A-Za-z_-]{0,40}\d)[\w-]{16})[\w@:/-]+)",
    ),
    Shape("@", r"://[^\s/:]{0,100}:(?!\d{1,5}/)([^\s\"']{1,200})(?=@[\w\[])|https?://([\w-]{20,200})(?=@)"),
    Shape(
        "bearer authorization",
        rf"(?i:\bbearer +|\bauthorization(?:{_QUOTE})?[:=] ?(?:{_QUOTE})?(?:[a-z]{{3,10}} +)?)"
        r"((?=[a-z]{0,40}[^a-z\s.,-])[\w.~+/=-]{8,})",
    ),
    Shape(
        "cookie curl",
        rf"(?:(?i:cookies?){_ASSIGNED}|--cookie(?:=|{_SPACE})|\bcurl{_SAME_COMMAND}-b(?:{_SPACE})?)(?:{_QUOTE})?"
        r"""([\w.%-]{1,100}=(?:(?<==)"[^\s"]{1,200}"|[^\n"'])+)""",
    ),
    Shape("cookie", rf"(?i:cookies){_ASSIGNED}\{{((?= ?{_QUOTE})[^}}\n]+)"),
    Shape(f"{_NAME_CLUES} pwd=", rf"(?:{_VARIABLE}\]?|;Pwd|;Password)={_ARGUMENT}"),
    Shape(f"{_NAME_CLUES} pwd", rf"(?:(?i:{_STRONG_NAME})|{_VARIABLE}){_ASSIGNED}{_QUOTED}"),
    Shape(_NAME_CLUES, rf"(?i:{_STRONG_NAME}){_ASSIGNED}{_LITERAL}"),
    # The name and the value as two arguments, or as two fields.
    Shape(_NAME_CLUES, rf"(?i:set|put)\w{{0,20}}\({_QUOTE}\w{{0,60}}{_VARIABLE}{_QUOTE}, ?{_QUOTED}"),
    Shape(_NAME_CLUES, rf"\b(?:ENV|setenv|setx|set -g?x) \w{{0,60}}{_VARIABLE} {_ARGUMENT}"),
    Shape("value", rf"{_VARIABLE}(?:{_QUOTE})?,?\s{{1,40}}(?:{_QUOTE})?value{_ASSIGNED}{_ARGUMENT}"),
    Shape(_NAME_CLUES, rf"(?i:--[a-z-]{{0,20}}{_ANY_NAME}|aws_secret_access_key|_authToken)(?:=|{_SPACE}){_ARGUMENT}"),
    Shape(_NAME_CLUES, rf"<(?i:{_ANY_NAME})>([^<\n]{{3,200}})"),
    Shape("password identified", rf"\b(?:PASSWORD|IDENTIFIED BY) {_QUOTED}|\blogin \S{{1,100}} password {_WORD}"),
    Shape(
        "curl",
        rf"\bcurl{_SAME_COMMAND}(?:-[a-zA-Z]{{0,5}}[uU]|--(?:proxy-)?user=?)(?:{_SPACE})?"
        r"""(?:'[^\s:]{1,100}:([^\n']+)|"[^\s:]{1,100}:([^\n"]+)|[^\s:]{1,100}:["']?([^\s"']+))""",
    ),
    Shape("sshpass", rf"\bsshpass -p ?{_ARGUMENT}"),
    *(
        Shape(programs, rf"\b(?:{programs.replace(' ', '|')})\w{{0,8}}(?=\s){_SAME_COMMAND}{before}{_ARGUMENT}")
        for programs, before in _PASSWORD_ARGUMENTS.items()
    ),
)

# These may also be code or a page cursor: hidden from readers, but kept in a trace that must replay.
LIKELY = (
    Shape("token auth", rf"(?i:token|\bauth){_ASSIGNED}{_QUOTED}"),
    Shape(_NAME_CLUES, rf"(?i:{_STRONG_NAME}){_ASSIGNED}((?![$<{{\[(=])(?![\w.]{{1,60}}[(\[])[^\s\"'\\&,;)]{{4,}})"),
    Shape(
        "token key= sig= signature=",
        rf"(?i:token|[?&](?:key|sig|signature)){_ASSIGNED}"
        r"((?![$<{\[(=])(?!\d{1,9}\b)(?=[a-z_.]{0,20}[A-Z\d]|[\w.-]{20})(?![\w.]{1,60}[(\[])[^\s\"'\\&,;)]{6,})",
    ),
)
