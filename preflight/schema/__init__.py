"""Types, values, columns and enforcement: the terms in which rules and contracts are written."""
