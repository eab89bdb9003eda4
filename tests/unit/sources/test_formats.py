import pytest

from preflight.contract.formats import FORMATS
from preflight.files import decode
from preflight.sources.formats import reader_of


@pytest.mark.parametrize("key", FORMATS)
def test_each_format_has_a_reader(key):
    assert callable(reader_of(key).read) and not reader_of(key).recognises(b"id,note\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_contracts_and_logs_are_decoded_as_data_is(encoding):
    assert decode("owner: Köln £\n".encode(encoding)) == "owner: Köln £\n"
