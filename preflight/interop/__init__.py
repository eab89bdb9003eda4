"""Contracts from data, dbt and Pydantic, and contracts in other forms."""
