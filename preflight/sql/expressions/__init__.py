"""A contract's own SQL: the sandbox that confines it, and its translation for other engines."""
