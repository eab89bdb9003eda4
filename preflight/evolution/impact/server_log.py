"""Finds the queries in PostgreSQL's own log, written as stderr, csvlog or jsonlog, at any verbosity."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

# An entry of stderr goes on over the lines that start with a tab. A verbose one has its SQLSTATE after the label.
_ENTRY = re.compile(r"^(?:(?!\t).*?\b(\w{3,}):  (?:[0-9A-Z]{5}: )?)?(.*(?:\n\t.*)*)", re.MULTILINE)
_RAN = re.compile(r"(?:duration: \S+ ms  )?(statement|(?:execute|parse|bind) .*?): ")
_PLAN = re.compile(r'Query Text: (.*?)\n[^\n]*  \((?:cost=|actual )|"Query Text": ("(?:[^"\\]|\\.)*")', re.DOTALL)
_IN_FUNCTION = re.compile(r'SQL (?:statement|expression) "(.*?)"$', re.DOTALL | re.MULTILINE)
_QUERY = re.compile(r"(?is)\b(?:(?:with\s.*?\b)?select\s.*\bfrom\s|(?:insert|merge)\s+into\s|delete\s+from\s).*")
_STAMP = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:.]+ \S+,")
# The columns of csvlog that matter, under jsonlog's names. It has 22 columns or more, by the server's version.
_CSV_COLUMNS = {"user": 1, "message": 13, "detail": 14, "internal_query": 16, "context": 18, "statement": 19}
_FEWEST_CSV_COLUMNS = 22
_LABELS = {"STATEMENT": "statement", "QUERY": "internal_query", "CONTEXT": "context", "DETAIL": "detail"}


class Logged(NamedTuple):
    """`calls` is 0 where the entry only repeats a query, as an error does."""

    sql: str
    line: int
    calls: int
    user: str | None


def server_queries(text: str) -> list[Logged] | None:
    """None if the text is no such log. A line that is not understood is returned whole, so that it is not lost."""
    lines = text.split("\n", 2)[:2]  # the first may have been cut
    if any(line.startswith('{"timestamp":') for line in lines):
        entries = _jsonlog(text)
    elif any(_STAMP.match(line) and line.count(",") > _CSV_COLUMNS["message"] - 1 for line in lines):
        entries = _csvlog(text)
    elif re.search(r"(?m)^(?!\s*--).*\b[A-Z\u0410-\u042f]{3,}:  ", text) and not re.search(
        r"(?im)^ *(?:select|with)\b", text
    ):
        entries = _stderr(text)
    else:
        return None
    return [Logged(sql, line, calls, entry.get("user") or None) for line, entry in entries for sql, calls in _in(entry)]


def _in(entry: Mapping[str, Any]) -> Iterator[tuple[str, int]]:
    message = str(entry.get("message") or "")
    if ran := _RAN.match(message):
        yield message[ran.end() :], 0 if ran[1].startswith(("parse", "bind")) else 1
    elif plan := _PLAN.search(message):  # auto_explain's, which shows the queries inside functions too
        yield plan[1] or json.loads(plan[2], strict=False), 0
    elif query := _QUERY.search(message):  # in another language, or an extension's
        yield query[0], 1
    elif message.partition(": ")[2].lower().startswith(("select ", "update ", "copy ", "table ")):
        yield message.partition(": ")[2], 1
    yield from ((str(entry[key]), 0) for key in ("statement", "internal_query", "unread") if entry.get(key))
    yield from ((sql, 0) for sql in _IN_FUNCTION.findall(str(entry.get("context") or "")))
    if (detail := str(entry.get("detail") or "")).startswith("prepare: "):
        yield detail.removeprefix("prepare: "), 0


def _stderr(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    line = 1
    for entry in _ENTRY.finditer(text):
        yield line, {_LABELS.get(entry[1], "message") if entry[1] else "unread": entry[2].replace("\n\t", "\n")}
        line += entry[0].count("\n") + 1


def _csvlog(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    # The log is cut at each timestamp first, so that the open quote of a cut entry cannot swallow the next ones.
    line = 1
    for record in re.split(rf"(?m)^(?={_STAMP.pattern})", text):
        rows = [cells for cells in csv.reader(io.StringIO(record)) if cells]
        if len(rows) == 1 and len(rows[0]) >= _FEWEST_CSV_COLUMNS:
            yield line, {key: rows[0][place] for key, place in _CSV_COLUMNS.items()}
        else:
            yield line, {"unread": record}
        line += record.count("\n")


def _jsonlog(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, record in enumerate(text.split("\n"), 1):
        try:
            entry = json.loads(record)
        except (ValueError, RecursionError):
            entry = None
        yield line, entry if isinstance(entry, dict) else {"unread": re.sub(r"\\[nrt]", " ", record)}
