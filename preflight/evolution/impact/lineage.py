"""Follows a dataset's columns through one SQL statement.

sqlglot's own lineage needs the columns of every table, and sees only the select list. Here only the dataset's tables
are known, and filters and joins count. In doubt, a column is taken to be read.
"""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from preflight.evolution.impact.relation import NONE, UNKNOWN, Catalog, Origins, Relation, joined

DIALECTS: tuple[str, ...] = ("duckdb", "postgres", "snowflake", "bigquery", "trino", "tsql")

Sources = list[tuple[str, Relation]]


class Usage(NamedTuple):
    named: Origins  # what the statement spells out, or otherwise cannot run without
    result: Relation
    tables: frozenset[str]  # the names of the catalog's tables that it reads


class Scope(NamedTuple):
    ctes: Mapping[str, Relation]
    frames: tuple[Sources, ...] = ()  # innermost first


def trace(sql: str, catalog: Catalog, dialects: Sequence[str] = DIALECTS) -> Usage | None:
    """None if no dialect reads the SQL."""
    logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that it cannot parse
    # pg_stat_statements puts $1 for any constant, even where SQL allows no parameter, as in `date $1`.
    for text, dialect in product(dict.fromkeys([sql, re.sub(r"\$[0-9]+\b", "'1'", sql)]), dialects):
        try:
            statements = [s for s in sqlglot.parse(text, dialect) if s and not isinstance(s, exp.Semicolon)]
            tracer = _Tracer(catalog)
            results = [tracer.statement(statement, Scope({})) for statement in statements]
        except Exception:  # odd SQL makes sqlglot raise more than its own errors, and "unknown" is always safe
            continue
        if results:
            named = frozenset(tracer.named) | joined(result.values for result in results[:-1])
            return Usage(named, results[-1], frozenset(tracer.tables))
    return None


