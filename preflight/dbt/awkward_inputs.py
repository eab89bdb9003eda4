"""Values, patterns and conditions on which engines tend to differ. The self-test asks an engine about each."""

import itertools

from preflight.sql.convert import PLAIN, ValueFormat


def _items(text: str) -> list[str]:
    return text.strip().replace("\n", "|").split("|")


NUMBERS = _items("""
0|7|007|+7|-7|7.|7.0|7.5|.5|-.5|1e3|1E-2|1.5e1|1e400|1e-400|0e999|0x1F|1_000|NaN|Infinity|-inf|true|1.239|1.230|32767
32768|-32768|2147483648|9223372036854775807|9223372036854775808|-9223372036854775808|9007199254740993|16777217|1e|1.2.3
9007199254740992|1152921504606846976|99999999.99|100000000|3.5e38|1e-46|0.1|1,5|1.234,5|1,234.50|12,34,567|٣|-
123456789012345678901234567890123456789012|0.0000000001|12345678901234567890.123456789
""")
TEMPORAL = _items("""
2026-01-22|2026-02-29|2024-02-29|2026-13-01|2026-00-10|2026-04-31|2026-01-00|0000-01-01|9999-12-31|1582-10-10
2026-01-22 00:00|2026-01-22T10:30:15|2026-01-22t10:30:15z|2026-01-22 10:30:15.123456|2026-01-22 10:30:15.1234567|epoch
2026-01-22 10:30:15.12345600000000000|2026-01-22 10:30+05:30|2026-01-22 10:30:00 -0800|2026-01-22 01:00:00+01|infinity
2026-01-22 10:30:00+15:45|2026-01-22 10:30:00 UTC|2026-01-22 24:00:00|2026-03-08 02:30:00|2026-01-22 10:00:00 PM|24-1-5
22/01/2026|31/02/2026|1/2/2026|22 Jan 26 3:05 pm|5 dec 70 12:00 AM|10:30|10:30:15.5|24:00|10:30:15.1234560|9:30|9h05
""")
OTHERS = _items(r"""
true|T| yes |OFF|2|123e4567-e89b-12d3-a456-426614174000|123E4567-E89B-12D3-A456-426614174000|{"a": [1, null]}
123e4567e89b12d3a456426614174000|[]|[1 2]|{"a"}|"x\"y"|{1: 2}|[[[["é"]]]]|{"a": 1|tru|"a" "b"|-1.5|O'Brien|a\b|NA
[1,]|{"a": 1, }|[NaN]|{"nan": "inf,]"}|["\"", nan]
""")
TEXTS = [*NUMBERS, *TEMPORAL, *OTHERS, None, "", "  ", "\u00a0", " 7\t", "7\n", "7\n8"]
FORMATS = ValueFormat(formats=("%d/%m/%Y", "%d %b %y %I:%M %p"))
FROM_TEXT = [
    *itertools.product(
        ["text", "int16", "int32", "integer", "numeric", "numeric(10,2)", "numeric(3,0)", "float32", "float"], [PLAIN]
    ),
    *itertools.product(["boolean", "date", "time", "timestamp", "timestamptz", "uuid", "binary"], [PLAIN]),
    *itertools.product(["integer", "numeric(10,2)", "float"], [ValueFormat(","), ValueFormat(".")]),
    *[("date", FORMATS), ("timestamp", FORMATS), ("time", ValueFormat(formats=("%Hh%M",)))],
]
TYPED = {
    "int64": ["0", "1", "-7", "32768", "16777217", "9007199254740993", "9223372036854775807"],
    "numeric(20,3)": ["0", "7", "1.5", "1.239", "-99999999.99", "100000000"],
    "float64": ["0", "7", "0.1", "1.5", "0.001", "1e10", "1e19", "1e300", "16777217", "NaN", "Infinity"],
    "float32": ["0.1", "7", "1.2345678", "1e19", "NaN"],
    "boolean": ["true", "false"],
    "date": ["2026-01-22"],
    "timestamp": ["2026-01-22 00:00:00", "2026-03-08 02:30:00.000001"],
    "timestamptz": ["2026-01-22 00:00:00+00:00", "2026-01-22 00:00:00+05:30"],
}
# fmt: off
PATTERNS = [
    r"a.c", r"a|b", r"[A-Z0-9]{2,3}", r"\d+", r"\w+", r"\W", r"\s", r"\S+", r"[\d-]+", r"[^\s]+", r"[[:alpha:]]+",
    r"(?i)abc", r"(?s)a.c", r"^abc$", r"\bab\b.*", r"a\.c", r"[a-c&&b]+", r"[]a]+", r"[a\]]+", r"\Qa.\Ec",
    r"(?P<x>a)b?c", r"\x41+", r"a{,2}", r"[\s\S]*", r"é+", r"[+--]+", r"[a[]+", r"a*?b",
]
SUBJECTS = [
    "abc", "ABC", "a.c", "a\nc", "abc\n", "a", "ab c", "12", "1-2", "٣", "é", "É", " ", "\v", "]a", "a{,2}", "&",
    ",",
]
# fmt: on

