"""Checks a table where it is, with the portable audit. It only reads, and fetches only counts and examples."""
