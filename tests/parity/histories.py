"""Seeded feeds of several batches under `write: append`, where a batch's verdict depends on those before it."""

import random

from tests.parity.generated import Case

ROWS = 40
RAW = {"Order Id": "int64", "DAY": "date", "amount": "int64", "code": "text"}  # two of them respelled
COLUMNS = [
    {"name": "order_id", "type": "integer"},
    {"name": "day", "type": "date"},
    {"name": "amount", "type": "integer", "max": {"value": 100_000, "tolerance": 1}, "max_shift": "5x"},
    {"name": "code", "type": "text", "unique": True},
]
# What happens to each batch. `corrected` brings the keys of the batch before it again.
PLOTS = {
    "repeats": ["plain", "one old key", "too large", "corrected", "one old code", "one too large"],
    "shifts": ["plain", "plain", "shifted", "corrected", "too few", "drifted", "one old key"],
}


def generate(seed):
    chance = random.Random(seed)
    plots = PLOTS | {"shuffled": ["plain", *chance.sample(sorted({e for p in PLOTS.values() for e in p}), 6), "plain"]}
    contract = {"columns": COLUMNS, "primary_key": ["order_id"], "batch_by": "day"}
    cases = [Case(f"history_{name}", contract, RAW, batches(plot, chance)) for name, plot in plots.items()]
    plot = ["plain", *["one old key", "one old code"] * 3, "too large", "plain"]
    return [*cases, Case("history_scoped", contract | {"where": "amount % 2 = 0"}, RAW, batches(plot, chance))]


def batches(plot, chance):
    made = []
    for number, event in enumerate(plot, 1):
        first = int(made[-1][-1]["Order Id"]) // 100 * 100 if event == "corrected" else number * 100
        scale = {"shifted": 100, "drifted": 3}.get(event, 1)
        rows = [
            {"Order Id": first + n, "DAY": f"2026-03-{number:02}", "amount": chance.randrange(90, 110) * scale}
            | {"code": f"c{first + n}"}
            for n in range(29 if event == "too few" else ROWS)
        ]
        for row in rows[: {"too large": 9, "one too large": 1}.get(event, 0)]:
            row["amount"] = 200_000
        old = chance.choice(made[0]) if made else {}
        rows[0] |= {
            name: old[name] for name, on in (("Order Id", "one old key"), ("code", "one old code")) if on == event
        }
        made.append([{name: str(value) for name, value in row.items()} for row in rows])
    return made
