"""One module for each engine, with all that it does differently."""

from functools import cache
from importlib import import_module

from preflight.sql.dialects.base import Dialect


@cache
def all_dialects() -> tuple[Dialect, ...]:
    """By name. A new module here is found by itself, and `check` imports only DuckDB's."""
    import pkgutil

    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return tuple(dict.fromkeys(v for module in modules for v in vars(module).values() if isinstance(v, Dialect)))


def dialect_of(adapter: str) -> Dialect | None:
    """The dialect for one of dbt's adapters."""
    return next((dialect for dialect in all_dialects() if adapter in (dialect.name, *dialect.other_adapters)), None)
