"""Compares the columns of two contracts: names, types, units, aliases and deprecations."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from preflight.contract.model import Contract
from preflight.evolution.diff.change import Change, edit
from preflight.evolution.diff.pairing import Pair, Side, sql_of
from preflight.parsing.problems import Position
from preflight.rules.comparison import LOOSENED, TIGHTENED
from preflight.rules.implied import Convertible
from preflight.rules.shift import Shift
from preflight.rules.values import Required
from preflight.schema.columns import Alias, Column, Deprecation, name_key
from preflight.schema.enforcement import holds_rows
from preflight.schema.types import ColumnType


def column_changes(pair: Pair) -> Iterator[Change]:
    for old in pair.old.columns:
        if old.name in pair.removed:
            yield from [] if old.holder in pair.removed else [_removed(pair, old)]
        else:
            changes = _kept(pair, old, pair.new.by_name[pair.became[old.name]])
            yield from (replace(change, columns=(old.name,)) for change in changes)
            if old.dbt != (new := pair.new.by_name[pair.became[old.name]]).dbt:
                yield edit("metadata_changed", new.name, "dbt", old.dbt, new.dbt, new.position_of("dbt"))
    described = {pair.became.get(column.holder or "") for column in pair.old.columns}
    for new in (new for new in pair.added.values() if new.holder not in pair.added):
        is_required = pair.after.needs_value(new)
        what = f"a new {new.type} {'field' if new.within else 'column'}"
        yield Change(
            TIGHTENED if _is_items(new) else "required_column_added" if is_required else "column_added",
            new.name,
            (f"each item is now {new.type}" if _is_items(new) else what) + ", which must be filled" * is_required,
            new.position,
            new=str(new.type),
            backward=new.may_be_absent and not is_required and (not new.within or new.holder in described),
            forward=not holds_rows(pair.old.enforcement.extra_columns),
        )


def wording_changes(subject: str | None, old: Column | Contract, new: Column | Contract) -> Iterator[Change]:
    if (old.description or "").split() != (new.description or "").split():
        was, now = (f'"{" ".join(text.split())}"' if text else None for text in (old.description, new.description))
        change = edit("description_changed", subject, "description", was, now, new.position_of("description"))
        yield replace(change, old=old.description, new=new.description)
    if (old.meta or None) != (new.meta or None):
        yield edit("metadata_changed", subject, "meta", old.meta, new.meta, new.position_of("meta"))


def deprecation_changes(
    subject: str | None, old: Deprecation | None, new: Deprecation | None, at: Position
) -> Iterator[Change]:
    if old == new:
        return
    was, now = _promise(old), _promise(new)
    if new is None:
        yield Change("metadata_changed", subject, "its deprecation is withdrawn", at, was)
    else:
        announces = _if_sooner(new.remove_after, old.remove_after if old else None)
        message = f"was {was}; is {now}" if was else f"is {now}"
        yield Change("deprecation_added", subject, message, at, was, now, announces=announces)


def _is_items(column: Column) -> bool:
    return bool(column.within) and column.key is None


def _removed(pair: Pair, old: Column) -> Change:
    heir = pair.heirs.get(old.name)
    if _is_items(old):
        at = pair.new.position_of("columns")
        return Change(
            LOOSENED, old.name, "an item may now be anything", at, str(old.type), forward=False, columns=(old.name,)
        )
    return Change(
        "column_removed",
        old.name,
        f"the {'field' if old.within else 'column'} is gone" + (f"; {heir} replaces it" if heir else ""),
        pair.new.position_of("columns"),
        old=str(old.type),
        backward=not holds_rows(pair.new.enforcement.extra_columns),
        forward=old.may_be_absent and not pair.before.needs_value(old) and not old.within,
        columns=(old.name,),
    )


def _kept(pair: Pair, old: Column, new: Column) -> Iterator[Change]:
    name = new.name
    backward, forward = _answers_to(pair.new, new, old, pair), _answers_to(pair.old, old, new, pair)
    if old.key != new.key if old.within else old.name != name:
        yield Change("column_renamed", old.name, f"is now {name}", new.position, old.name, name, backward, forward)
    if (old.path or new.path) and old.paths[0] != new.paths[0]:
        kind, at = "reading_changed" if backward else TIGHTENED, new.position_of("path")
        yield edit(kind, name, "path", old.comes_as, new.comes_as, at, backward=backward, forward=forward)
    if old.only_warns != (now := new.only_warns) and not old.within:
        words, at = ("enforce", "warn"), new.position_of("nested")
        yield edit(
            LOOSENED if now else TIGHTENED,
            name,
            "nested",
            words[not now],
            words[now],
            at,
            backward=now,
            forward=not now,
        )
    if old.type != new.type:
        backward, forward = _takes(pair.after, new, old.type), _takes(pair.before, old, new.type)
        kind = "type_widened" if _is_wider(new.type, old.type) else "type_changed"
        yield edit(kind, name, "type", old.type, new.type, new.position_of("type"), backward=backward, forward=forward)
    if old.unit != new.unit:
        is_first = old.unit is None  # naming a unit at last changes no value
        kind, at = "metadata_changed" if is_first else "unit_changed", new.position_of("unit")
        yield edit(kind, name, "unit", old.unit, new.unit, at, backward=is_first, forward=is_first)
    if old.may_be_absent != (now := new.may_be_absent):
        kind, at = LOOSENED if now else TIGHTENED, new.position_of("may_be_absent")
        replaced = (
            gone for gone, heir in pair.heirs.items() if heir == name and pair.removed[gone].may_be_absent == now
        )
        change = edit(kind, name, "may_be_absent", not now, now, at, backward=now, forward=not now)
        yield replace(change, part_of=next(replaced, None))
    if old.formats != new.formats:
        backward, forward = _extends(new.formats, old.formats), _extends(old.formats, new.formats)
        at = new.position_of("format")
        yield edit("reading_changed", name, "format", old.formats, new.formats, at, backward=backward, forward=forward)
    if old.truncate != (now := new.truncate):
        at = new.position_of("truncate")
        yield edit("reading_changed", name, "truncate", not now, now, at, backward=now, forward=not now)
    if old.sensitive != (now := new.sensitive):
        yield edit("metadata_changed", name, "sensitive", not now, now, new.position_of("sensitive"))
    yield from _alias_changes(pair, old, new)
    yield from _replacement_changes(pair, old, new)
    yield from wording_changes(name, old, new)


def _answers_to(contract: Contract, column: Column, other: Column, pair: Pair) -> bool:
    """Whether the column is found in data that is written for the other."""
    own, (top, *steps) = column.paths[0], other.paths[0]
    if other.paths[0] in (own, *(column.path_of(a.name) for a in column.aliases if not a.has_expired(pair.today))):
        return True
    is_respelled = name_key(str(top)) == name_key(str(own[0])) and own[1:] == tuple(steps) and not column.within
    return is_respelled and contract.enforcement.respelled_columns != "block"


def _is_wider(new: ColumnType, old: ColumnType) -> bool:
    if not new.holds_all_of(old) or (old.family, new.family) in (("numeric", "integer"), ("json", "text")):
        return False  # 1e3 is a numeric and no integer; a JSON object is no text
    return not old.holds_all_of(new) or new == ColumnType(old.family)


def _takes(side: Side, column: Column, other: ColumnType) -> bool:
    """Whether the column is sure to accept what it would as the other type."""
    own = column.type
    if not (_is_wider(own, other) or {own.family, other.family} == {"timestamp", "timestamptz"}):
        return False
    rules = [rule for rule in side.rules_on[column.name] if not isinstance(rule, Convertible | Required | Shift)]
    if own.family == other.family == "text" or not rules:
        return True
    # Rules meet values that the narrower type had emptied, rounded or lower-cased, and SQL may depend on the type.
    meets_other_values = side.contract.enforcement.empties_bad_values or other.family in ("float", "uuid")
    return not meets_other_values and (own.family == other.family or not any(map(sql_of, rules)))


def _extends(longer: tuple[str, ...], shorter: tuple[str, ...]) -> bool:
    return bool(shorter) and longer[: len(shorter)] == shorter


def _alias_changes(pair: Pair, old: Column, new: Column) -> Iterator[Change]:
    """The alias that keeps a renamed column's other name is part of the rename."""
    olds = {alias.name: alias for alias in old.aliases if alias.name != new.comes_as}
    news = {alias.name: alias for alias in new.aliases if alias.name != old.comes_as}
    at = new.position_of("aliases")
    for name in olds | news:
        was, now = olds.get(name), news.get(name)
        if was == now:
            continue
        worked, works = (alias is not None and not alias.has_expired(pair.today) for alias in (was, now))
        change = Change("alias_added", new.name, f"also comes as {_alias(now)}", at, _alias(was), _alias(now))
        if now is None or (worked and not works):
            message = f"the alias {_alias(was)} is gone" if worked else f"the expired alias {name} is gone"
            change = replace(change, kind="alias_removed", message=message, lapsed=not worked)
        elif was and (announces := _if_sooner(now.until, was.until)):
            message = f"the alias {name} ends after {announces}"
            change = replace(change, kind="deprecation_added", message=message, announces=announces)
        yield replace(change, backward=works or not worked, forward=worked or not works)


