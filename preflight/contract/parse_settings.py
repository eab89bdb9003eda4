"""Reads the settings that `_defaults.yml` can also give, and merges them key by key."""

import codecs
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from preflight.contract.formats import FORMAT_OF_WORD
from preflight.contract.model import ChangePolicy, DbtOptions, Footer, ReadOptions
from preflight.contract.parse_dbt import merged, parse_dbt
from preflight.parsing.fields import Fields, one_of
from preflight.parsing.nodes import Entries, Scalar
from preflight.schema.enforcement import Enforcement, Settings, parse_one_word, parse_setting
from preflight.schema.paths import parse_path, show_path
from preflight.schema.values import parse_count, parse_flag, parse_span

DEFAULTS_KEYS = ("owner", "contact", "system", "read", "enforcement", "change_policy", "dbt", "keep")
FOOTER_KEYS = ("starts_with", "totals", "count")
COMPATIBILITIES = ("backward", "forward", "full")
BREAKING_CHANGES = (
    "contract_removed", "column_removed", "column_renamed", "type_changed", "unit_changed", "key_changed",
    "storage_changed", "rule_changed", "type_widened", "rule_loosened", "rule_tightened",
    "required_column_added", "alias_removed",
)  # fmt: skip
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}


def parse_settings(levels: Sequence[Fields]) -> dict[str, Any]:
    """The shared settings of a contract, as its fields. `levels` run from the outermost defaults to the contract."""
    plain: dict[str, Any] = {}
    read: dict[str, Any] = {}
    policy: dict[str, Any] = {}
    dbt: dict[str, Any] = {}
    enforcement = Enforcement()
    for fields in levels:
        plain |= _given({"keep": fields.value("keep", parse_span)})
        plain |= _given({key: fields.text(key) for key in ("owner", "contact", "system")})
        read |= parse_read(fields.child("read", ReadOptions._fields))
        policy |= _change_policy(fields.child("change_policy", ChangePolicy._fields))
        dbt = merged(dbt, parse_dbt(fields))
        enforcement = enforcement.updated(_enforcement(fields))
    if "notice_days" not in policy and (days := re.match(r"\s*([0-9]{1,4})[ -]days?\b", policy.get("breaking", ""))):
        policy["notice_days"] = int(days[1])
    return plain | {
        "read": ReadOptions(**read),
        "change_policy": ChangePolicy(**policy),
        "enforcement": enforcement,
        "dbt": DbtOptions(**dbt),
    }


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def parse_read(fields: Fields) -> dict[str, Any]:
    lone = fields.node.entries.get("null_values")
    # A lone NULL is the text that the files use, not YAML's null.
    null_values = (lone.text,) if isinstance(lone, Scalar) else fields.values("null_values", str)
    sheets = tuple({name.strip().casefold(): name for name in fields.values("sheet", str)}.values())
    return _given(
        {
            "format": FORMAT_OF_WORD.get(fields.choice("format", FORMAT_OF_WORD) or ""),
            "delimiter": fields.value("delimiter", _delimiter),
            "encoding": fields.value("encoding", _encoding),
            "decimal": fields.value("decimal", _decimal_mark),
            "skip_rows": fields.value("skip_rows", parse_count),
            "sheet": sheets[0] if len(sheets) == 1 else sheets or None,
            "header": fields.value("header", parse_flag),
            "quote": fields.value("quote", _quote),
            "escape": fields.value("escape", _character),
            "footer": _footer(fields),
            "records": fields.value("records", lambda text: show_path(parse_path(text))),
            "members": fields.text("members"),
            "keep_blanks": fields.value("keep_blanks", parse_flag),
            "null_values": None if lone is None else tuple(sorted({v.strip() for v in null_values} - {""})),
        }
    )


def _footer(fields: Fields) -> int | Footer | None:
    if not isinstance(fields.get("footer"), Entries):
        return fields.value("footer", parse_count)
    keys = fields.child("footer", FOOTER_KEYS)
    start = (keys.text("starts_with") or "").strip()
    if keys.need("starts_with", "TOTAL") and not start:
        keys.complain("starts_with", "starts_with is blank. Give the first words of the footer, such as TOTAL.")
    return Footer(start, keys.values("totals", str), keys.text("count"))


def _quote(text: str) -> str:
    return "none" if text.lower() == "none" else _character(text)


def _character(text: str) -> str:
    if len(text) != 1 or text.isspace():
        raise ValueError(f"{text} is not one character. Write it like \"'\" or '\\'.")
    return text


def _delimiter(text: str) -> str:
    delimiter = _DELIMITER_NAMES.get(text.lower(), text)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(f'{text} cannot separate columns. Give one character in quotes, such as ";", or tab.')
    return delimiter


def _encoding(text: str) -> str:
    try:
        "a".encode(text.strip())  # refuses the codecs that are not for text, such as zip
        return codecs.lookup(text.strip()).name
    except (LookupError, UnicodeError):
        raise ValueError(f"{text} is not an encoding. Use a name such as utf-8, utf-16 or windows-1252.") from None


def _decimal_mark(text: str) -> str:
    mark = {"comma": ",", "point": ".", "dot": "."}.get(text.lower(), text)
    if mark not in (",", "."):
        raise ValueError(f'{text} is not a decimal mark. Write "," or ".", in quotes.')
    return mark


def _change_policy(fields: Fields) -> dict[str, Any]:
    allow = fields.values("allow", partial(one_of, words=BREAKING_CHANGES))
    return _given(
        {
            "notice_days": fields.value("notice_days", _notice_days),
            "compatibility": fields.choice("compatibility", COMPATIBILITIES),
            "allow": None if fields.get("allow") is None else tuple(sorted(set(allow))),
            "additive": fields.text("additive"),
            "breaking": fields.text("breaking"),
        }
    )


def _notice_days(text: str) -> int:
    if (days := parse_count(text)) > 9999:
        raise ValueError(f"{text} days is too long a notice. Write 9999 or less.")
    return days


def _enforcement(fields: Fields) -> Settings:
    if isinstance(fields.get("enforcement"), Scalar):
        return fields.value("enforcement", parse_one_word) or {}
    keys = fields.child("enforcement", Enforcement._fields)
    return _given({key: keys.value(key, partial(parse_setting, key)) for key in Enforcement._fields})
