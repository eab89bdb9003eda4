"""The static site. Each page is one file that needs no script and no network."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from preflight.errors import PreflightError
from preflight.files import write_text
from preflight.reports.site import charts, deliveries, findings
from preflight.reports.site.datasets import DatasetPage
from preflight.text import duration, plural, printable

_MARK = '<meta name="generator" content="preflight report">'
# HTML has no escape for these. They steer a terminal that shows the page, or reorder the text around them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def write_site(
    folder: Path,
    datasets: Sequence[DatasetPage],
    *,
    now: datetime,
    has_warehouse: bool,
    show_values: bool,
    notes: Sequence[str] = (),
) -> Path:
    """Returns the first page. Pages of an earlier site are deleted, since they may show values; no other file is."""
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"now": now, "has_warehouse": has_warehouse, "show_values": show_values, "mark": _MARK}
    templates.globals |= {"frame": charts, "findings": findings, "deliveries": deliveries}
    templates.filters |= {"duration": duration, "plural": plural, "grouped": "{:,}".format}
    ordered = sorted(datasets, key=lambda dataset: (dataset.contract.dataset.casefold(), dataset.contract.version))
    pages = {folder / each.page: templates.get_template("dataset.jinja").render(dataset=each) for each in ordered}
    index = folder / "index.html"
    owners = deliveries.by_owner((each.contract, each.recent_batches, each.incidents) for each in ordered)
    pages[index] = templates.get_template("overview.jinja").render(datasets=ordered, notes=notes, owners=owners)

    if folder.exists() and not folder.is_dir():
        raise PreflightError(f"{folder} is a file, and the report is a folder of pages. Name a folder with --output.")
    earlier = {path for path in folder.glob("*.html") if _is_ours(path)}
    if foreign := [path for path in pages if path.exists() and path not in earlier]:
        raise PreflightError(f"{foreign[0]} was not written by preflight. Name another folder with --output.")
    for path in earlier - set(pages):
        path.unlink()
    for path, page in pages.items():
        write_text(path, _CONTROLS.sub(lambda found: printable(found[0]), page))
    return index


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as page:
        return _MARK.encode() in page.read(500)
