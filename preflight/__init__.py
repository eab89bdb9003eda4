"""preflight: one data contract, enforced in the producer's CI, before the load and in dbt.

The names here are the whole public interface. Each is imported when first used, so that a check starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from preflight.api import quarantine
    from preflight.api.backtest import backtest
    from preflight.api.check import check
    from preflight.api.compile import compile
    from preflight.api.diff import diff
    from preflight.api.export import export
    from preflight.api.impact import impact
    from preflight.api.infer import infer
    from preflight.api.init import init
    from preflight.api.lint import lint
    from preflight.api.load import load
    from preflight.api.read_contract import read_contract
    from preflight.api.report import report
    from preflight.api.status import status
    from preflight.contract.model import Contract
    from preflight.errors import ContractBroken, PreflightError
    from preflight.plan.report import Report

__all__ = [
    "Contract", "ContractBroken", "PreflightError", "Report", "backtest", "check", "compile", "diff", "export",
    "impact", "infer", "init", "lint", "load", "quarantine", "read_contract", "report", "status",
]  # fmt: skip

_CLASSES = {
    "Contract": "contract.model",
    "ContractBroken": "errors",
    "PreflightError": "errors",
    "Report": "plan.report",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'preflight' has no attribute {name!r}")
    module = import_module(f"preflight.{_CLASSES.get(name, f'api.{name}')}")
    return module if name == "quarantine" else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
