"""What is done about each kind of finding, and how the levels of that setting combine."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from preflight.errors import PreflightError
from preflight.schema.values import Tolerance, parse_tolerance
from preflight.text import listed, suggest

Action = Literal["ignore", "warn", "evolve", "quarantine", "block"]
Settings = Mapping[str, Action | Tolerance]

ACTIONS: tuple[Action, ...] = ("ignore", "warn", "evolve", "quarantine", "block")  # mildest first
DLT_WORDS: dict[str, Action] = {"freeze": "block", "discard_row": "quarantine", "discard_value": "ignore"}
TAKES: dict[str, tuple[Action, ...]] = {
    "missing_columns": ("warn", "block"),
    "extra_columns": ACTIONS,
    "respelled_columns": ("ignore", "warn", "block"),
    "changed_types": ("warn", "block"),
    "bad_values": ACTIONS,
    "broken_rules": ("warn", "quarantine", "block"),
    "unknown_files": ("ignore", "warn", "evolve", "block"),
}


class Enforcement(NamedTuple):
    missing_columns: Action = "block"
    extra_columns: Action = "warn"
    respelled_columns: Action = "warn"
    changed_types: Action = "block"
    bad_values: Action = "quarantine"
    broken_rules: Action = "quarantine"
    unknown_files: Action = "warn"
    quarantine_limit: Tolerance = Tolerance(Decimal(5), is_percent=True)

    def updated(self, settings: Settings) -> "Enforcement":
        changes: dict[str, Any] = dict(settings)
        return self._replace(**changes)

    @property
    def empties_bad_values(self) -> bool:
        """Whether a row with a bad value loads all the same, without that value."""
        return self.bad_values in ("ignore", "warn", "evolve")


def holds_rows(action: Action) -> bool:
    return action in ("quarantine", "block")


def parse_action(word: str, takes: tuple[Action, ...] = ACTIONS) -> Action:
    name = word.strip().lower()
    for action in takes:
        if action == DLT_WORDS.get(name, name):
            return action
    raise ValueError(f"{word} is not an action here. Use {listed(takes, 'or')}.")


def parse_setting(key: str, word: str) -> Action | Tolerance:
    if key == "quarantine_limit":
        return parse_tolerance(word)
    if key not in TAKES:
        raise ValueError(f"{key} is not an enforcement key. {suggest(key, Enforcement._fields)}")
    return parse_action(word, TAKES[key])


def parse_one_word(word: str) -> Settings:
    """One word sets every key that takes it, but a harmless new column must not quarantine every row."""
    action = parse_action(word)
    spared = "extra_columns" if action == "quarantine" else None
    return {key: action for key, takes in TAKES.items() if action in takes and key != spared}


def parse_overrides(options: str | Iterable[str] | Mapping[str, str]) -> Settings:
    """The values of `--enforce`, each `ACTION` or `KEY=ACTION`; the later wins."""
    if isinstance(options, Mapping):
        options = [f"{key}={word}" for key, word in options.items()]
    settings: dict[str, Action | Tolerance] = {}
    for option in [options] if isinstance(options, str) else options:
        key, has_key, word = option.partition("=")
        try:
            settings.update({key.strip(): parse_setting(key.strip(), word)} if has_key else parse_one_word(option))
        except ValueError as error:
            raise PreflightError(f"--enforce {option}: {error}") from None
    return settings
