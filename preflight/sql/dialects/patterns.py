"""Translates a regular expression from DuckDB's RE2 for another engine, keeping what it matches.

The engines differ on `.`, `$`, `\\b` and the classes such as `\\w`, so each is spelled out.
"""

import re
from typing import NamedTuple

_CLASSES = {"d": "0-9", "w": "0-9A-Za-z_", "s": r"\t\n\f\r "}
_POSIX = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": r"\t ", "digit": "0-9", "lower": "a-z", "upper": "A-Z",
    "space": r"\t-\r ", "word": "0-9A-Za-z_", "xdigit": "0-9A-Fa-f", "punct": r"!-/:-@\[-`{-~", "graph": "!-~",
    "print": " -~", "ascii": r"\u0001-\u007f", "cntrl": r"\u0001-\u001f\u007f",
}  # fmt: skip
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
        leading = re.match(r"\(\?([is]+)\)", pattern)
        flags = leading[1] if leading else ""
        tokens = _TOKEN.findall(pattern[leading.end() if leading else 0 :])
        body = "".join(_token(token, self, dot_takes_newline="s" in flags) for token in tokens)
        return ("(?i)" if "i" in flags else "") + (rf"\A(?:{body}){self.end}" if whole else body)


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
