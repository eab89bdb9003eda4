"""YAML with positions, read so that every problem in a file is reported at once."""
