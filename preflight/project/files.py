"""The files and folders that contracts claim."""

import glob
import os
from pathlib import Path

from preflight.contract.model import Contract
from preflight.contract.placeholders import FilePattern, parse_pattern


def files_of(contract: Contract, root: Path) -> dict[str, list[Path]]:
    """What each of its patterns matches, in name order."""
    return {text: [path for path, fits in _candidates(text, root) if fits] for text in contract.files}


def near_misses(contract: Contract, root: Path) -> list[Path]:
    """What a pattern would match but for its period, such as a file of the 30th of February."""
    return [path for text in contract.files for path, fits in _candidates(text, root) if not fits]


def files_beside(contract: Contract, root: Path) -> list[Path]:
    """Every file in the folders that its patterns read."""
    patterns = [pattern for pattern in map(parse_pattern, contract.files) if not pattern.is_folder]
    folders = {os.path.dirname(pattern.glob) or "." for pattern in patterns}
    return sorted(
        {
            Path(os.path.normpath(root / name))
            for folder in folders
            for name in _names(f"{folder}/*", root)
            if (root / name).is_file()
        }
    )


def _candidates(text: str, root: Path) -> list[tuple[Path, bool]]:
    pattern = parse_pattern(text)
    names = _names(pattern.glob, root) or [pattern.glob]  # a plain name may have brackets in it
    return [
        (Path(os.path.normpath(root / name)), not pattern.groups or pattern.values(Path(name).as_posix()) is not None)
        for name in names
        if _is_batch(root / name, pattern)
    ]


def _is_batch(path: Path, pattern: FilePattern) -> bool:
    """A wildcard passes over a writer's own folders, such as `_temporary`."""
    if not pattern.is_folder:
        return path.is_file()
    return path.is_dir() and (not path.name.startswith("_") or os.path.basename(pattern.glob).startswith("_"))


def _names(pattern: str, root: Path) -> list[str]:
    return sorted(map(os.path.normpath, glob.glob(pattern, root_dir=root, recursive=True)), key=Path)