def _replacement_changes(pair: Pair, old: Column, new: Column) -> Iterator[Change]:
    """`replaced_by` brings the rule that both columns agree, which matters where both sides have both."""
    before, at = old.deprecated, new.position_of("deprecated")
    if before and before.replaced_by in pair.became:
        before = before._replace(replaced_by=pair.became[before.replaced_by])
    was, now = (deprecation.replaced_by if deprecation else None for deprecation in (before, new.deprecated))
    is_free = was == now or now is None or now in pair.added
    for change in deprecation_changes(new.name, before, new.deprecated, at):
        yield replace(change, backward=is_free)
    if was != now and was in pair.new.by_name:
        yield Change(LOOSENED, new.name, f"need not agree with {was} any more", at, was, now, forward=False)


def _if_sooner(new: date | None, old: date | None) -> date | None:
    return new if new and (old is None or new < old) else None


def _alias(alias: Alias | None) -> str | None:
    return None if alias is None else alias.name + (f" (until {alias.until})" if alias.until else "")


def _promise(deprecation: Deprecation | None) -> str | None:
    if deprecation is None:
        return None
    heir = f" in favour of {deprecation.replaced_by}" if deprecation.replaced_by else ""
    return f"deprecated{heir}" + (f", to go after {deprecation.remove_after}" if deprecation.remove_after else "")
