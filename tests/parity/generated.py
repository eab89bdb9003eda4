"""Seeded contracts, and rows for each. A case is a dataset: its contract, its raw columns and its batches."""

import itertools
import random
from dataclasses import dataclass, field

from preflight.sql.quoting import quote_name
from tests.parity.kinds import KINDS, NAMES

ROWS = 125  # so that each count is a share with few digits
NOW, SINCE = "2026-03-10T00:00:00Z", "2026-03-02"
COLUMNS_IN_A_CASE = 6
LOOKUP = [[str(code), str(code % 4), "10.00"] for code in range(12)]
LONG_FORMS = ("required", "unique", "empty_only_when", "references", "allowed", "min", "max", "pattern")
LONG_FORMS += ("min_length", "max_length")

# Each is (how the columns come, the contract's own settings, the batches).
PLOTS = [
    ("typed", {}, 1),
    ("text", {"read": {"null_values": ["NA", "n/a"]}}, 1),
    ("other", {"enforcement": {"extra_columns": "quarantine"}}, 1),
    ("seed", {}, 1),
    ("typed", {"write": "merge"}, 4),
    ("text", {"enforcement": {"bad_values": "warn", "missing_columns": "warn"}}, 1),
    ("other", {"enforcement": {"bad_values": "ignore", "broken_rules": "warn"}}, 1),
    ("text", {"write": "merge", "enforcement": {"bad_values": "evolve"}}, 3),
    ("typed", {"enforcement": {"broken_rules": "block"}}, 1),
    ("text", {"enforcement": {"bad_values": "block"}}, 1),
    ("typed", {"enforcement": {"extra_columns": "ignore"}}, 1),
    ("text", {}, 1),
]


@dataclass
class Case:
    """`raw` gives the type of each column as it comes. A batch is its rows, each a mapping to text or None."""

    name: str
    contract: dict
    raw: dict[str, str]
    batches: list[list[dict]]
    rules: dict[str, dict] = field(default_factory=dict)  # the long form of each rule that takes a tolerance, by label

    @property
    def rows(self):
        return [row for batch in self.batches for row in batch]

    def add(self, column, raw_type, value_for, comes_as=None):
        """`column` is its declaration, or None for one that the contract lacks."""
        if column:
            self.contract["columns"].append(column)
            for check in (check for check in LONG_FORMS if check in column):
                self.rules[f"{check}:{column['name']}"] = column[check] = {"value": column[check]}
        if raw_type:
            self.raw[comes_as or column["name"]] = raw_type
            for row in self.rows:
                row[comes_as or column["name"]] = value_for(row)


def generate(seed, refused=()):
    """`refused` are the types and column names that the engine does not take."""
    chance, kinds = random.Random(seed), [kind for kind in KINDS if kind.type not in refused]
    decks = {form: _dealt(kinds, chance) for form in ("text", "seed")}
    # An array or a struct has no typed form that all engines share.
    decks["typed"] = _dealt([kind for kind in kinds if kind.type not in ("array", "struct")], chance)
    decks["other"] = _dealt([kind for kind in kinds if kind.other and kind.other[0] not in refused], chance)
    names = _dealt([name for name in NAMES if name not in refused], chance)
    cases = [_plain("lookup", LOOKUP)]
    for number, (form, settings, batches) in enumerate(PLOTS):
        case = _frame(f"case_{number}", form, settings, batches, chance)
        for _ in range(COLUMNS_IN_A_CASE):
            name = next(name for name in names if name not in case.raw and (form != "seed" or _suits_seed(name)))
            _add_kind(case, name, next(decks[form]), form, chance)
        for feature in FEATURES[number % 3]:
            feature(case, "text" if form in ("text", "seed") else None, chance)
        cases.append(case)
    return cases + list(_corners())


def _suits_seed(name):
    """dbt's own loader takes some characters for placeholders."""
    return not set(name) & set('"%?$')


def _dealt(items, chance):
    return itertools.cycle(chance.sample(items, len(items)))


