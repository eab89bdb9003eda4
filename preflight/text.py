"""Small helpers that keep messages alike."""

from collections.abc import Iterable, Sequence
from datetime import timedelta


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def verb(count: int, singular: str) -> str:
    """The verb that agrees with so many rows: `is` or `are`, `breaks` or `break`."""
    return singular if count == 1 else {"is": "are", "has": "have", "does": "do"}.get(singular, singular[:-1])


def share(count: int, total: int) -> str:
    return f"{plural(count, 'row')} ({percent(count, total)})"


def percent(part: int, whole: int) -> str:
    """A share for display, never rounded to 0% or 100% unless it is that."""
    if not part or not whole:
        return "0%"
    share = 100 * part / whole
    if share < 0.01:
        return "<0.01%"
    if part < whole and share > 99.99:
        return ">99.99%"
    return f"{share:.2f}".rstrip("0").rstrip(".") + "%"


def listed(items: Iterable[str], last: str = "and", most: int | None = None) -> str:
    """`a, b and c`; past `most` items, the rest are counted."""
    words = list(items)
    if most is not None and len(words) > most:
        return f"{', '.join(words[:most])} {last} {len(words) - most:,} more"
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def closest(word: str, choices: Sequence[str]) -> str | None:
    import difflib

    by_folded = {choice.casefold(): choice for choice in choices}
    found = difflib.get_close_matches(word.casefold()[:200], by_folded, n=1, cutoff=0.7)
    return by_folded[found[0]] if found else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """The sentence that follows "unknown X": the likely word, or else the choices."""
    options = list(choices)
    if near := closest(word, options):
        return f"Did you mean {near}?"
    return f"Use {listed(options, 'or', most=24)}." if options else ""


def duration(span: timedelta) -> str:
    """A span in its two largest units: `1d 12h`."""
    rest, parts = int(span.total_seconds()), []
    for unit, seconds in (("d", 86400), ("h", 3600), ("m", 60), ("s", 1)):
        count, rest = divmod(rest, seconds)
        if count:
            parts.append(f"{count}{unit}")
    return " ".join(parts[:2]) or "0s"


def addressed(owner: str, contact: str | None) -> str:
    return f"{owner} <{contact}>" if contact else owner


def printable(text: str) -> str:
    """Text with control and invisible characters escaped, so that it cannot steer a terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
