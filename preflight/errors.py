"""The errors that mean "could not run". Bad data is never one of them: it gives a report."""


class PreflightError(Exception):
    """preflight could not run. The message names the cause and the remedy."""


class ContractBroken(PreflightError):
    """Raised only on request, by `Report.raise_for_verdict`."""
