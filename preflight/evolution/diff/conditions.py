"""What can be told about a rule's SQL from its text alone."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

Word = tuple[str, str]

_NULL_IF_ANY_PART_IS = (
    exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Like, exp.ILike, exp.Add, exp.Sub, exp.Mul, exp.Div,
)  # fmt: skip
_NULL_IF_FIRST_PART_IS = (
    exp.Paren, exp.Not, exp.Neg, exp.Between, exp.In, exp.Cast, exp.Abs, exp.Round, exp.Length, exp.Lower, exp.Upper,
)  # fmt: skip


def words_of(sql: str, names: Mapping[str, str]) -> tuple[Word, ...]:
    """The SQL without its spacing, comments and the case of its keywords.

    `names` maps each column's lower-case name to the name to give it, so that a rename does not alter a rule.
    """
    return tuple(
        ("column", names[text.lower()]) if may_be_column and text.lower() in names else word
        for word, text, may_be_column in _tokens(sql)
    )


def passes_when_empty(sql: str, columns: Collection[str]) -> bool:
    """Whether the condition is sure not to be false for a row in which these columns are all empty."""
    try:
        return _never_false(sqlglot.parse_one(sql, dialect="duckdb"), {name.lower() for name in columns})
    except (SqlglotError, RecursionError):
        return False


@lru_cache(maxsize=4096)
def _tokens(sql: str) -> tuple[tuple[Word, str, bool], ...]:
    try:
        return tuple(_classified(sqlglot.tokenize(sql, dialect="duckdb")))
    except SqlglotError:
        return ((("sql", sql), sql, False),)


def _classified(tokens: list[Token]) -> Iterator[tuple[Word, str, bool]]:
    for index, token in enumerate(tokens):
        text, kind = token.text, token.token_type
        is_call = index + 1 < len(tokens) and tokens[index + 1].token_type == TokenType.L_PAREN
        is_parameter = index > 0 and tokens[index - 1].text == "$"
        if kind.name.endswith("STRING"):
            yield ("text" if kind == TokenType.STRING else kind.name, text), text, False
        elif kind in (TokenType.VAR, TokenType.IDENTIFIER) and not is_call:
            yield ("text", text), text, not is_parameter  # in `status = paid`, a word that names no column is text
        else:
            is_bare_word = index > 0 and tokens[index - 1].token_type in (TokenType.EQ, TokenType.NEQ) and not is_call
            keeps_case = is_bare_word and kind not in (TokenType.TRUE, TokenType.FALSE, TokenType.NULL)
            word = "<>" if kind == TokenType.NEQ else text if keeps_case else text.lower()
            yield ("sql", word), text, not (is_call or is_parameter)


def _never_false(node: exp.Expr, empty: set[str]) -> bool:
    node = node.unnest()
    if isinstance(node, exp.And | exp.Or):
        sides = [_never_false(side, empty) for side in (node.left, node.right)]
        return all(sides) if isinstance(node, exp.And) else any(sides)
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null) and not node.args.get("negate"):
        return _is_null(node.this, empty)
    return _is_null(node, empty)


def _is_null(node: exp.Expr, empty: set[str]) -> bool:
    if isinstance(node, exp.Column):
        return node.parts[0].name.lower() in empty
    if isinstance(node, _NULL_IF_ANY_PART_IS):
        return _is_null(node.left, empty) or _is_null(node.right, empty)
    return isinstance(node, _NULL_IF_FIRST_PART_IS) and _is_null(node.this, empty)
