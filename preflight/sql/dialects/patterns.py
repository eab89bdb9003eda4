"""Translates a regular expression from DuckDB's RE2 for another engine, keeping what it matches.

The engines differ on `.`, `$`, `\\b` and the classes such as `\\w`, so each is spelled out.
"""

import re
from itertools import count
from typing import NamedTuple

_CLASSES = {"d": "0-9", "w": "0-9A-Za-z_", "s": r"\t\n\f\r "}
_POSIX = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": r"\t ", "digit": "0-9", "lower": "a-z", "upper": "A-Z",
    "space": r"\t-\r ", "word": "0-9A-Za-z_", "xdigit": "0-9A-Fa-f", "punct": r"!-/:-@\[-`{-~", "graph": "!-~",
    "print": " -~", "ascii": r"\u0001-\u007f", "cntrl": r"\u0001-\u001f\u007f",
}  # fmt: skip
_CONTROLS = {"t": "\t", "n": "\n", "f": "\f", "r": "\r", "u0001": "\x01", "u001f": "\x1f", "u007f": "\x7f"}
_WORD = f"[{_CLASSES['w']}]"
_ESCAPE = r"\\x\{[0-9A-Fa-f]+\}|\\x[0-9A-Fa-f]{2}|\\[pP](?:\{\^?\w+\}|\w)|\\."
_TOKEN = re.compile(
    rf"\\Q.*?(?:\\E|\Z)|{_ESCAPE}|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\(\?P?<\w+>|\(\?[\w-]*[:)]|\{{[0-9]+(?:,[0-9]*)?\}}|.",
    re.DOTALL,
)
_CLASS_ITEM = re.compile(rf"\[:\^?\w+:\]|{_ESCAPE}|.", re.DOTALL)


class RegexSyntax(NamedTuple):
    end: str  # matches only at the very end of the text
    most_repeats: int | None
    has_unicode_classes: bool

    def translate(self, pattern: str, *, whole: bool) -> str:
        """A pattern to search with; with `whole`, one that only the whole text matches. Raises ValueError."""
        flags, tokens = _parsed(pattern)
        body = "".join(_token(token, self, dot_takes_newline="s" in flags) for token in tokens)
        return ("(?i)" if "i" in flags else "") + (rf"\A(?:{body}){self.end}" if whole else body)


def as_posix(pattern: str) -> tuple[str, bool]:
    """The pattern in POSIX's extended syntax with `\\b`, and whether case is ignored. Raises ValueError."""
    flags, tokens = _parsed(pattern)
    syntax, body, follows_repeat = RegexSyntax(end="$", most_repeats=None, has_unicode_classes=False), "", False
    for token in tokens:
        if token == "?" and follows_repeat:  # a lazy repeat matches the same texts
            follows_repeat = False
            continue
        follows_repeat = token in "*+?" or bool(re.fullmatch(r"\{[0-9].*", token))
        written = token if token in (r"\b", r"\B") else _token(token, syntax, dot_takes_newline="s" in flags)
        body += "^" if written == r"\A" else "(" + written[3:] if written.startswith("(?:") else written
    plain = re.sub(r"\\(u[0-9a-f]{4}|.)", lambda found: _CONTROLS.get(found[1], found[0]), body, flags=re.DOTALL)
    return plain, "i" in flags


def among_all_groups(pattern: str, number: int) -> int:
    """The number that a group has where every pair of brackets is one."""
    openings = [token for token in _TOKEN.findall(pattern) if token.startswith("(")]
    return [position for position, token in enumerate(openings, 1) if token == "("][number - 1]


def with_only_group(pattern: str, number: int) -> str:
    """The pattern in which no other group captures."""
    groups = count(1)
    return "".join("(?:" if t == "(" and next(groups) != number else t for t in _TOKEN.findall(pattern))


def _parsed(pattern: str) -> tuple[str, list[str]]:
    leading = re.match(r"\(\?([is]+)\)", pattern)
    return leading[1] if leading else "", _TOKEN.findall(pattern[leading.end() if leading else 0 :])


def _token(token: str, syntax: RegexSyntax, dot_takes_newline: bool) -> str:
    same = {
        ".": r"(?:[^\n]|\n)" if dot_takes_newline else r"[^\n]",
        "^": r"\A",
        r"\A": r"\A",
        "$": syntax.end,
        r"\z": syntax.end,
        r"\b": f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
        r"\B": f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
        **{brace: "\\" + brace for brace in "{}]"},
        **{f"\\{letter}": f"[{members}]" for letter, members in _CLASSES.items()},
        **{f"\\{letter.upper()}": f"[^{members}]" for letter, members in _CLASSES.items()},
    }
    if token in same:
        return same[token]
    if token.startswith(r"\Q"):
        return "".join(map(_character, token[2:].removesuffix(r"\E")))
    if token.startswith("\\"):
        return _escape(token, syntax)
    if token.startswith("["):
        return _class(token, syntax)
    if token.startswith("(?"):
        if token != "(?:" and not token.endswith(">"):
            raise ValueError(f"the flag {token} is translated only as (?i) or (?s) at the start of a pattern")
        return "(?:"
    counts = map(int, re.findall("[0-9]+", token)) if token.startswith("{") else ()
    if syntax.most_repeats and max(counts, default=0) > syntax.most_repeats:
        raise ValueError(f"{token} repeats more than {syntax.most_repeats} times (max_length has no such limit)")
    return token


def _class(token: str, syntax: RegexSyntax) -> str:
    negated = token.startswith("[^")
    items = _CLASS_ITEM.findall(token[2 if negated else 1 : -1])
    if not negated and any(item in (r"\d", r"\s", r"\w") and item.upper() in items for item in items):
        return r"(?:[^\n]|\n)"
    members, can_start_range = "", False
    for position, item in enumerate(items):
        if item == "-" and can_start_range and position < len(items) - 1:
            members, can_start_range = members + "-", False
        elif named := _POSIX.get(item[2:-2]) if item.startswith("[:") else _CLASSES.get(item[1:]):
            members, can_start_range = members + named, False
        else:
            ends_range = members.endswith("-") and not members.endswith(r"\-")
            members += _escape(item, syntax) if len(item) > 1 else _character(item)
            can_start_range = not ends_range and not item.lower().startswith(r"\p")
    return f"[{'^' if negated else ''}{members}]"


def _escape(token: str, syntax: RegexSyntax) -> str:
    if token[1] == "x":
        return _character(chr(int(token[2:].strip("{}"), 16)))
    if token[1] in "pP" and syntax.has_unicode_classes:
        return f"{token[:2]}{{{token[2:].strip('{}')}}}"
    if token[0] == "\\" and (token[1] in "fnrt" or not token[1].isalnum()):
        return token
    raise ValueError(f"{token} has no equal there")


def _character(character: str) -> str:
    return "\\" + character if character in r"\.^$*+?()[]{}|-&:" else character
