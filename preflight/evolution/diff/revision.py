"""Copies contracts out of a git commit, and leaves the work tree and the index alone."""

import io
import os
import subprocess
from pathlib import Path, PurePosixPath

from preflight.errors import PreflightError
from preflight.project.reading import SUFFIXES


def copy_from_git(ref: str, folder: Path, copy: Path) -> None:
    """Write the YAML files that `folder` had at `ref` into `copy`. The folder need not exist any more."""
    folder = folder.resolve()
    inside = next(path for path in (folder, *folder.parents) if path.is_dir())
    top = Path(os.fsdecode(_git(inside, "rev-parse", "--show-toplevel").rstrip(b"\r\n"))).resolve()
    copy.mkdir(parents=True, exist_ok=True)
    if ref == "HEAD" and not _git(top, "rev-list", "--all", "--max-count=1"):
        return  # a hook on the repository's first commit
    prefix = folder.relative_to(top).as_posix()
    listing = _git(top, "--literal-pathspecs", "ls-tree", "-r", "-z", commit := _commit(ref, top), "--", prefix)
    names = [os.fsdecode(entry.partition(b"\t")[2]) for entry in listing.split(b"\0") if entry]
    names = [name for name in names if name.lower().endswith((*SUFFIXES, ".json"))]
    asked = b"".join(os.fsencode(f"{commit}:{name}") + b"\n" for name in names)
    answers = io.BytesIO(_git(top, "cat-file", "--batch", "--follow-symlinks", given=asked))
    for name in names:
        header, below = answers.readline().split(), PurePosixPath(name).relative_to(prefix)
        if header[1:2] != [b"blob"] or ".." in below.parts:
            raise PreflightError(f"{name} cannot be read at {ref}: it leads out of the repository. Commit the file.")
        (copy / below).parent.mkdir(parents=True, exist_ok=True)
        (copy / below).write_bytes(answers.read(int(header[2]) + 1)[:-1])


def _commit(ref: str, top: Path) -> str:
    try:
        return _git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except PreflightError:
        raise PreflightError(
            f"git has no commit named {ref} here. Check the name. In CI, fetch it first: "
            "actions/checkout needs `fetch-depth: 0`, and a branch is then named like origin/main."
        ) from None


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    # A git hook sets these for the top of the work tree, and they mislead git in any other folder.
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=env, input=given, capture_output=True)
    except FileNotFoundError:
        raise PreflightError("--against needs git, which is not installed. Install it, or give OLD and NEW.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise PreflightError(f"--against needs a git repository at {folder}. git says: {said}\nOr give OLD and NEW.")
    return done.stdout
