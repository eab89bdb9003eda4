"""Checks a set of changed contracts: versions, compatibility, notice and proof."""

from collections.abc import Iterator, Sequence
from datetime import date

from preflight.contract.model import Contract
from preflight.evolution.diff.change import REMOVALS, Change, version_needed
from preflight.evolution.diff.changes import changes_between
from preflight.evolution.diff.notice import NoticePeriod, Refusal, milder_way
from preflight.evolution.diff.report import ContractDiff
from preflight.evolution.impact import Evidence, found_readers
from preflight.evolution.impact.readers import Reader, declared_readers, of_columns
from preflight.text import listed, plural


class Gate:
    def __init__(self, olds: Sequence[Contract], news: Sequence[Contract], today: date, evidence: Evidence) -> None:
        self.olds, self.news, self.today, self.evidence = olds, news, today, evidence

    def compare(self) -> Iterator[ContractDiff]:
        """A major is compared with itself. A new one is compared with the major before it."""
        for dataset in sorted({contract.dataset for contract in (*self.olds, *self.news)}):
            olds, news = ({c.version.major: c for c in side if c.dataset == dataset} for side in (self.olds, self.news))
            gone = olds.keys() - news.keys()
            for major, new in sorted(news.items()):
                base = max((known for known in olds if known <= major), default=min(gone, default=None))
                if base is None:
                    added = Change("contract_added", None, "a new contract", new.position, new=str(new.version))
                    yield ContractDiff(None, new, (added,))
                else:
                    gone -= {base}
                    yield self._changed(olds[base], new, news.get(base) if base != major else None)
            yield from (self._removed(olds[major]) for major in sorted(gone))

    def _changed(self, old: Contract, new: Contract, still_standing: Contract | None) -> ContractDiff:
        changes = changes_between(old, new, self.today)
        consumers, readers = self._affected(old, changes)
        refusals = [
            *_version_refusals(old, new, changes),
            *_compatibility_refusals(old, new, changes),
            *NoticePeriod(old, self.today).refusals(changes, still_standing),
            *(() if still_standing else _proof_refusals(old, changes, readers)),
        ]
        return ContractDiff(old, new, changes, tuple(refusals), consumers, readers)

    def _removed(self, old: Contract) -> ContractDiff:
        is_allowed, notice = "contract_removed" in old.change_policy.allow, NoticePeriod(old, self.today)
        gone = Change(
            "contract_removed", None, "the contract is gone", old.position, str(old.version), None, False, False
        )
        consumers, readers = self._affected(old, [gone])
        refusals = [] if is_allowed or notice.major_has_ended else [notice.for_contract_removal()]
        return ContractDiff(old, None, (gone,), (*refusals, *_proof_refusals(old, [gone], readers)), consumers, readers)

    def _affected(self, old: Contract, changes: Sequence[Change]) -> tuple[tuple[str, ...], tuple[Reader, ...]]:
        """The listed consumers that the changes break, and the other readers. The old list counts, not the new."""
        hurting = [change for change in changes if "consumers" in change.breaks]
        if not hurting:
            return (), ()
        columns = {name for change in hurting for name in change.columns or old.by_name}
        declared = list(declared_readers(old, self.olds))
        consumers, contracts = declared[: len(old.consumers)], declared[len(old.consumers) :]
        others = of_columns([*contracts, *found_readers(old, self.evidence)], columns)
        is_whole = not all(change.columns for change in hurting)
        return tuple(r.name for r in (consumers if is_whole else of_columns(consumers, columns))), tuple(others)


def _version_refusals(old: Contract, new: Contract, changes: Sequence[Change]) -> Iterator[Refusal]:
    if new.version < (least := version_needed(old.version, changes)):
        step = " Or: ".join([f"Write `version: {least}`.", *milder_way(changes)])
        yield Refusal(f"{new.version} must be {least} or higher", (step,), new.position_of("version"))


def _compatibility_refusals(old: Contract, new: Contract, changes: Sequence[Change]) -> Iterator[Refusal]:
    policy = old.change_policy.compatibility
    if old.version.major != new.version.major:
        return
    for way in ("backward", "forward"):
        against = [change for change in changes if not getattr(change, way)]
        if policy not in (way, "full") or not against:
            continue
        step = f"Release it as {old.version.major + 1}.0.0."
        if all(change.kind == "column_added" for change in against) and way == "backward":
            step = "Give each new column `may_be_absent: true`, so that data without it still passes."
        labels = listed(dict.fromkeys(change.label for change in against), most=5)
        message = f"change_policy asks for {way} compatibility within {old.major_name}, which is lost by {labels}"
        yield Refusal(message, (step,), against[0].position)


def _proof_refusals(old: Contract, changes: Sequence[Change], readers: Sequence[Reader]) -> Iterator[Refusal]:
    for change in (change for change in changes if change.kind in REMOVALS):
        queries = of_columns([reader for reader in readers if reader.type == "query"], change.columns or old.by_name)
        name = change.subject or old.dataset
        if sure := [query.name for query in queries if not query.is_unknown]:
            message = f"{name} is still read by {plural(len(sure), 'logged query', 'logged queries')}"
            step = f"Move {listed(sure, most=5)} off it, then prove it again with a fresh log."
            yield Refusal(message, (step,), change.position)
        if unsure := [query.name for query in queries if query.is_unknown]:
            message = f"{name} may be read by {plural(len(unsure), 'query', 'queries')} that could not be followed"
            step = f"Read {listed(unsure, most=5)} yourself, and take out of the log what does not use {name}."
            yield Refusal(message, (step,), change.position)
