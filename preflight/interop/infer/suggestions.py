"""Rules that a sample hints at and cannot prove. None that a draft has in force can hold a row."""

import re
from collections.abc import Sequence
from decimal import Decimal

from preflight.interop.export.native import Keys
from preflight.interop.infer.draft import WATCHED
from preflight.interop.infer.guessing import Guess
from preflight.interop.infer.sample import Values
from preflight.schema.types import COMPARABLE, NUMBERS
from preflight.sql.dialects.duckdb import DUCKDB

_ROWS_TO_WATCH = 200  # with at most one gap in so many, more than 5% of gaps is not chance
_MOST_ALLOWED = 12
_REPEATS = 5  # how often, on average, a value must come to count as one of a fixed set
_KEY_NAME = r"(?i:(^|[\W_])(id|key|uuid|guid|no|number))$|[a-z](Id|ID|Key)$"
_CATEGORY_NAME = r"(?i)(status|state|type|kind|category|method|currency|channel|flag|tier|level|unit|mode)$"
_PERSONAL_NAME = r"(?i)name|user|login|mail|pass|secret|token|key|address|note|comment|text|message|descr|author"


def suggestions_for(column: Values, guess: Guess, null_values: Sequence[str], rows: int) -> Keys:
    """`primary_key` is among them where the column could be the key."""
    family = guess.type.family
    if family not in COMPARABLE:
        return {}
    values = column.converted(guess.type, guess.spelling, null_values)
    extremes = "min(v), max(v)" if family in NUMBERS else "null, null"
    filled, distinct, least, most = column.session.rows(
        f"select sum(n), count(distinct v), {extremes} from {values} where v is not null"
    )[0]
    found: Keys = {"required": True} if filled == rows else {}
    if rows >= _ROWS_TO_WATCH and (rows - (filled or 0)) * _ROWS_TO_WATCH <= rows:
        found["required"] = WATCHED
    if re.search(_KEY_NAME, column.name):
        return found | ({"primary_key": True} if 1 < rows == distinct and family != "float" else {})
    if family in NUMBERS and filled:
        found |= {"min": _roomy(least) if least < 0 else 0} | ({"max": _roomy(most)} if most > 0 else {})
    if family == "text" and 1 < distinct <= min(_MOST_ALLOWED, filled / _REPEATS):
        found |= _allowed(column, values)
    return found


def _roomy(extreme: float | Decimal) -> Decimal:
    """A power of ten at least twice as far from zero, which tells nothing of any one row."""
    exact = Decimal(str(extreme))
    return Decimal(1).scaleb(max((exact * 2).adjusted() + 1, 0)).copy_sign(exact)


def _allowed(column: Values, values: str) -> Keys:
    """Only short codes that repeat are ever copied from the data: nothing that could be prose or name a person."""
    is_category = re.search(_CATEGORY_NAME, column.name)
    if re.search(_PERSONAL_NAME, column.name) and not is_category:
        return {}
    code = "[A-Za-z][A-Za-z0-9_-]{0,19}" if is_category else "[a-z][a-z_-]{0,15}|[A-Z]{1,4}"
    are_codes, listing = column.session.rows(
        f"select bool_and({DUCKDB.matches('v', code)} and n > 1), list(v order by v) from {values}"
    )[0]
    return {"allowed": listing} if are_codes else {}
