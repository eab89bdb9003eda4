"""Data in memory, copied to a file."""

import json
from typing import Any

from preflight.readers.source import Source
from preflight.sql.session import Session


def spilled(data: Any, session: Session) -> Source:
    stem = session.scratch / session.new_name("data")
    if isinstance(data, list):
        path = stem.with_suffix(".jsonl")
        path.write_text("".join(json.dumps(row, default=str) + "\n" for row in data))
    else:
        path = stem.with_suffix(".parquet")
        session.db.register("_frame", data)
        session.db.table("_frame").write_parquet(str(path))
        session.db.unregister("_frame")
    return Source(f"<{type(data).__name__}>", path)
