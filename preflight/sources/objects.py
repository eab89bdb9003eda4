"""Batches in S3, Google Cloud Storage and Azure, through obstore. Each object is downloaded as it was listed."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from preflight.contract.placeholders import parse_pattern
from preflight.errors import PreflightError, disk_error, import_extra
from preflight.files import has_secret
from preflight.sources.batch import ICEBERG_METADATA, Batch
from preflight.sources.remote_errors import reason_without_secrets
from preflight.sources.snapshots import snapshot
from preflight.sql.session import Session
from preflight.text import listed

_SETTINGS = {
    "s3": "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL",
    "gs": "GOOGLE_APPLICATION_CREDENTIALS",
    "az": "AZURE_STORAGE_ACCOUNT_NAME and its key or token",
}
_RETRIES = {"max_retries": 5}


class Object(NamedTuple):
    size: int
    etag: str


Listing = Mapping[str, Object]  # by key


class Bucket:
    """`tables` has the kind of table in each folder, as far as the listings have shown."""

    def __init__(self, url: str, session: Session) -> None:
        self.url, self.session, self._scheme = url, session, url.partition(":")[0]
        self.tables: dict[Path, str] = {}
        if self._scheme not in _SETTINGS:
            schemes = listed((f"{scheme}://" for scheme in _SETTINGS), "or")
            raise PreflightError(f"{url} is not in an object store that can be read. Use {schemes}, or a pipe.")
        self._obstore = import_extra("obstore", "cloud", f"Reading {self._scheme}://")
        with self._explained("", "opened"):
            self._store = self._obstore.store.from_url(
                url, client_options=_client_options(self._scheme), retry_config=_RETRIES
            )

    def head(self, key: str) -> Object | None:
        with self._explained(key, "read"):
            try:
                return _object(self._store.head(key))
            except FileNotFoundError:
                return None

    def list(self, folder: str, *, is_deep: bool = True) -> Listing:
        with self._explained(folder, "listed"):
            if is_deep:
                found, folders = self._store.list(folder or None).collect(), []
            else:
                level = self._store.list_with_delimiter(folder or None)
                found, folders = level["objects"], [f"{prefix}/" for prefix in level["common_prefixes"]]
        objects = {meta["path"]: _object(meta) for meta in found}
        for key in (*objects, *folders):
            table, is_delta, _ = f"/{key}".partition("/_delta_log/")
            above, is_iceberg, name = f"/{key}".rpartition("/metadata/")
            if is_delta or (is_iceberg and ICEBERG_METADATA.fullmatch(name)):
                self.tables[Path(self.url + (table if is_delta else above))] = "Delta" if is_delta else "Iceberg"
        return objects

    def download(self, key: str, wanted: Object, path: Path) -> None:
        draft = path.with_suffix(".part")
        with self._explained(key, "downloaded"), draft.open("wb") as file:
            try:
                file.writelines(self._store.get(key, options={"if_match": wanted.etag}).stream())
            except (FileNotFoundError, self._obstore.exceptions.BaseError) as error:
                # Where a download broke off and could not resume, the error has no class of its own.
                if not isinstance(error, FileNotFoundError) and "Request precondition failure" not in str(error):
                    raise
                draft.unlink()
        if draft.exists() and draft.stat().st_size == wanted.size:
            draft.rename(path)
            return
        raise PreflightError(f"{self.url}/{key} changed while it was being read, so none of it was used. Run again.")

    def file(self, key: str, found: Object, label: str | None = None) -> Batch:
        url = f"{self.url}/{key}"
        if label is None and ICEBERG_METADATA.fullmatch(key.rpartition("/")[2]):
            return snapshot("Iceberg", url, url, self.session)
        copy = self.session.scratch / self.session.new_name("object")
        return ObjectFile(label or url, copy, name=url, bucket=self, key=key, found=found)

    def folder(self, key: str, inside: Listing) -> Batch:
        url = f"{self.url}/{key}".rstrip("/")
        if self.tables.get(Path(url)) == "Delta":
            return snapshot("Delta", url, url, self.session)
        return ObjectFolder(url, self.session.scratch / "none", name=url, bucket=self, key=key, inside=inside)

    @contextmanager
    def _explained(self, key: str, done: str) -> Iterator[None]:
        try:
            yield
        except (self._obstore.exceptions.BaseError, OSError, ValueError) as error:
            raise disk_error(error) or PreflightError(
                f"{self.url}/{key} could not be {done}: {reason_without_secrets(error)}. Check that the server can be"
                f" reached, the bucket's name, and {_SETTINGS[self._scheme]}."
            ) from None


@dataclass(frozen=True, kw_only=True)
class _InBucket(Batch):
    bucket: Bucket = field(compare=False)
    key: str

    def table_at(self, folder: Path) -> str | None:
        return self.bucket.tables.get(folder)

    def has_changed(self) -> bool:
        """What was downloaded is one whole version."""
        return False


@dataclass(frozen=True, kw_only=True)
class ObjectFile(_InBucket):
    found: Object

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.found)

    @property
    def size(self) -> int:
        return self.found.size

    def fetch(self) -> Path:
        if not self.path.exists():
            self.bucket.download(self.key, self.found, self.path)
            self.digest  # noqa: B018 (the copy goes with its batch's scope, and the digest may be asked for later)
        return self.path


@dataclass(frozen=True, kw_only=True)
class ObjectFolder(_InBucket):
    inside: Listing = field(compare=False)
    is_folder = True

    @cached_property
    def parts(self) -> tuple[Batch, ...]:
        return tuple(self.bucket.file(key, self.inside[key], name) for name, key in self._keys(self.inside).items())

    @property
    def fingerprint(self) -> str:
        return self._fingerprint(self.inside)

    def has_file(self, name: str) -> bool:
        return f"{self.key}/{name}".lstrip("/") in self.inside

    def has_changed(self) -> bool:
        return self._fingerprint(self.bucket.list(self.key)) != self.fingerprint

    def _keys(self, inside: Listing) -> dict[str, str]:
        """The key of each part, by its name within the folder."""
        names = {key[len(self.key) :].lstrip("/"): key for key, found in inside.items() if found.size}
        visible = (name for name in names if name != self.marker and not re.search("(^|/)[_.]", name))
        return {name: names[name] for name in sorted(visible, key=Path)}

    def _fingerprint(self, inside: Listing) -> str:
        import hashlib

        parts = [(name, _fingerprint(inside[key])) for name, key in self._keys(inside).items()]
        return hashlib.sha256(repr(parts).encode()).hexdigest()


class Stores:
    """Finds batches by URL. It keeps each listing."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._buckets: dict[str, Bucket] = {}
        self._listings: dict[tuple[str, str, bool], Listing] = {}

    def named(self, url: str) -> list[Batch]:
        """An object or a folder; or else, since no shell expands it, what the URL matches as a pattern."""
        if has_secret(url):
            raise PreflightError("The URL has a credential in it. Take that out, and set it in the environment.")
        bucket, key = self._split(url)
        found = bucket.head(key) if key and not url.endswith("/") else None
        if found and found.size:
            return [bucket.file(key, found)]
        if inside := {name: each for name, each in bucket.list(key).items() if name != key}:
            return [bucket.folder(key, inside)]
        if found:
            return [bucket.file(key, found)]
        if matched := re.search(r"[*?[]", key) and self.matching(url.rstrip("/"), is_folder=url.endswith("/")):
            return matched
        raise PreflightError(f"{url} is not there. Check the key, and the letter case in it.")

    def matching(self, wildcards: str, *, is_folder: bool) -> list[Batch]:
        """As on disk, a wildcard passes over names that start with a dot. A table may be named like a file."""
        bucket, pattern = self._split(wildcards)
        pattern += "/*" * pattern.endswith("**") * (not is_folder)
        wild = re.search(r"[*?[]", pattern)
        folder = pattern if is_folder and not wild else pattern[: wild.start() if wild else None].rpartition("/")[0]
        is_deep = is_folder or "/" in pattern[len(folder) + 1 :]
        if (bucket.url, folder, is_deep) not in self._listings:
            self._listings[bucket.url, folder, is_deep] = bucket.list(folder, is_deep=is_deep)
        listing, regex = self._listings[bucket.url, folder, is_deep], parse_pattern(pattern or ".").regex

        def is_match(key: str) -> bool:
            is_hidden = f"/{key}".count("/.") > f"/{pattern}".count("/.")
            return key == pattern or (bool(regex.fullmatch(key)) and not is_hidden)

        if not is_folder:
            # A console's marker for a folder is listed as an empty object, which is not there under that key.
            files = [
                bucket.file(k, found) for k, found in listing.items() if is_match(k) and (found.size or bucket.head(k))
            ]
            return files if files or wild else self.matching(wildcards, is_folder=True)
        folders: dict[str, dict[str, Object]] = defaultdict(dict)
        for key, found in listing.items():
            for above in filter(is_match, ("", *(key[: slash.start()] for slash in re.finditer("/", key)))):
                folders[above][key] = found
        return [bucket.folder(key, inside) for key, inside in folders.items() if key or not pattern]

    def _split(self, url: str) -> tuple[Bucket, str]:
        scheme, _, rest = url.partition(":")
        name, _, key = rest.strip("/").partition("/")
        if (base := f"{scheme}://{name}") not in self._buckets:
            self._buckets[base] = Bucket(base, self._session)
        return self._buckets[base], key


def _client_options(scheme: str) -> dict[str, str]:
    """The default limit of 30 s is for a whole request, which a large object outlasts.

    Once any option is given, obstore takes none from the environment, so those are passed on.
    """
    prefix = _SETTINGS[scheme].partition("_")[0]
    keys = ("allow_http", "proxy_url", "proxy_ca_certificate", "proxy_excludes", "connect_timeout", "read_timeout")
    given = {key: os.environ[name] for key in keys if (name := f"{prefix}_{key.upper()}") in os.environ}
    return {"timeout": "1d", "read_timeout": "30s"} | given


def _object(meta: Mapping[str, Any]) -> Object:
    return Object(meta["size"], meta["e_tag"])


def _fingerprint(found: Object) -> str:
    """Azure quotes an ETag in one reply and not in another."""
    return f"{found.etag.strip(chr(34))} {found.size}"
