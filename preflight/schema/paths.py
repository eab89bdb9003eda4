"""The way to a value inside a record, written `geometry.coordinates[0]` or `a."b.c"`."""

import re

Step = str | int | None  # a key, an index, or every item of an array
Path = tuple[Step, ...]

_BARE = r'[^."\[\]\s$](?:[^."\[\]]*[^."\[\]\s])?'
_KEY = rf'{_BARE}|"(?:[^"]|"")*"'
_INDEX = r"\[[0-9]{1,6}\]"
_MOST_STEPS = 20


def parse_path(text: str) -> Path:
    """It starts with a key. Raises ValueError with the remedy."""
    if re.search(r"\[\*?\]", re.sub(r'"[^"]*"', "", text)):
        raise ValueError(f"{text} names many values. Give one index, such as [0], or describe the array with `items`.")
    if not re.fullmatch(rf"(?:{_KEY})(?:\.(?:{_KEY})|{_INDEX})*", text):
        raise ValueError(f'{text} is not a path. Write it like order.lines[0].sku, and quote an odd key: a."b.c".')
    steps = re.findall(f"{_INDEX}|{_KEY}", text)
    if len(steps) > _MOST_STEPS:
        raise ValueError(f"has {len(steps)} steps, and the limit is {_MOST_STEPS}. Store the value whole.")
    return tuple(int(s[1:-1]) if s[0] == "[" else s[1:-1].replace('""', '"') if s[0] == '"' else s for s in steps)


def show_path(path: Path) -> str:
    return "".join(map(show_step, path)).removeprefix(".")


def show_step(step: Step) -> str:
    if not isinstance(step, str):
        return "[]" if step is None else f"[{step}]"
    return f".{step}" if re.fullmatch(_BARE, step) else '."{}"'.format(step.replace('"', '""'))