class _Tracer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.named: set[str] = set()
        self.tables: set[str] = set()

    def statement(self, node: exp.Expr, scope: Scope) -> Relation:
        scope = self._with_ctes(node, scope)
        match node:
            case exp.Select():
                return self._select(node, scope)
            case exp.SetOperation():
                return self._set_operation(node, scope)
            case exp.Subquery() | exp.Paren() | exp.Table() | exp.Values():
                return self._select(exp.Select(expressions=[exp.Star()]), scope, node)
            case exp.Create() | exp.Insert() if isinstance(node.expression, exp.Query | exp.Values):
                return self.statement(node.expression, scope)
            case exp.Create() if not node.expression and not node.args.get("clone"):
                return Relation()
            case exp.Copy():
                return Relation() if node.args.get("kind") else self._copied(node.this, scope)
            case exp.Update() | exp.Delete() | exp.Merge():
                return self._select(node, scope, node.this)
            case exp.Pivot() | exp.Summarize():
                return self._opaque(self.statement(node.this, scope))
        raise SqlglotError(f"lineage cannot follow {node.key}")

    def _with_ctes(self, node: exp.Expr, scope: Scope) -> Scope:
        clause = node.args.get("with_")
        if not clause:
            return scope
        for cte in clause.expressions:
            name = cte.alias.lower()
            is_recursive = clause.recursive and isinstance(cte.this, exp.SetOperation)
            relation = self.statement(cte.this.left if is_recursive else cte.this, scope)
            # Each round of a recursion can move a value one column further.
            for _ in range(len(relation.columns) + 1 if is_recursive else 0):
                inner = scope._replace(ctes={**scope.ctes, name: relation.renamed(cte.alias_column_names)})
                before, relation = relation, self.statement(cte.this, inner)
                if relation == before:
                    break
            scope = scope._replace(ctes={**scope.ctes, name: relation.renamed(cte.alias_column_names)})
        return scope

    def _set_operation(self, node: exp.SetOperation, scope: Scope) -> Relation:
        by_name = bool(node.args.get("by_name"))
        result = self.statement(node.left, scope).stacked_on(self.statement(node.right, scope), by_name)
        if not by_name:
            self.named |= result.values  # the two sides stop lining up if one loses a column
        keeps_all = isinstance(node, exp.Union) and not node.args.get("distinct")
        return result if keeps_all else result._replace(rows=result.rows | result.values)

    def _copied(self, node: exp.Expr, scope: Scope) -> Relation:
        if isinstance(node, exp.Schema):
            columns = [exp.column(column.name) for column in node.expressions]
            return self._select(exp.Select(expressions=columns), scope, node.this)
        return self.statement(node, scope)

    def _select(self, node: exp.Expr, outer: Scope, first: exp.Expr | None = None) -> Relation:
        sources: Sources = []
        scope = outer._replace(frames=(sources, *outer.frames))
        rows = NONE
        for part in [first, *(part for key in _SOURCE_KEYS for part in _parts(node.args.get(key)))]:
            rows |= self._add_source(part, scope) if part else NONE
        columns: list[tuple[str, Origins]] = []
        rests = []
        for item in node.expressions:
            if isinstance(item, exp.Star) or (isinstance(item, exp.Column) and item.is_star):
                starred = self._starred(item, scope)
                columns += starred.columns
                rests += [] if starred.rest is None else [starred.rest]
                continue
            origins = self._reads(item, _seeing(columns, scope))
            if item.find(exp.Columns):
                rests.append(origins)
            else:
                columns.append((item.output_name.lower(), origins))
        result = Relation(tuple(columns), joined(rests) if rests else None)
        for key, value in node.args.items():
            for clause in _parts(value) if key not in ("expressions", "with_", "this", "into", *_SOURCE_KEYS) else ():
                origins = self._reads(clause, _seeing(columns, scope)) | self._grouped_by(clause, result)
                rows |= origins if key != "order" or node.args.get("limit") else NONE
        return result._replace(rows=rows | joined(relation.rows for _, relation in sources))

    def _grouped_by(self, clause: exp.Expr, result: Relation) -> Origins:
        """What DISTINCT, GROUP BY ALL and GROUP BY 1 read without naming it."""
        is_distinct = isinstance(clause, exp.Distinct) and not clause.args.get("on")
        if is_distinct or (isinstance(clause, exp.Group) and clause.args.get("all")):
            return result.values
        items = clause.expressions if isinstance(clause, exp.Group | exp.Order) else []
        keys = [item.this if isinstance(item, exp.Ordered) else item for item in items]
        places = [int(key.name) - 1 for key in keys if key.is_int]
        return joined(origins for place, (_, origins) in enumerate(result.columns) if place in places)

    def _add_source(self, node: exp.Expr, scope: Scope) -> Origins:
        """Adds it to the innermost frame, and returns what its join conditions read."""
        sources = scope.frames[0]
        if isinstance(node, exp.From):
            return self._add_source(node.this, scope)
        if isinstance(node, exp.Join):
            known = len(sources)
            rows = self._add_source(node.this, scope)
            shared = [name.name.lower() for name in node.args.get("using") or ()]
            if node.method == "NATURAL":
                shared = _shared_names(sources[:known], sources[known:])
            conditions = [*_parts(node.args.get("on")), *_parts(node.args.get("match_condition"))]
            return rows | joined(self._reads(part, scope) for part in [*conditions, *map(exp.column, shared)])
        if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Table) and not node.alias:
            return self._add_source(node.this, scope)  # joins in brackets
        relation = self._relation(node, scope).renamed(node.alias_column_names)
        alias = node.alias_or_name
        for pivot in node.args.get("pivots") or ():
            relation, alias = self._opaque(relation), pivot.alias or alias
        sources.append((alias.lower(), relation))
        return joined(self._add_source(join, scope) for join in node.args.get("joins") or ())

    def _relation(self, node: exp.Expr, scope: Scope) -> Relation:
        if isinstance(node, exp.Subquery):
            return self.statement(node.this, scope)
        if isinstance(node, exp.Lateral) and isinstance(node.this, exp.Subquery):
            return self.statement(node.this, scope)
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            if not node.db and node.name.lower() in scope.ctes:
                return scope.ctes[node.name.lower()]
            if (found := self.catalog.find(node.catalog, node.db, node.name)) is not UNKNOWN:
                self.tables.add(node.name.lower())
            return found
        # A table function. One that is given a table's name as text, such as query_table, may read all of it.
        texts = (re.findall(r"\w+", literal.name) for literal in node.find_all(exp.Literal) if literal.is_string)
        is_dynamic = isinstance(node.this, exp.Anonymous) and node.this.name.lower() in _DYNAMIC
        hidden = joined(self.catalog.find("", "", word).values for words in texts for word in words if is_dynamic)
        self.named |= hidden
        arguments = (part for part in node.iter_expressions() if not isinstance(part, exp.Join))
        origins = hidden | joined(self._reads(part, scope) for part in arguments)
        return Relation(rest=origins, rows=origins)

    def _opaque(self, relation: Relation) -> Relation:
        self.named |= relation.values
        return relation.blurred()

    def _starred(self, node: exp.Expr, scope: Scope) -> Relation:
        star, table = (node.this, node.table.lower()) if isinstance(node, exp.Column) else (node, "")
        chosen = [relation for alias, relation in scope.frames[0] if table in ("", alias)]
        if table and not chosen:  # the fields of a struct, or a table of an outer query
            return Relation(rest=self._reads(exp.column(table), scope))
        dropped = {column.name.lower() for column in star.args.get("except_") or ()}
        replaced = {item.alias.lower(): self._reads(item, scope) for item in star.args.get("replace") or ()}
        renamed = {item.this.name.lower(): item.alias.lower() for item in star.args.get("rename") or ()}
        self.named |= joined(r.find(name) or NONE for r in chosen for name in (*dropped, *replaced, *renamed))
        columns = [
            column for relation in chosen for column in relation.columns if column[0] not in {*dropped, *replaced}
        ]
        rests = [relation.rest for relation in chosen if relation.rest is not None]
        kept = tuple((renamed.get(name, name), origins) for name, origins in [*columns, *replaced.items()])
        return Relation(kept, joined(rests) if rests else None)

    def _reads(self, expression: exp.Expr, scope: Scope) -> Origins:
        origins: set[str] = set()
        for node in expression.walk(prune=lambda part: isinstance(part, exp.Query | exp.Column | exp.Star)):
            if isinstance(node, exp.Query):
                inner = self.statement(node, scope)
                origins |= inner.rows | (NONE if isinstance(node.parent, exp.Exists) else inner.values)
            elif isinstance(node, exp.Column | exp.Star) and node.is_star:
                origins |= NONE if isinstance(node.parent, exp.Count) else self._starred(node, scope).values
            elif isinstance(node, exp.Column):
                origins |= _resolved([part.name.lower() for part in node.parts], scope)
            elif isinstance(node, exp.Anonymous) and node.name.lower() in self.catalog.functions:
                self.tables.add(node.name.lower())
                result = self.catalog.find("", "", node.name)
                origins |= result.values | result.rows
            elif isinstance(node, exp.PositionalColumn) or (isinstance(node, exp.Columns) and not node.this.is_star):
                origins |= joined(relation.values for _, relation in scope.frames[0])
        self.named |= origins
        return frozenset(origins)


