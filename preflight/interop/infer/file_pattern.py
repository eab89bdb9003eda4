"""The `files` pattern for a draft: it matches the files that differ from a sample only in their date or number."""

import glob
import re

from preflight.contract.placeholders import parse_pattern
from preflight.schema.date_formats import MONTHS

_PERIOD = "|".join([*MONTHS, *(month[:3] for month in MONTHS), "sept", "q[1-4]", "w[0-9]{2}"])
_PART = rf"(?:[0-9]+(?:T[0-9]+)?Z?|(?i:{_PERIOD})[0-9]*)(?![A-Za-z0-9])"
STAMP = rf"(?<![A-Za-z0-9]){_PART}(?:[-_.T: ]{_PART})*|[0-9]{{4,}}(?:[-_][0-9]+)*"
# The same in a folder's name, as in 2026/01/22 or day=2026-01-22.
DATED_FOLDER = r"(?<![^/=])(?:19|20)[0-9]{2}(?:[-_]?[0-9]{2}){0,2}(?:/(?:\w+=)?[0-9]{1,2})*(?![^/])"
# What differs from run to run: a UUID, an id of Spark, Hadoop or Trino, or a long run of hexadecimal digits.
JOB_ID = (
    r"(?<![A-Za-z0-9])(?:(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:-[0-9]+)*(?:[-.]c[0-9]{3})?"
    r"|(?:tid-|application_|job_|attempt_)[0-9]{10,}(?:_[mr]?[0-9]*)*(?<!_)|[0-9]{8}_[0-9]{6}_[0-9]{5}_[a-z0-9]{5}"
    r"|(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{12,})(?![A-Za-z0-9])"
)
_YEAR, _MONTH, _DAY = "(?P<Y>(?:19|20)[0-9]{2})", "(?P<m>0[1-9]|1[0-2])", "(?P<d>0[1-9]|[12][0-9]|3[01])"
_NEXT = r"(?:[-_./]|/\w+=)"
# Only dates that can be read one way: the year first, or a day above 12.
_DATES = (
    rf"{_YEAR}{_NEXT}?{_MONTH}{_NEXT}?{_DAY}",
    rf"{_MONTH}[-_.](?P<d>1[3-9]|2[0-9]|3[01])[-_.]{_YEAR}",
    rf"(?P<d>1[3-9]|2[0-9]|3[01])[-_.]{_MONTH}[-_.]{_YEAR}",
    rf"{_YEAR}{_NEXT}{_MONTH}",
)
_TIME = r"(?:[T_ -]|/hour=|/hr=)(?P<H>[01][0-9]|2[0-3])(?:[-:]?(?P<M>[0-5][0-9])(?:[-:]?(?P<S>[0-5][0-9]))?)?"
_MARK = "\0"


def pattern_for(labels: list[str]) -> list[str]:
    """With a period, if each path has one date and nothing else that tells two batches of that date apart."""
    labels = [re.sub(JOB_ID, _MARK, label) for label in labels]
    dated = list(dict.fromkeys(map(_with_period, labels)))
    if all(dated) and len({parse_pattern(pattern).period for pattern in dated}) == 1:
        return dated
    return list(dict.fromkeys(map(_with_wildcards, labels)))


def _with_period(label: str) -> str:
    dates = (re.search(rf"(?<![0-9]){date}(?:{_TIME})?(?![0-9])", label) for date in _DATES)
    if not (found := next(filter(None, dates), None)):
        return ""
    before, after = label[: found.start()], label[found.end() :]
    is_numbered = any(re.search(rf"{STAMP}|{_MARK}", part) for part in (before.rpartition("/")[2], after))
    is_counter = found["H"] and not found["M"] and not re.search(r"(T|=)[0-9]{2}$", found[0])
    if is_numbered or is_counter or re.search(f"[{{}}{_MARK}]", before + after):
        return ""
    date_format = found[0]
    for part in sorted(filter(found.group, found.groupdict()), key=found.start, reverse=True):
        start, end = (at - found.start() for at in found.span(part))
        date_format = f"{date_format[:start]}%{part}{date_format[end:]}"
    name = "period" if found["H"] else "day" if "%d" in date_format else "month"
    suffix = "*" if after.startswith(".") else ""  # so that a resend named `_v2` is found
    return f"{glob.escape(before)}{{{name}:{date_format}}}{suffix}{glob.escape(after)}"


def _with_wildcards(label: str) -> str:
    folder, slash, name = label.rpartition("/")
    pieces = [glob.escape(piece) for piece in re.split(STAMP, name)]
    folder = re.sub(DATED_FOLDER, lambda dated: re.sub("[0-9][-_0-9]*", "*", dated[0]), glob.escape(folder))
    is_all_stamp = not pieces[0] and pieces[1].startswith(".")  # `*.csv` would claim every other dataset's files too
    if not pieces[0] and name[0].isdigit():
        name = "[0-9]*".join(pieces)
    else:
        name = ("*[0-9]" if is_all_stamp and name.partition(".")[0][-1].isdigit() else "*").join(pieces)
    return re.sub(rf"(?:\*[-_]?)?{_MARK}(?:[-_]?[*{_MARK}])*", "*", folder + slash + name).replace("{", "[{]")
