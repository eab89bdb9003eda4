"""Output files, which appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from preflight.errors import PreflightError
from preflight.sql.quoting import quote_name, quote_text

if TYPE_CHECKING:
    from preflight.sql.session import Session

_CSV = "format csv, header, quote '\"', escape '\"'"
_COPY_OPTIONS = {
    ".parquet": "format parquet",
    ".csv": _CSV,
    ".tsv": f"{_CSV}, delimiter '\t'",
    ".jsonl": "format json",
    ".ndjson": "format json",
}
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"
_PLAIN_NUMBER = r"[+-]?[0-9]+([.,][0-9]+)*([eE][+-]?[0-9]+)?"


def check_output_path(path: Path | str) -> None:
    """Refuse a path that `write_rows` could not write, before any work is done."""
    path = Path(path)
    if path.suffix.lower() not in _COPY_OPTIONS:
        raise PreflightError(f"{path} does not say which format to write. End its name in .parquet, .csv or .jsonl.")
    if path.is_dir():
        raise PreflightError(f"{path} is a folder. Name a file to write.")
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise PreflightError(f"{path} cannot be written: {nearest} is not a folder that you may write to.")


def write_rows(session: "Session", select_sql: str, path: Path | str, *, for_spreadsheet: bool = False) -> None:
    """Write a query's rows as Parquet, CSV or JSON Lines, by the path's suffix.

    No value is altered, unless `for_spreadsheet`: then a CSV cell that would run as a formula gets a leading `'`.
    """
    import duckdb

    check_output_path(path)
    options = _COPY_OPTIONS[Path(path).suffix.lower()]
    if for_spreadsheet and options.startswith(_CSV):
        select_sql = _without_formulas(session, select_sql)
    with _replacing(Path(path)) as draft:
        try:
            session.execute(f"copy ({select_sql}) to {quote_text(str(draft))} ({options}, use_tmp_file false)")
        except duckdb.IOException as error:
            raise OSError(0, str(error).replace(str(draft), str(path))) from error


def write_text(path: Path | str, text: str) -> None:
    """Write UTF-8 text. A device or a pipe, such as /dev/stdout, is written to directly."""
    with _replacing(Path(path)) as draft:
        draft.write_bytes(text.encode(errors="backslashreplace"))


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once the block ends well."""
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        target = path.resolve()  # a symbolic link stays one
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".preflight-{os.urandom(6).hex()}.part")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PreflightError(f"{path} cannot be written: {error.strerror}. Name another path.") from error


def _without_formulas(session: "Session", select_sql: str) -> str:
    import re

    names = session.db.sql(select_sql).columns
    cells = []
    for position, name in enumerate(names):
        text = f"c{position}::varchar"
        runs = f"regexp_matches({text}, '{_FORMULA}') and not regexp_full_match({text}, '{_PLAIN_NUMBER}')"
        heading = "'" + name if re.match(_FORMULA, name) else name
        cells.append(f"case when {runs} then '''' || {text} else {text} end as {quote_name(heading)}")
    return f"select {', '.join(cells)} from ({select_sql}) t({', '.join(f'c{i}' for i in range(len(names)))})"
