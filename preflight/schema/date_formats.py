"""The strftime patterns that a column's `format` may use, and the exact text that each matches."""

import re

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Each matches lower-case text, and has no capturing group.
DIRECTIVES = {
    "%Y": "[0-9]{4}",
    "%y": "[0-9]{2}",
    "%m": "1[0-2]|0?[1-9]",
    "%d": "3[01]|[12][0-9]|0?[1-9]",
    "%b": "|".join(month[:3] for month in MONTHS),
    "%B": "|".join(MONTHS),
    "%a": "|".join(day[:3] for day in _DAYS),
    "%A": "|".join(_DAYS),
    "%H": "2[0-3]|[01]?[0-9]",
    "%I": "1[0-2]|0?[1-9]",
    "%p": "am|pm",
    "%M": "[0-5][0-9]",
    "%S": "[0-5][0-9]",
    "%f": "[0-9]{1,6}",
    "%z": "z|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?",
}
# With no separator beside it, a field must have both its digits: 2026111 could be January or November.
_TWO_DIGITS = {"%m": "1[0-2]|0[1-9]", "%d": "3[01]|[12][0-9]|0[1-9]", "%H": "2[0-3]|[01][0-9]", "%I": "1[0-2]|0[1-9]"}
_NUMERIC = {"%Y", "%y", "%M", "%S", *_TWO_DIGITS}
_SAME_FIELD = {"%y": "%Y", "%b": "%m", "%B": "%m", "%I": "%H", "%A": "%a"}
# Unix times, with the digits that each has after the point when it is whole microseconds.
EPOCHS = {"epoch_s": 6, "epoch_ms": 3, "epoch_us": 0}


def tokens(pattern: str) -> list[str]:
    """Directives and single characters, in order."""
    return re.findall(r"%.|.", pattern, re.DOTALL)


def parse_format(text: str, family: str) -> str:
    """Check a `format` for a column of this family, and spell out its shorthands. Raises ValueError."""
    if text.lower().startswith(("epoch", "unix")) and "%" not in text:
        if text not in EPOCHS or family == "time":
            raise ValueError(f"{text} is not a format of a {family}. A Unix timestamp is one of {', '.join(EPOCHS)}.")
        return text
    shorthands = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S"}
    pattern = re.sub(r"%%|%-?.", lambda found: shorthands.get(found[0], found[0].replace("%-", "%")), text)
    used = [token for token in tokens(pattern) if token.startswith("%") and token != "%%"]
    if unknown := [token for token in used if token not in DIRECTIVES]:
        raise ValueError(f"{unknown[0]} is not supported. Use {' '.join(DIRECTIVES)}.")
    fields = [_SAME_FIELD.get(token, token) for token in used]
    if len(set(fields)) < len(fields):
        raise ValueError(f"{text} gives one field twice. Note that %m is the month and %M the minute.")
    if family == "time" and ("%H" not in fields or {"%Y", "%m", "%d", "%z"} & set(fields)):
        raise ValueError(f'{text} is not a strftime pattern for a time of day. Write it like "%H:%M".')
    if family != "time" and not {"%Y", "%m"} <= set(fields):
        raise ValueError(f'{text} is not a strftime pattern with a year and a month. Write it like "%d/%m/%Y".')
    if ("%I" in used) != ("%p" in used):
        raise ValueError(f"{text} needs %I and %p together. For a 24-hour clock, use %H.")
    return pattern


def regex_of(pattern: str) -> str:
    """What the lower-cased text must match in full. There is one group for each directive, in order."""
    parts = tokens(pattern)
    regex = ""
    for before, token, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        if token in _TWO_DIGITS and (before in _NUMERIC or after in _NUMERIC):
            regex += f"({_TWO_DIGITS[token]})"
        elif token in DIRECTIVES:
            regex += f"({DIRECTIVES[token]})"
        else:
            regex += "\\" + token if token in r"\.^$*+?()[]{}|" else token[-1].lower()
    return regex
