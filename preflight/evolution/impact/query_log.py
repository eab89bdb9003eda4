"""Reads a log of queries: SQL text, PostgreSQL's own log, or a CSV export such as that of pg_stat_statements."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from preflight.errors import PreflightError
from preflight.evolution.impact.server_log import Logged, server_queries
from preflight.files import decode
from preflight.parsing.problems import Position
from preflight.text import listed

QUERY_HEADERS = ("query", "query_text", "querytxt", "query_sql_text", "sql", "sql_text", "statement", "statement_text")
USER_HEADERS = ("user", "user_name", "username", "usename", "rolname", "user_email")
HIDDEN = "<insufficient privilege>"  # what PostgreSQL shows for another role's query

_READING = "select|with|from|insert|update|delete|merge|create|copy|table|pivot|unpivot|summarize"
_IDLE = "alter|analy[sz]e|begin|checkpoint|comment|commit|desc|describe|drop|grant|lock|reindex|revoke|rollback|show"
_COMMENT = r"--[^\n]*|/\*.*?\*/"
_LEAD = re.compile(rf"(?:\s+|{_COMMENT})*+", re.DOTALL)
_PIECE = re.compile(rf"""{_COMMENT}|'[^']*'|"[^"]*"|(\$[A-Za-z_]*\$).*?\1|;""", re.DOTALL)
# What only wraps a query, such as a driver's cursor. The query reads the same columns without it.
_WRAPPER = re.compile(
    r"""explain\s+(?:\((?!\s*(?:select|with)\b)[^()]*\)\s*|analy[sz]e\s+|verbose\s+)*
    | declare\s+\S+\s+(?:\w+\s+)*?cursor\s+(?:with(?:out)?\s+hold\s+)?for\s+
    | prepare\s+[^\s(]+\s*(?:\(.*?\)\s*)?\bas\s+""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


class Statement(NamedTuple):
    sql: str
    position: Position
    calls: int = 1
    user: str | None = None

    @property
    def body(self) -> str:
        """Without the comments before it."""
        return self.sql[_lead(self.sql) :]

    @property
    def query(self) -> str:
        wrapper = _WRAPPER.match(self.body)
        return self.body[wrapper.end() :] if wrapper else self.sql

    @property
    def reads_nothing(self) -> bool:
        return bool(re.match(rf"(?:{_IDLE}|truncate|vacuum)\b[^;]*;?\s*$", self.body, re.IGNORECASE))


def read_log(path: Path) -> list[Statement]:
    """Each distinct statement once, at its first line, with the number of times that it ran."""
    text = _text_of(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    header = re.split(r"[,;\t|]", text.partition("\n")[0].lower().replace('"', ""))
    is_export = any(name.strip() in QUERY_HEADERS for name in header) and "error_severity" not in header
    if not is_export and (logged := server_queries(text)) is not None:
        every = _from_server(logged, str(path))
        remedy = "Set log_statement = 'all' or log_min_duration_statement = 0, so that the server logs each query."
    else:
        every = _from_csv(text, path) or list(_from_sql(text, str(path)))
        remedy = "Give SQL statements that end in semicolons, or a CSV file with a column named query."
    if not any(found.calls and re.search(rf"\b(?:{_READING})\b", found.sql, re.IGNORECASE) for found in every):
        raise PreflightError(f"{path} holds no query, so it proves nothing. {remedy}")
    statements: dict[tuple[str, str | None], Statement] = {}
    for found in every:
        first = statements.get((found.sql, found.user), found._replace(calls=0))
        statements[found.sql, found.user] = first._replace(calls=first.calls + found.calls)
    return list(statements.values())


def one_a_line(statement: Statement) -> list[Statement]:
    """The statement cut before each line that starts a query, for a log that has no semicolons."""
    starts = [found.start() for found in re.finditer(r"(?im)^(?:select|with|insert|update|delete)\b", statement.sql)]
    cuts = sorted({0, *starts, len(statement.sql)})
    file, line = statement.position
    return list(_placed(statement.sql, zip(cuts, cuts[1:], strict=False), file, line))


def _text_of(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise PreflightError(f"The query log {path} cannot be read: {error.strerror}.") from error
    text = decode(content)
    if "\0" in text:
        raise PreflightError(f"The query log {path} is not text. If it is compressed, unpack it first.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _from_server(logged: list[Logged], file: str) -> list[Statement]:
    return [
        found._replace(calls=entry.calls, user=entry.user)
        for entry in logged
        for found in _from_sql(entry.sql, file, entry.line)
    ]


def _from_sql(text: str, file: str, line: int = 1) -> Iterator[Statement]:
    ends = [piece.start() for piece in _PIECE.finditer(text) if piece[0] == ";"]
    return _placed(text, zip([0, *(end + 1 for end in ends)], [*ends, len(text)], strict=True), file, line)


def _placed(text: str, spans: Iterable[tuple[int, int]], file: str, line: int) -> Iterator[Statement]:
    for start, end in spans:
        piece = text[start:end]
        if (lead := _lead(piece)) < len(piece):
            yield Statement(piece.strip(), Position(file, line + piece.count("\n", 0, lead)))
        line += piece.count("\n")


def _lead(sql: str) -> int:
    found = _LEAD.match(sql)
    return found.end() if found else 0


def _from_csv(text: str, path: Path) -> list[Statement]:
    first_line = text.partition("\n")[0]
    is_named_csv = path.suffix.lower() in (".csv", ".tsv")
    if not is_named_csv and re.match(rf"\s*(?:--|/\*|\(|(?:{_READING})\s)", first_line, re.IGNORECASE):
        return []
    for delimiter in ",;\t|":
        header = [name.strip().lower() for name in next(csv.reader([first_line], delimiter=delimiter), [])]
        if column := next((name for name in QUERY_HEADERS if name in header), None):
            return list(_rows(text, delimiter, header, column, str(path))) or [Statement("", Position(str(path)))]
    if is_named_csv:
        raise PreflightError(f"{path} has no column of queries. Give it a header named {listed(QUERY_HEADERS, 'or')}.")
    return []


def _rows(text: str, delimiter: str, header: list[str], column: str, file: str) -> Iterator[Statement]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    next(reader)
    line = reader.line_num + 1
    for cells in reader:
        if (spare := len(cells) - len(header)) > 0:  # a query whose commas were not quoted
            at = header.index(column)
            cells[at : at + spare + 1] = [delimiter.join(cells[at : at + spare + 1])]
        row = dict(zip(header, cells, strict=False))
        calls = row.get("calls", "").strip()
        user = next((row[name] for name in USER_HEADERS if row.get(name)), None)
        if sql := (row[column] if column in row else delimiter.join(cells)).strip():
            yield Statement(sql, Position(file, line), max(int(calls), 1) if calls.isdecimal() else 1, user)
        line = reader.line_num + 1
