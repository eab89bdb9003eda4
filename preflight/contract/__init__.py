"""What a contract is, and how its YAML is read. Nothing here touches data or DuckDB."""
