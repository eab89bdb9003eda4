"""The errors that mean "could not run". Bad data is never one of them: it returns a report."""

import errno
import os
import re
import tempfile
from importlib import import_module
from typing import Any

_DISK_FAULTS = {
    errno.ENOSPC: "is full",
    errno.EDQUOT: "is over its quota",
    errno.EFBIG: "does not allow so large a file",
    errno.EROFS: "is read-only",
}


class PreflightError(Exception):
    """preflight could not run. The message names the cause and the remedy."""


class ContractBroken(PreflightError):
    """Raised only on request, by `Report.raise_for_verdict`."""


class DiskError(PreflightError):
    """A disk is full or read-only, which is no fault of the batch."""


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """A module that one of the package's extras installs."""
    try:
        return import_module(module)
    except ImportError as error:
        lacking = (error.name or module).partition(".")[0]
        raise PreflightError(f"{purpose} needs {lacking}. Run `pip install 'preflight-contracts[{extra}]'`.") from None


def disk_error(error: BaseException) -> DiskError | None:
    """The plain form of an OSError or of DuckDB's I/O error, if its cause is a full or read-only disk."""
    said = str(error)
    fault = next((words for code, words in _DISK_FAULTS.items() if os.strerror(code) in said), None)
    if "max_temp_directory_size" in said:  # DuckDB stops spilling before the disk is quite full.
        fault = _DISK_FAULTS[errno.ENOSPC]
    elif "No usable temporary directory" in said:
        fault = "is full or read-only"
    if fault is None:
        return None
    named = re.findall(r'file \\?"(.+?)\\?": ', said)
    path = str(getattr(error, "filename", None) or (named[-1] if named else ""))
    if not path or path.startswith(os.path.join(tempfile.gettempdir(), "preflight-")):
        return DiskError(f"The disk of the temporary folder {fault}. Set TMPDIR to a folder with room, and run again.")
    remedy = "Make it writable" if fault == _DISK_FAULTS[errno.EROFS] else "Make room there"
    return DiskError(f"The disk of {os.path.dirname(path) or path} {fault}. {remedy} or use another, and run again.")
