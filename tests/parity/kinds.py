"""For each type, the rules that a generated column may have and the values that it draws from."""

from typing import NamedTuple


class Kind(NamedTuple):
    """`good` values keep every rule, and include each bound. `off` ones convert, and break a rule.

    `spelled` are good values in other spellings, and `bad` do not convert; both come only as text.
    `other` is another type that the column may come in, with values of it that do not convert.
    """

    type: str
    rules: dict
    condition: str
    good: str
    off: str = ""
    spelled: str = ""
    bad: str = ""
    other: tuple[str, str] | None = None
    format: str | None = None
    truncate: bool = False


UUIDS = [f"123e4567-e89b-12d3-a456-42661417400{digit}" for digit in range(3)]
WORDS = ["kid's", "NO", "{{ 7 * 7 }}", "ref('nope')", "a') or ('a' = 'a", "a\\b", "{% if", "été", "100%"]

KINDS = [
    Kind("text", {"allowed": WORDS}, "{} not like 'a\\c%'", "|".join(WORDS), "49|no|a\\c|NO |ete"),
    Kind(
        "text",
        {"pattern": r"\w{2}-\d+", "min_length": 4, "max_length": 6},
        "upper({0}) = {0}",
        "AB-1|X_-123|Q9-77",
        "ab-1|AB-|AB-1234|ÉÉ-1|AB-1\n|AB-٣",
    ),
    Kind("varchar(3)", {"min_length": 2}, "{} >= 'B'", "été|abc|😀😀|Bc", "a|abcd|AB", other=("int32", "")),
    Kind(
        "integer",
        {"min": -7, "max": 9007199254740993},
        "{} / 2 <> 3.5",
        "-7|0|12|9007199254740993",
        "-8|7|9007199254740994|9223372036854775807",
        "012|+12|12.0| 12 ",
        "7.5|1e3|0x1F|true|9223372036854775808|1_000",
        ("numeric(30,2)", "7.5|9223372036854775808"),
    ),
    Kind(
        "int16", {"allowed": [1, 2, 32767]}, "{} % 3 <> 0", "1|2|32767", "3|-32768", "02", "32768", ("int64", "32768")
    ),
    Kind("int32", {"min": 0.5}, "{} // 2 <> 4", "1|2147483647", "0|9", "1.", "2147483648|-", ("float64", "1.5|NaN")),
    Kind("int64", {"max": 10}, "abs({}) < 100", "10|-3|0", "11|-100", "-03", "ten", ("int16", "")),
    Kind(
        "numeric",
        {"min": 0, "max": 1.000000001},
        "{} <> 0.5",
        "0|0.25|1.000000001",
        "-0.000000001|1.000000002|0.5",
        ".25|25e-2",
        "0.0000000001|NaN|1e30",
        ("numeric(20,12)", "0.000000000001"),
    ),
    Kind(
        "numeric(10,2)",
        {"min": 1, "max": 500.005},
        "round({}) <> 3",
        "1|19.99|500",
        "0.99|500.01|2.5|99999999.99",
        "19.990|5e2",
        "1.239|100000000|1.2.3|inf",
        ("float64", "1.239|1e10|Infinity"),
    ),
    Kind("float", {"min": 0.1, "max": 1e10}, "{} * 2 <> 5", "0.1|7|1e10", "0.09|2.5|1e300", ".1", "NaN|1e400|-inf"),
    Kind("float32", {"max": 0.1}, "{} <> -2.5", "0.1|0|-7", "0.1001|-2.5", "1e-1", "3.5e38", ("float64", "1e300")),
    Kind("float64", {"min": -1}, "{} < 9", "-1|0.5", "-1.5|9", "5E-1", "9007199254740993", ("float32", "NaN")),
    Kind("boolean", {"allowed": [True]}, "{}", "true", "false", "YES|t|1| on", "2|maybe"),
    Kind(
        "date",
        {"min": "2026-01-01", "max": "2026-03-08"},
        "{} + interval 1 month <> date '2026-02-28'",
        "2026-01-01|2026-02-14|2026-03-08",
        "2025-12-31|2026-03-09|2026-01-31",
        "2026-02-14 00:00:00|2026-02-14T00:00",
        "2026-02-29|2026-02-14 10:30|epoch|26-1-5",
        ("timestamp", "2026-02-14 00:00:00.000001"),
    ),
    Kind(
        "date",
        {"max": "2026-02-01"},
        "dayofweek({}) <> 0",
        "2026-01-22|2026-01-02",
        "2026-02-02|2026-01-25",
        "22/01/2026|2/1/2026",
        "31/02/2026|01/22/2026",
        format="%d/%m/%Y",
    ),
    Kind(
        "time",
        {"min": "09:00:00", "max": "17:30:00"},
        "hour({}) <> 12",
        "09:00:00|17:30:00|10:15:30.5",
        "08:59:59.999999|17:30:00.000001|12:00:00",
        "09:00|10:15:30.5000000",
        "24:00|10:15:30.1234567|noon",
    ),
    Kind(
        "timestamp",
        {"min": "2026-03-01 00:00:00"},
        "{0} >= $since and {0} < current_timestamp",
        "2026-03-08 02:30:00|2026-03-02 00:00:00|2026-03-09 23:59:59.999999",
        "2026-02-28 23:59:59.999999|2026-03-01 00:00:00",
        "2026-03-08T08:00:00+05:30|2026-03-08t02:30z",
        "2026-03-08 24:00:00|2026-03-08 10:00:00 PM|infinity|2026-03-08 02:30:00.1234567",
    ),
    Kind(
        "timestamptz",
        {"max": "2026-03-09T00:00:00Z"},
        "{}::date <> date '2026-03-01'",
        "2026-03-09 00:00:00+00:00|2026-03-08 18:30:00+08:00|2026-03-01 01:00:00+02:00",
        "2026-03-08 16:00:00.000001-08:00|2026-03-01 01:00:00+00:00",
        "2026-03-09 00:00:00|2026-03-08 10:30:00 UTC",
        "2026-03-08 10:30:00+99:00|soon",
    ),
    Kind(
        "timestamp",
        {"max": "2026-03-09 23:59:59.999999"},
        "{} is not null",
        "2026-03-08 02:30:00|2026-03-09 23:59:59.999999",
        "2026-03-10 00:00:00",
        "2026-03-09 23:59:59.999999999|2026-03-10T00:59:59.9999996+01:00",
        "2026-03-08 02:30:00.1234567x",
        truncate=True,
    ),
    Kind("uuid", {"allowed": UUIDS[:2]}, "{} is not null", "|".join(UUIDS[:2]), UUIDS[2], UUIDS[0].upper(), "123e4567"),
    Kind("binary", {}, "{} is not null", "abc|é"),
    Kind("json", {}, "{} is not null", '{"a": [1, null]}|"text"|7', bad='{"a"}|[1,]|NaN'),
    Kind("array", {}, "", '[]|[1, "two"]', bad='{"a": 1}|[1 2]'),
    Kind("struct", {}, "", '{}|{"a": {"b": "é"}}', bad="[]|{1: 2}"),
]

NAMES = [
    "order", "user", "select", "Total Amount", "kid's", 'say "hi"', "größe", "a.b", "{{ 7 }}", "50%", "x", "batch",
    "verdict", "rows_total", "record", "total", "size", "audit", "checked", "cells", "2nd", "a\\b", "MixedCase", "--",
    "reasons", "one", "is_newest", "a;b", "?", "$1", "日本", "a name of nearly as many letters as PostgreSQL will keep",
]  # fmt: skip