_SOURCE_KEYS = ("from_", "using", "joins", "laterals")
_DYNAMIC = ("query", "query_table", "identifier", "dblink", "crosstab", "postgres_query", "table")


def _parts(value: object) -> Iterator[exp.Expr]:
    return (part for part in (value if isinstance(value, list) else [value]) if isinstance(part, exp.Expr))


def _seeing(aliases: Sequence[tuple[str, Origins]], scope: Scope) -> Scope:
    """The select list's own names can be read too, where no table has them."""
    return scope._replace(frames=(scope.frames[0], [("", Relation(tuple(aliases)))], *scope.frames[1:]))


def _shared_names(left: Sources, right: Sources) -> list[str]:
    """The columns that a natural join compares; beside a table that is not known, any may be."""
    names = [{name for _, relation in side for name, _ in relation.columns} for side in (left, right)]
    is_open = any(relation.rest is not None for _, relation in (*left, *right))
    return sorted(names[0] | names[1] if is_open else names[0] & names[1])


def _resolved(parts: list[str], scope: Scope) -> Origins:
    """`parts` is `column`, `table.column` with any schema before it, or either with a struct's fields after it."""
    maybe = NONE
    for sources in scope.frames:
        for table, name in zip(parts, parts[1:], strict=False):
            if chosen := [relation for alias, relation in sources if alias == table]:
                return joined((r.rest or NONE) if (found := r.find(name)) is None else found for r in chosen)
        if known := [found for _, relation in sources if (found := relation.find(parts[0])) is not None]:
            return maybe | joined(known)
        maybe |= joined(relation.values if [alias] == parts else relation.rest or NONE for alias, relation in sources)
    return maybe
