"""The files that contracts claim."""

import glob
import os
from pathlib import Path

from preflight.contract.model import Contract


def files_of(contract: Contract, root: Path) -> dict[str, list[Path]]:
    """What each of its patterns matches, in name order."""
    return {pattern: [path for path in _matches(pattern, root) if path.is_file()] for pattern in contract.files}


def files_beside(contract: Contract, root: Path) -> list[Path]:
    """Every file in the folders that its patterns read."""
    folders = {os.path.dirname(pattern) or "." for pattern in contract.files}
    return sorted({path for folder in folders for path in _matches(f"{folder}/*", root) if path.is_file()})


def _matches(pattern: str, root: Path) -> list[Path]:
    names = glob.glob(pattern, root_dir=root, recursive=True) or [pattern]  # a plain name may have brackets in it
    return sorted(Path(os.path.normpath(root / name)) for name in names)
