"""A contract's rules, for a reader who does not know its YAML."""

from preflight.contract import rules
from preflight.schema.values import show_value
from preflight.text import duration, listed, plural


def in_words(rule: rules.Rule) -> str:
    terms = [f"tolerates {rule.tolerance}"] if rule.tolerance else []
    terms += [f"action: {rule.action}"] if rule.action else []
    return _demand(rule) + (f" ({', '.join(terms)})" if terms else "")


def _demand(rule: rules.Rule) -> str:
    several = f" ({', '.join(rule.columns)})" if len(rule.columns) > 1 else ""
    match rule:
        case rules.Unique():
            return ("primary key" if rule.is_key else "unique") + several
        case rules.Conditional():
            return rule.sql if rule.check == "expect" else f"empty only when {rule.sql}"
        case rules.Allowed():
            return "one of " + ", ".join(map(show_value, rule.values))
        case rules.Bound():
            words = {"min": ("at least", "above"), "max": ("at most", "below")}[rule.check]
            return f"{words[rule.exclusive]} {show_value(rule.value)}"
        case rules.Length():
            return f"at {'least' if rule.check == 'min_length' else 'most'} {plural(rule.length, 'character')}"
        case rules.Pattern():
            return f"matches {rule.pattern}"
        case rules.References():
            return f"{several} found in {rule.dataset}.{', '.join(rule.other_columns)}".strip()
        case rules.RowCount():
            ends = [f"at {end} {n:,}" for end, n in (("least", rule.min), ("most", rule.max)) if n is not None]
            return f"rows in a batch: {listed(ends)}"
        case rules.Freshness():
            return f"the newest {rule.columns[0]} is at most {duration(rule.max_age)} old"
        case rules.Shift() if rule.factor:
            return f"median within {show_value(rule.factor)}× of the usual"
        case rules.Reconcile():
            within = f" within {rule.within}" if rule.within else ""
            by = f", for each {listed(rule.columns)}" if rule.columns else ""
            return f"{rule.value} equals {rule.other} of {rule.dataset}{within}{by}"
        case rules.Query():
            return rule.sql
        case rules.Unenforced():
            return f"not enforced: {rule.reason}"
    return rule.check.replace("_", " ")