COLUMNS = {"i": "integer", "n": "numeric(10,2)", "f": "float", "r": "float32", "s": "text", "d": "date"}
COLUMNS |= {
    "t": "timestamp",
    "z": "timestamptz",
    "b": "boolean",
    "c": "time",
    "p": "numeric(12,6)",
    "q": "numeric(12,8)",
}
VALUES = {
    "i": ["0", "1", "2", "7", "-7"],
    "n": ["0", "2.5", "3.5", "-2.5", "0.13", "7"],
    "f": ["0", "0.125", "2.5", "-3.5", "7"],
    "r": ["0.1", "2.5"],
    "s": ["abc", "ABC", " a ", "a\\b", "a-b", "é", "B", "10%"],
    "d": ["2026-01-31", "2026-03-08", "2025-12-31", "2026-02-28"],
    "t": ["2026-01-31 00:00:00", "2026-03-08 02:30:00.000001", "2026-02-28 23:59:59"],
    "z": ["2026-01-31 00:00:00+00:00", "2026-03-08 10:30:00+08:00", "2026-03-01 01:00:00+02:00"],
    "b": ["true", "false"],
    "c": ["09:30:00", "18:00:00"],
    "p": ["999999.999999", "0.000001"],
    "q": ["9999.99999999", "0.5"],
}
_CONDITIONS = r"""
i / 2 = 3.5; i // 2 = -3; i % 2 = -1; n / i > 1; f / i < 0; i * n - 1 >= f + 2; -i > 0; r = 0.1; r < f; abs(n) = 2.5
round(f) in (3, -4); round(n) = 3; round(f, 2) = n; round(n, 1) = 0.1; floor(n) < ceil(f); f::int = 2; n::int = 3
greatest(i, n) > 2; least(i, f, 1) = 1; coalesce(n, i, 0) > 1; nullif(i, 0) is null; i ** 2 = 49; i between 1 and 2.5
s = abc; s in (abc, 'B'); s not in ('é'); s > 'Z'; length(s) = 1; lower(s) = 'abc'; trim(s) = 'a'; s || i = 'abc7'
concat(s, i) = '7'; s like 'a\b'; s not like 'a%'; s ilike 'a_c'; s like '%!%' escape '!'; s similar to 'a.'; s ~ 'b'
regexp_matches(s, '^\w+$'); starts_with(s, 'a'); ends_with(s, 'b'); contains(s, '-'); position('b' in s) = 2
left(s, 1) = 'a'; right(s, 2) = 'bc'; substr(s, 2, 1) = 'b'; split_part(s, '-', 2) = ''; replace(s, 'a', '') = 'bc'
d >= '2026-02-01'; d = t; t = z; z < '2026-03-01'; z >= '2026-03-08 04:30:00+02'; z::date = d; d + 28 = '2026-02-28'
d + interval 1 month = '2026-02-28'; t - interval '1 day 2 hours' < d; t - d > interval 1 hour; t > z; d - d::date = 0
t - z > interval 1 month; d + interval (i) day > t; t + i * interval 1 hour > z; d - date '2026-01-01' > 40
year(d) = 2026; extract(month from z) = 2; dayofweek(d) = 0; isodow(t) = 7; hour(z) = 2; week(d) = 1; second(t) = 59
date_trunc('month', z) = '2026-02-01'; date_diff('day', t, z) = 0; date_diff('month', d, t) = 1; epoch(t - z) > 0
date_diff('hour', d, t) = 2; c < '12:00'; t::time > c; b; not b or i > 1; b is true; b = (i > 0); i is distinct from n
case when b then i else n end > 2; case i when 7 then 'x' end = 'x'; if(b, f, 0) > 1; i::varchar = '7'; b::int = i
d + i > d; d - 2 * i < d; p * q > 100000000; n * n = 6.25; i = 0 or 7 // i >= 0; i <> 0 and 7 % i = 1
"""
CONDITIONS = [sql.strip() for sql in _CONDITIONS.strip().replace("\n", ";").split(";")]
FROM_TYPED = "int16 integer numeric numeric(10,2) float32 float boolean date timestamp timestamptz text".split()  # noqa: SIM905
# Each row rule, on the rows of RULE_ROWS. The names need quotes.
RULES = """
dataset: rules
version: 1.0.0
owner: preflight
primary_key: [order, Unit Price]
columns:
  - {name: order, type: integer, required: true, unique: true, allowed: [1, 2, 9007199254740993], min: 2}
  - {name: Unit Price, type: "numeric(10,2)", min: 0.07, max: 99.99}
  - {name: note, type: text, allowed: ["O'B", 'a\\b', "${x}", é], min_length: 2, max_length: 3, pattern: "[^a].*"}
  - {name: seen, type: timestamptz, min: "2026-03-08T02:30:00Z", empty_only_when: '"order" > 1'}
"""
RULE_ROWS: list[list[str | None]] = [
    ["1", "0.07", "O'B", "2026-03-08 02:30:00+00:00"],
    ["1", "0.07", "a\\b", None],
    ["2", "0.06", "${x}", "2026-03-08 02:29:59.999999+00:00"],
    ["9007199254740992", "99.99", "é", None],
    ["9007199254740993", "100", "É", "2026-03-08 04:00:00+02:00"],
    [None, None, None, None],
]
