"""Runs the local executor's rules on a batch that is given as a query, with no file."""

from datetime import datetime

from preflight.local.batch_rules import BatchRules
from preflight.local.bitmap import Bitmap
from preflight.local.history import Past
from preflight.local.task import Task
from preflight.plan.checks import plan_for


def on_batch(session, contract, rows, history=()):
    """The findings and the profile. `history` are earlier profiles, newest first."""
    plan = plan_for(contract, lambda link, contract: None)
    with session.scope():
        bitmap = Bitmap(
            session, f"({rows})", {"none": "false"}, {name: name for name in contract.by_name}, is_numbered=False
        )
        task = Task(session, plan, datetime(2026, 1, 5), {})
        rules = BatchRules(task, bitmap, None, lambda key, needed: [Past(old) for old in history if key in old])
        return list(rules.findings([check for check in plan.checks if check.is_on_batch])), rules.profile
