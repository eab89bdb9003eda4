"""What dbt code may read beyond its compiled SQL: in a branch not taken, a query run while compiling, or a macro.

The Jinja is never run. Its text is searched for names, so a column is only suspected, and is reported as unknown.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from preflight.evolution.impact.relation import NONE, Catalog, Origins, joined, mentioned_in

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TAG = re.compile(
    rf"""\{{\#.*?\#\}}
    | \{{%[-+]?\s*(?P<word>\w+)(?P<statement>(?:{_STRING}|.)*?)[-+]?%\}}
    | \{{\{{[-+]?(?P<output>(?:{_STRING}|.)*?)-?\}}\}}""",
    re.DOTALL | re.VERBOSE,
)
_NODE = r"""(?:ref|source|function)\((?:\s*["'][^"']*["']\s*,)?\s*["']([^"']*)["']\s*(?:,\s*v\w*\s*=[^(),]*)?\)"""
_STAR = r"(?i)(?:\bselect\s+(?:distinct\s+)?|[.,]\s*)\*"
# A condition that can come out another way in the next run, or on another target.
_VARIES = r"\b(?:is_incremental|should_full_refresh|execute|this|target|flags|env_var|load_relation|get_relation)\b"
# A value that is not in the code, and so may be any column's name. A variable that defaults to a number is none.
_UNWRITTEN = r"\b(?:(?:env_)?var\((?![^()]*,\s*-?[0-9])|get_\w*columns_in_\w+|run_query|load_result|graph\b|model\.)"
_RUNS_SQL = r"\b(?:run_query|statement|adapter\.execute)\("


class Unseen(NamedTuple):
    """Code that the compiled SQL need not show. `is_open` if it may read columns without naming them."""

    text: str = ""
    is_open: bool = False

    def suspects(self, catalog: Catalog, tables: list[str]) -> Origins:
        """The dataset's columns that it may read, in these tables or in those that it names itself."""
        relations = [catalog.find("", "", name) for name in {*tables, *catalog.read_in(self.text)}]
        if self.is_open:
            return joined(relation.values for relation in relations)
        names = mentioned_in(self.text, {name for relation in relations for name, _ in relation.columns})
        return joined(relation.find(name) or NONE for relation in relations for name in names)


class Templates:
    """`macros` has the code of each macro by its name, without those of dbt and preflight."""

    def __init__(self, macros: Mapping[str, str]) -> None:
        self.macros = macros
        self._reached: dict[str, frozenset[str]] = {}

    def unseen(self, code: str, compiled: str | None = None) -> Unseen:
        """With no `compiled` SQL, all of the code is unseen."""
        shown = " ".join((compiled or "").split())
        parts = [self._scan(code, shown, is_hidden=compiled is None, is_whole=compiled is None)]
        parts += [self._scan(self.macros[name], shown, compiled is None, True) for name in sorted(self.called_by(code))]
        return Unseen("\n".join(part.text for part in parts), any(part.is_open for part in parts))

    def called_by(self, code: str) -> frozenset[str]:
        """The macros that the code calls, directly or not."""
        if code not in self._reached:
            found: set[str] = set()
            waiting = [code]
            while waiting:
                tags = " ".join(expression for _, _, expression in _pieces(waiting.pop()))
                names = re.findall(r"""(\w+)\s*\(|dispatch\(\s*(?:\w+\s*=\s*)?["'](\w+)""", tags)
                new = {name for pair in names for name in pair if name in self.macros} - found
                found |= new
                waiting += (self.macros[name] for name in new)
            self._reached[code] = frozenset(found)
        return self._reached[code]

    def _scan(self, code: str, shown: str, is_hidden: bool, is_whole: bool) -> Unseen:
        texts, is_open = [], False
        blocks: list[bool] = []  # for each open block, whether a run may use it though this compile did not
        unwritten, varying = [_UNWRITTEN], [_VARIES]
        runs_sql = bool(re.search(_RUNS_SQL, code))
        for sql, word, expression in _pieces(code):
            is_doubtful = is_hidden or any(blocks)
            if is_whole or blocks:
                texts.append(sql)
                is_shown = "select" in sql.lower() and " ".join(sql.split()) in shown
                is_open |= bool(re.search(_STAR, sql) or sql.strip() == "*") and is_doubtful and not is_shown
            strings = re.findall(_STRING, re.sub(_NODE, "", expression))
            texts += [*strings, *(f"from {name}" for name in re.findall(_NODE, expression))]
            is_open |= (is_doubtful or runs_sql) and any(re.search(_STAR, string) for string in strings)
            reached = "\n".join([expression, *(self.macros[name] for name in self.called_by(f"{{{{{expression}}}}}"))])
            is_unwritten = bool(re.search(_UNWRITTEN, reached) or re.search("|".join(unwritten), expression))
            varies = bool(re.search("|".join(varying), expression))
            if not word:
                is_value = sql.count("'") % 2 == 1
                is_open |= (is_doubtful or (varies and " if " in expression)) and is_unwritten and not is_value
                is_open |= is_doubtful and bool(re.search(_STAR, reached))
            elif word in ("set", "for"):
                names = [rf"\b{name}\b" for name in re.findall(r"\w+", re.split(r"=|\bin\b", expression)[0])]
                unwritten += names if is_unwritten else []
                varying += names if varies else []
            if word in ("if", "for", "call") or (word == "set" and "=" not in expression):
                blocks.append(varies if word in ("if", "for") else runs_sql)
            elif word == "elif" and blocks:
                blocks[-1] |= varies
            elif word in ("endif", "endfor", "endcall", "endset") and blocks:
                blocks.pop()
        return Unseen(" ".join(texts), is_open)


def as_sql(code: str, this: str, tables: Mapping[str, str]) -> str | None:
    """The code as SQL, if its only Jinja names tables. `tables` has the table of each node's name."""

    def table(tag: re.Match[str]) -> str:
        output = (tag["output"] or "").strip()
        node = re.fullmatch(_NODE, output)
        return this if output == "this" else f'"{tables[node[1]]}"' if node and node[1] in tables else tag[0]

    sql = _TAG.sub(table, code)
    return None if _TAG.search(sql) else sql


def _pieces(code: str) -> Iterator[tuple[str, str, str]]:
    """The text before each tag, the tag's keyword if it is a statement, and its expression."""
    end = 0
    for tag in _TAG.finditer(code):
        expression = tag["statement"] or tag["output"] or ""
        is_config = re.match(r"\s*config\(", expression)  # the manifest has its result
        yield code[end : tag.start()], tag["word"] or "", "" if is_config else expression
        end = tag.end()
    yield code[end:], "", ""
