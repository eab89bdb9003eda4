"""Reads the Open Data Contract Standard (ODCS 3.x), by translating each schema object into the native format."""

from preflight.contract.odcs.document import parse_odcs

__all__ = ["parse_odcs"]
