"""preflight's own tables in a warehouse, and their stored formats."""
