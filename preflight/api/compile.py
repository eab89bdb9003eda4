from dataclasses import dataclass

from preflight.dbt.compile_errors import compile_errors, compile_warnings
from preflight.dbt.feed import feeds_for
from preflight.dbt.files import generated_files
from preflight.dbt.printer import Printer
from preflight.errors import PreflightError
from preflight.files import write_text
from preflight.parsing.problems import ContractError
from preflight.project.dbt_project import DbtProject
from preflight.project.project import PathLike, find_project


@dataclass(frozen=True)
class Compilation:
    """Paths from the project's root. Under `check`, `written` and `removed` are what a real run would do."""

    written: tuple[str, ...]
    removed: tuple[str, ...]
    unchanged: tuple[str, ...]
    warnings: tuple[str, ...]
    ok: bool


def compile(*, check: bool = False, project_dir: PathLike | None = None) -> Compilation:
    """Write every contract's dbt files, in `models/preflight/` and `tests/preflight/`, and remove those left over.

    No other file is touched. With `check`, nothing is written, and `ok` says whether the files are up to date.
    """
    project = find_project(project_dir)
    # An empty folder is no error here: the last contract's files must go too.
    contracts = project.require_valid() if project.contracts or project.problems or not project.folder.is_dir() else ()
    host = DbtProject(project.root)
    feeds = feeds_for(contracts, host)
    if problems := list(compile_errors(feeds, host)):
        raise ContractError(problems)
    printer = Printer()
    files = generated_files(feeds, host, printer)
    if problems := [problem for engine, problem in printer.problems if engine in host.adapters]:
        raise ContractError(problems)
    warnings = [p._replace(message=f"{p.message} Until then it fails there.") for _, p in printer.problems]
    warnings += compile_warnings(feeds, host)
    ours = host.generated_files()
    if foreign := next((path for path in files if path.exists() and path not in ours), None):
        raise PreflightError(f"{host.relative(foreign)} was not written by preflight, and is in the way. Move it.")
    stale = [path for path, text in files.items() if path not in ours or path.read_text("utf-8", "replace") != text]
    gone = [path for path in ours if path not in files]
    if not check:
        try:
            for path in gone:
                path.unlink()
                if not any(path.parent.iterdir()):
                    path.parent.rmdir()
            for path in stale:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_text(path, files[path])
        except OSError as error:
            raise PreflightError(f"{error.filename} cannot be written: {error.strerror}.") from None
    return Compilation(
        written=tuple(map(host.relative, stale)),
        removed=tuple(map(host.relative, gone)),
        unchanged=tuple(host.relative(path) for path in files if path not in stale),
        warnings=tuple(map(str, sorted(set(warnings)))),
        ok=not (check and (stale or gone)),
    )
