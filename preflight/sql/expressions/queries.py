"""The guard on an ODCS quality query: one SELECT that can read the batch and nothing else.

As with a condition, DuckDB parses it, and what runs is printed from the checked tree.
"""

import json
from typing import Any

from preflight.schema.columns import Schema, name_key
from preflight.sql.expressions.functions import AGGREGATES, CLOCKS, SCALARS
from preflight.sql.expressions.implicit_casts import Tree
from preflight.sql.expressions.sandbox import syntax_tree
from preflight.sql.quoting import quote_text
from preflight.sql.session import ask

BATCH = "_batch"

_STATISTICS = """
    any_value approx_count_distinct approx_quantile arg_max arg_min bool_and bool_or corr countif covar_pop covar_samp
    cume_dist dense_rank entropy first first_value kurtosis lag last last_value lead mad max_by mean median min_by mode
    nth_value ntile percent_rank percentile_cont percentile_disc quantile quantile_cont quantile_disc rank row
    row_number skewness stddev stddev_pop stddev_samp var_pop var_samp variance
"""
_FUNCTIONS = (SCALARS | AGGREGATES | frozenset(_STATISTICS.split())) - {"lpad", "rpad"}  # these can fill the memory
_PLAIN_SOURCES = ("EMPTY", "JOIN", "SUBQUERY", "EXPRESSION_LIST")


def confined(sql: str, schema: Schema, now: str) -> str:
    """The query on a table named BATCH. `now` is SQL for a timestamptz. Raises ValueError with the reason."""
    try:
        statements = syntax_tree(sql)
        if len(statements) != 1:
            raise ValueError("must be one SELECT.")
        node = _Guard(schema, now).checked(statements[0]["node"], frozenset())
        tree = json.dumps({"error": False, "statements": [{"node": node}]})
    except RecursionError:
        raise ValueError("nests too deeply.") from None
    printed: str = ask(f"select json_deserialize_sql({quote_text(tree)})")
    return printed


class _Guard:
    def __init__(self, schema: Schema, now: str) -> None:
        self.dataset, self.now = schema.dataset, now
        self.own_names = {name_key(schema.dataset), name_key(schema.table.name)}
        self.columns = {name.lower() for name in schema.by_name}

    def checked(self, node: Any, visible: frozenset[bytes]) -> Any:
        """`visible` are the names of the WITH queries that can be read from here."""
        if isinstance(node, list):
            return [self.checked(item, visible) for item in node]
        if not isinstance(node, dict):
            return node
        if "cte_map" in node:
            return self._query(node, visible)
        match node.get("class"):
            case "FUNCTION" | "WINDOW" if (name := node["function_name"].lower()) not in _FUNCTIONS:
                if name not in CLOCKS:
                    raise ValueError(f"calls {name}, which a contract's SQL may not use.")
                return self._clock(name, node)
            case "COLUMN_REF":
                return self._column(node)
            case "PARAMETER":
                raise ValueError("has a parameter, which nothing fills.")
        return {key: self.checked(child, visible) for key, child in node.items()}

    def _query(self, node: Tree, visible: frozenset[bytes]) -> Tree:
        if node["type"] not in ("SELECT_NODE", "SET_OPERATION_NODE"):
            raise ValueError("must be a SELECT that is not recursive.")
        named = []
        for entry in node["cte_map"]["map"]:
            named.append(self.checked(entry, visible))
            visible |= {_folded(entry["key"])}
        return {
            key: {"map": named}
            if key == "cte_map"
            else (self._source if key == "from_table" else self.checked)(child, visible)
            for key, child in node.items()
        }

    def _source(self, node: Tree, visible: frozenset[bytes]) -> Tree:
        if node["type"] == "BASE_TABLE":
            *qualifiers, name = node["qualified_name"]["path"]
            if not qualifiers and _folded(name) in visible:
                return node
            if name_key(name) not in self.own_names:
                raise ValueError(f"reads {name}, but it can see only the batch of {self.dataset}.")
            batch: Tree = syntax_tree(f"from {BATCH}")[0]["node"]["from_table"]
            return batch | {"alias": node["alias"] or name, "column_name_alias": node["column_name_alias"]}
        if node["type"] not in _PLAIN_SOURCES:
            what = node["type"].lower().replace("_", " ")
            raise ValueError(f"reads from a {what}, but it can see only the batch of {self.dataset}.")
        return {
            key: (self._source if key in ("left", "right") else self.checked)(child, visible)
            for key, child in node.items()
        }

    def _column(self, node: Tree) -> Tree:
        names = node["column_names"]
        if len(names) == 1 and names[0].lower() in CLOCKS.keys() - self.columns:
            return self._clock(names[0].lower(), node)
        if len(names) > 2 and name_key(names[-2]) in self.own_names:  # schema.table.column
            return node | {"column_names": names[-2:]}
        return node

    def _clock(self, name: str, node: Tree) -> Tree:
        clock: Tree = syntax_tree(f"select cast({self.now} as {CLOCKS[name]})")[0]["node"]["select_list"][0]
        return clock | {"alias": node["alias"]}


def _folded(name: str) -> bytes:
    """DuckDB ignores the case of ASCII letters only."""
    return name.encode().lower()
