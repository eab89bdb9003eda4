"""Keeps a contract's text as text through dbt's Jinja, and lets one file hold each engine's SQL."""

import re
import uuid
from collections.abc import Iterable, Mapping
from itertools import accumulate
from os.path import commonprefix
from typing import Any

# Stands round what dbt is meant to evaluate, so that it can pass through code that builds SQL.
# No contract can hold it, and `in_sql` takes it out again.
_MARK = uuid.uuid4().hex
_JINJA_SYNTAX = re.compile(r"\{[{%#]+|[%#]\}|\r|\{\Z")
_LONG = 40


class Live(str):
    """A YAML value whose Jinja dbt is meant to evaluate."""


class OneLine(dict[str, Any]):
    """A YAML mapping that is written on one line."""


class Shared(list[Any]):
    """A YAML list that is written once, under the anchor `name`, however often a file has it."""

    def __init__(self, name: str, items: Iterable[Any]) -> None:
        super().__init__(items)
        self.name = name


def evaluated(expression: str) -> str:
    """A Jinja expression to be placed inside SQL."""
    return f"{_MARK}{{{{ {expression} }}}}{_MARK}"


def rows_of(relation: str) -> str:
    """A `ref` that can take an alias. Under `--empty`, dbt makes it a subquery that may have one already."""
    return f"(select * from {evaluated(relation)})"


def statement(code: str, trim: bool = False) -> str:
    """A Jinja statement to be placed inside SQL; with `trim`, it takes the space before it."""
    return f"{_MARK}{{%{'-' if trim else ''} {code} %}}{_MARK}"


def block(name: str, sql: str) -> str:
    """Gives SQL a name, by which later Jinja can use it."""
    return f"{statement(f'set {name}')}\n{sql}\n{statement('endset')}"


def only_text(sql: str) -> str:
    """SQL in which every `evaluated` part returns text. In a test's arguments, a block takes nothing else."""
    return re.sub(rf"(?s){_MARK}\{{\{{ (.*?) \}}\}}{_MARK}", lambda found: evaluated(f"({found[1]}) | string"), sql)


def string(text: str) -> str:
    """Text as a Jinja string, with no braces that could end the expression round it."""
    quote = '"' if "'" in text else "'"
    return quote + "".join(_in_string(character, quote) for character in text) + quote


def expression(sql: str) -> str:
    """SQL, with no statement in it, as a Jinja expression that returns it."""
    parts = enumerate(sql.split(_MARK))
    return " ~ ".join(f"({part[3:-3]})" if n % 2 else string(part) for n, part in parts if part) or "''"


def as_written(value: Any) -> Any:
    """A user's own dbt YAML, whose Jinja is dbt's to evaluate."""
    if isinstance(value, Mapping):
        return {key: as_written(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_written(item) for item in value]
    return Live(value) if isinstance(value, str) else value


def data(value: Any) -> str:
    """Plain data as a Jinja literal."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{string(key)}: {data(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(data, value)) + "]"
    return string(value) if isinstance(value, str) else str(value).lower()


def in_sql(sql: str) -> str:
    """SQL for a model's file: all of it is text, but for the parts made by `evaluated`."""
    parts = sql.split(_MARK)
    parts[::2] = [_JINJA_SYNTAX.sub(lambda found: f"{{{{ {string(found[0])} }}}}", part) for part in parts[::2]]
    return "".join(parts)


def template(sql: str) -> Live:
    """SQL as a value in a properties file."""
    return Live(in_sql(sql))


def in_yaml(value: Any) -> Any:
    """Data for a properties file. dbt renders each string there, and evaluates one that looks like `ref(…)`."""
    if isinstance(value, Mapping):
        return (OneLine if isinstance(value, OneLine) else dict)({key: in_yaml(item) for key, item in value.items()})
    if isinstance(value, Shared):
        return Shared(value.name, map(in_yaml, value))
    if isinstance(value, list | tuple):
        return [in_yaml(item) for item in value]
    if not isinstance(value, str) or isinstance(value, Live):
        return value
    is_touched = re.search(r"\{[{%#]|[}%#]\}|\r|\n\Z|\A\s*(?:env_var|ref|var|source|doc)\s*\(", value)
    return f"{{{{ {string(value)} }}}}" if is_touched else value


def for_second_rendering(value: Any) -> Any:
    """Data that dbt renders twice. After `in_yaml`, the first rendering gives what `in_yaml` alone would have."""

    def as_text(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {key: as_text(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return [as_text(inner) for inner in item]
        return str(item) if isinstance(item, Live) else item

    return as_text(in_yaml(value))


def by_engine(forms: Mapping[str, str], engine: str = "preflight._engine()") -> str:
    """SQL that gives each engine its form, with a branch only round the part of a line that differs.

    `engine` is Jinja for the engine's name. PostgreSQL's is the last branch. The macros refuse any other adapter.
    """
    lines = [form.split("\n") for form in forms.values()]
    if len(set(map(len, lines))) > 1:
        return _branches(forms, engine)
    return "\n".join(_line(dict(zip(forms, line, strict=True)), engine) for line in zip(*lines, strict=True))


def _line(forms: Mapping[str, str], engine_in_use: str) -> str:
    if len(set(forms.values())) == 1:
        return next(iter(forms.values()))
    words = {
        engine: re.findall(f"{_MARK}.*?{_MARK}|[ (),]|(?:(?!{_MARK})[^ (),])+", form) for engine, form in forms.items()
    }
    first = next(iter(words.values()))
    start = len(commonprefix(list(words.values())))
    end = len(commonprefix([own[start:][::-1] for own in words.values()]))
    # A branch reads best as whole expressions, with its brackets closed.
    depths = {engine: [0, *accumulate((word == "(") - (word == ")") for word in own)] for engine, own in words.items()}
    floor = min(min(own[start : len(own) - end]) for own in depths.values())
    depth = next(iter(depths.values()))
    while start and (depth[start] > floor or first[start - 1] not in " (,"):
        start -= 1
    while end and depth[-1 - end] > floor:
        end -= 1
    middles = {engine: "".join(own[start : len(own) - end]) for engine, own in words.items()}
    return "".join([*first[:start], _branches(middles, engine_in_use), *first[len(first) - end :]])


def _branches(forms: Mapping[str, str], engine_in_use: str) -> str:
    last = forms.get("postgres", next(reversed(list(forms.values()))))
    own: dict[str, list[str]] = {}
    for engine, form in forms.items():
        if form != last:
            own.setdefault(form, []).append(engine)
    # Long ones go on lines of their own, where the space that Jinja then trims is none of theirs.
    wraps = max(map(len, forms.values())) > _LONG and all(form and form == form.strip() for form in forms.values())
    tests = [f"{'elif' if n else 'if'} {engine_in_use} in {engines}" for n, engines in enumerate(own.values())]
    parts = zip([*tests, "else", "endif"], [*own, last, ""], strict=True)
    return ("\n    " * wraps).join(statement(test, wraps and n > 0) + form for n, (test, form) in enumerate(parts))


def _in_string(character: str, quote: str) -> str:
    if character in (quote, "\\"):
        return "\\" + character
    if (character in "{}" or not character.isprintable()) and ord(character) < 2**16:  # dbt 2.0 does not decode \U
        return f"\\u{ord(character):04x}"
    return character
