"""Prints the portable SQL for every engine, with dbt's Jinja wherever it needs something from the run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from preflight.contract.model import Contract
from preflight.dbt import jinja
from preflight.dbt.feed import Feed
from preflight.dbt.reading import read_call
from preflight.parsing.problems import Problem
from preflight.plan.checks import Check
from preflight.plan.portable import has_daily_batches
from preflight.rules.base import Rule
from preflight.rules.baselines import RECENT_BATCHES, Drift
from preflight.schema.columns import Column
from preflight.schema.types import TIMESTAMP
from preflight.sql.dialects import all_dialects
from preflight.sql.dialects.base import Dialect


@dataclass
class DbtEngine:
    """An `Engine` for one query in one dialect. `preamble` gathers the Jinja that must come before the query."""

    feed: Feed
    dialect: Dialect
    preamble: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    @property
    def now(self) -> str:
        return self.dialect.cast(f"'{jinja.evaluated('preflight._now()')}'", TIMESTAMP)

    def param(self, contract: Contract, name: str) -> str:
        kind, rows = contract.params[name], self.feed.feed_of(contract).rows
        text = jinja.evaluated(f"preflight._param({jinja.string(name)}, '{kind}', {rows})")
        if kind.family == "timestamptz":
            return self.dialect.zoned(self.dialect.cast(text, TIMESTAMP))
        return self.dialect.cast(text, kind)

    def accepted_rows(self, contract: Contract) -> str:
        return jinja.rows_of(self.feed.feed_of(contract).ref)

    def readings(self, contract: Contract, columns: Sequence[Column], name: str, *, whole: bool = False) -> str:
        call = read_call(self.feed.feed_of(contract).rows, contract, columns, whole=whole)
        self.preamble[name] = jinja.statement(f"set {name} = {call}")
        return jinja.evaluated(name)

    def shared(self, name: str, select: str) -> str:
        self.preamble[name] = jinja.block(name, select)
        return jinja.evaluated(name)

    def baselines(self, contract: Contract, history: str, drifts: Mapping[Check, Drift]) -> str:
        self.shared("history", history)
        is_daily = has_daily_batches(contract)
        rules = [
            {
                "name": c.name,
                "least": d.least_batches,
                "blocks": c.action == "block",
                "by_weekday": d.by_weekday and is_daily,
            }
            for c, d in drifts.items()
        ]
        call = f"preflight._baselines(history, '{contract.dataset}', {jinja.data(rules)}, {RECENT_BATCHES})"
        tests = [
            f"'moved' if rule == '{c.name}' and {d.has_moved('value', 'baseline')} else ''" for c, d in drifts.items()
        ]
        lines = [jinja.statement(f"call(rule, value, baseline) {call}"), *map(jinja.evaluated, tests)]
        return "  " + "\n    ".join(lines) + f"\n  {jinja.statement('endcall')}"

    def untranslatable(self, rule: Rule, error: ValueError) -> str:
        message = f"{rule.label} cannot be translated for {self.dialect.title}: {error}. Write it another way."
        self.problems.append(Problem(rule.position, message))
        located = jinja.string(f"{rule.position.file}: {message}")
        return jinja.evaluated(f"exceptions.raise_compiler_error({located}) if execute")


@dataclass
class Printer:
    """`problems` gathers the rules that could not be translated, each with its engine."""

    problems: set[tuple[str, Problem]] = field(default_factory=set)

    def sql(self, feed: Feed, query: Callable[[DbtEngine], str]) -> str:
        forms = {}
        for dialect in all_dialects():
            engine = DbtEngine(feed, dialect)
            text = query(engine)
            forms[dialect.name] = "\n\n".join([*engine.preamble.values(), text])
            self.problems |= {(dialect.name, problem) for problem in engine.problems}
        return jinja.by_engine(forms)
