"""The file formats: what a contract and a file's name call each one. Its reader is in `preflight.sources`."""

from typing import NamedTuple


class FormatNames(NamedTuple):
    title: str
    reader: str  # a module of `preflight.sources` that is a `Format`
    suffixes: tuple[str, ...]
    synonyms: tuple[str, ...] = ()  # other words for it in `read.format`
    is_text: bool = False  # it is decoded before its reader sees it


# A file goes to the first that recognises it.
FORMATS = {
    "parquet": FormatNames("Parquet", "parquet", (".parquet", ".pq")),
    "avro": FormatNames("Avro", "avro", (".avro",)),
    "xlsx": FormatNames("Excel", "excel", (".xlsx", ".xlsm"), ("excel",)),
    "json": FormatNames("JSON", "json", (".json", ".jsonl", ".ndjson"), ("jsonl", "ndjson"), is_text=True),
    "csv": FormatNames("CSV", "csv", (".csv", ".tsv", ".psv", ".tab"), ("tsv",), is_text=True),
}
FORMAT_OF_WORD = {word: key for key, names in FORMATS.items() for word in (key, *names.synonyms)}
FORMAT_OF_SUFFIX = {suffix: key for key, names in FORMATS.items() for suffix in names.suffixes}