def _frame(name, form, settings, batches, chance):
    enforcement = {"quarantine_limit": "100%"} | settings.get("enforcement", {})
    enforcement |= {"changed_types": "warn"} if form in ("text", "other") else {}
    contract = {"columns": [], "rules": [], "params": {"since": "date"}} | settings | {"enforcement": enforcement}
    contract |= {"seed": f"raw_{name}"} if form == "seed" else {}
    case = Case(name, contract, {}, [[{"day": f"2026-03-0{n + 1}"} for _ in range(ROWS)] for n in range(batches)])
    numbers, text = itertools.count(), "text" if form in ("text", "seed") else None

    def key(row):  # a repeat is of the row's own batch, and as text it may be spelled another way
        number = next(numbers)
        repeat = f"{'0' if text else ''}{number - number % ROWS}"
        return chance.choices([str(number), repeat, None], [96, 2, 1])[0]

    case.add({"name": "id", "type": "integer"}, text or "int64", key)
    case.add({"name": "day", "type": "date"}, text or "date", lambda row: row["day"])
    case.rules["primary_key"] = contract["primary_key"] = {"value": chance.choice([["id"], ["id", "day"]])}
    contract |= {"batch_by": "day"} if batches > 1 else {}
    return case


def _add_kind(case, name, kind, form, chance):
    is_text = form in ("text", "seed")
    raw_type, unfit = ("text", kind.bad) if is_text else kind.other if form == "other" else (kind.type, "")
    empties = [None, *(["", "  ", *case.contract.get("read", {}).get("null_values", ())] if is_text else ())]
    good, off = (_split(kind.good), _split(kind.off))
    if form == "other" and kind.type.startswith("varchar"):
        good, off = ["12", "123"], ["1", "1234"]
    good += _split(kind.spelled if is_text else "")
    values = []
    for _ in case.batches:
        odd = [value for value in (*off, *_split(unfit), *empties) for _ in range(chance.choice([1, 1, 2]))]
        values += chance.sample(odd + chance.choices(good, k=ROWS - len(odd)), ROWS)
    column = {"name": name, "type": kind.type, **kind.rules} | ({"format": kind.format} if kind.format else {})
    column |= {"truncate": True} if kind.truncate else {}
    column |= chance.choice([{"required": True}, {"empty_only_when": "id % 2 = 0"}, {}])
    case.add(column, raw_type, lambda _: values.pop(0))
    # In dbt, a rule with a parameter applies to the newest batch alone.
    if kind.condition and not ("$" in kind.condition and len(case.batches) > 1):
        rule = {"name": f"holds_{len(case.raw)}", "expect": kind.condition.format(quote_name(name))}
        case.contract["rules"].append(rule)
        case.rules[f"expect:{rule['name']}"] = rule


def _split(values):
    return values.split("|") if values else []


def _linked(case, text, chance):
    codes = [*(row[0] for row in LOOKUP * 3), "99", None]
    column = {"name": "code", "type": "integer", "references": "lookup.code"}
    case.add(column, text or "int64", lambda _: chance.choice(codes))
    case.add({"name": "part", "type": "integer"}, text or "int64", lambda _: str(chance.randrange(4)))
    rule = {"name": "sums", "value": "count(*) * 0.9", "with": "lookup", "other": "sum(amount)", "by": ["part"]}
    case.contract["reconcile"] = [rule | {"within": chance.choice(["10%", "3", "90%"]), "action": "warn"}]


def _renamed(case, text, chance):
    values = [*["1"] * 40, *[None] * 10, "2", *(["01", "one"] if text else ())]
    column = {"name": "index", "type": "integer", "aliases": ["index_value"]}
    case.add(column, text or "int64", lambda _: chance.choice(values))
    case.add(None, text or "int64", lambda _: chance.choice(values), "index_value")


def _overlapping(case, text, chance):
    """Where only the old column is filled, dbt takes the row to be older than the new one, so none is like that."""
    column = {"name": "old", "type": "integer", "deprecated": {"replaced_by": "new"}}
    case.add(column, text or "int64", lambda _: chance.choices(["5", "6", None], [40, 1, 1])[0])
    case.add({"name": "new", "type": "numeric(4,1)"}, text or "numeric(4,1)", lambda _: "5.0")


def _reshaped(case, text, chance):
    case.add(None, "text", lambda _: chance.choices([None, " ", "new"], [40, 1, 2])[0], "surprise")
    column = {"name": "serial_number", "type": "text", "unique": True}
    case.add(column, "text", lambda _: f"{chance.choice('sS')}{chance.randrange(1000)}", "Serial Number")
    may_lack = case.contract["enforcement"].get("missing_columns") == "warn"
    case.add({"name": "gone", "type": "text", "max_length": 1, "may_be_absent": not may_lack}, None, None)


