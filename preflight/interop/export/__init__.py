"""A contract in other forms."""
