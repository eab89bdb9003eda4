"""The limits on a data file. Each is far above real use, and past one comes a quick refusal."""

from preflight.contract.model import MAX_COLUMNS
from preflight.sources.table import Unreadable

MAX_RECORD = 16 * 2**20
MAX_TITLE_ROWS = 100
_ALWAYS_UNPACKED = 2**30
_MAX_PACKING_RATIO = 200


def record_too_long(line: int) -> Unreadable:
    return Unreadable(
        f"line {line:,} is longer than {MAX_RECORD >> 20} MiB, the limit for one record",
        "Check that the file has line ends, or ask for it as Parquet.",
    )


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Unreadable(
            f"the file has more than {MAX_COLUMNS:,} columns, the limit",
            "Check that it has one record on each line, or ask for fewer columns.",
        )


def check_unpacked_size(unpacked: int, packed: int) -> None:
    if unpacked > max(_ALWAYS_UNPACKED, packed * _MAX_PACKING_RATIO):
        raise Unreadable(
            f"the file unpacks to over {_ALWAYS_UNPACKED >> 30} GiB and {_MAX_PACKING_RATIO} times its size, the limit",
            "If it is really that large, unpack it first.",
        )