def _timely(case, text, chance):
    case.contract["row_count"] = {"min": ROWS + chance.randrange(2), "max": 200, "action": "warn"}
    if len(case.batches) == 1:  # dbt asks only the newest batch to be fresh
        case.contract["freshness"] = {"column": "day", "max_age": chance.choice(["9d", "8d"]), "action": "warn"}


FEATURES = [(_linked, _timely), (_renamed, _linked), (_overlapping, _reshaped, _timely)]


def _plain(name, rows, raw=None, amount=None, **settings):
    types = {"code": "int64", "part": "int64", "amount": "numeric(10,2)"}
    columns = [{"name": name, "type": column_type} for name, column_type in types.items()]
    columns[2] |= amount or {}
    raw = raw or types
    return Case(name, {"columns": columns} | settings, raw, [[dict(zip(raw, row, strict=True)) for row in rows]])


def _corners():
    """What a batch as a whole may do, each at its limit or just past it."""
    keys = {"code": "int64", "part": "int64"}
    yield _plain("no_rows", [])
    yield _plain("empty_snapshot", [], write="replace")
    yield _plain("too_many", LOOKUP, row_count={"max": len(LOOKUP) - 1})
    yield _plain("renamed", LOOKUP, keys | {"total": "numeric(10,2)"})
    yield _plain("retyped", LOOKUP, keys | {"amount": "text"})
    yield _plain("narrower", LOOKUP, keys | {"amount": "numeric(4,2)"})
    commas = [["1", "1", amount] for amount in ("1.234,50", "12,5", "7", "1,234", "1.5")]
    lenient = {"changed_types": "warn", "quarantine_limit": "40%"}
    yield _plain("commas", commas, keys | {"amount": "text"}, {"min": 7}, read={"decimal": ","}, enforcement=lenient)
    one_in_twenty = [["1", "1", "1" if number else "2"] for number in range(20)]
    yield _plain("at_limit", one_in_twenty, amount={"max": 1})
    yield _plain("past_limit", one_in_twenty[:-1], amount={"max": 1})
    metrics = [
        {"name": "at_both_limits", "value": "sum(amount)", "min": 120, "max": 120},
        {"name": "float_at_limit", "value": "avg(amount * 0.01)", "min": 0.1, "max": 0.1},
        {"name": "too_few", "value": "count(distinct part)", "min": 5, "action": "warn"},
        {"name": "no_value", "value": "max(amount) filter (where part = 9)", "max": 1},
    ]
    yield _plain("measured", LOOKUP, metrics=metrics)
    yield _plain("past_its_metric", LOOKUP, metrics=[{"name": "total", "value": "sum(amount)", "max": 119.99}])
    yield _plain("nothing_to_measure", [], metrics=[{"name": "parts", "value": "count(distinct part)", "min": 1}])
    scoped = [[str(n // 2), str(n % 2) if n else None, "9" if n < 7 else "1"] for n in range(20)]
    for name, tolerance in (("within_its_share", "37%"), ("past_its_share", "36%")):  # 4 of the 11 rows in scope
        most = {"max": {"value": 5, "tolerance": tolerance}}
        settings = {"primary_key": ["code"], "enforcement": {"quarantine_limit": "50%"}}
        yield _plain(name, scoped, amount=most, where="part = 1", **settings)
    blanks = [["1", "1", text] for text in ("", " ", "NA", None, "a")]
    texts = {"type": "text", "required": True, "min_length": 1}
    reading = {"read": {"keep_blanks": True, "null_values": ["NA"]}, "enforcement": {"quarantine_limit": "100%"}}
    yield _plain("blanks", blanks, keys | {"amount": "text"}, texts, **reading)
    totals = {"name": "sums", "value": "sum(amount)", "with": "lookup", "within": "25%"}
    yield _plain("reconciled", LOOKUP[:9], reconcile=[totals])
    yield _plain("unreconciled", LOOKUP[:8], reconcile=[totals | {"action": "warn"}])


def place_tolerances(case, counts, turns, chance):
    """Gives each rule that the first batch breaks a tolerance that its count is exactly at, or just past.

    `turns` has, for each check, an endless alternation. Gives whether each such rule is now within its tolerance.
    """
    within = {}
    for label, rule in case.rules.items():
        if count := counts.get(label):
            within[label] = next(turns[label.partition(":")[0]])
            share = count * 100 / ROWS
            at, past = [count, f"{share}%"], [count - 1, f"{share - 0.01:.2f}%", f"<{share}%"]
            rule["tolerance"] = chance.choice(at if within[label] else past)
            rule |= {"action": "warn"} if chance.random() < 0.2 else {}
    return within
