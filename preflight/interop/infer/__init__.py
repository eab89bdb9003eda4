"""Drafts contracts from data, dbt and Pydantic, and updates them from a batch."""
