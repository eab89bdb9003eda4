import bz2
import gzip
import io
import lzma
import zipfile
from importlib import import_module

import pytest

from preflight.sources import archives, is_data_file, limits

zstd = import_module(next(module for name, _, module in archives._COMPRESSIONS if name == "zstd"))
CONTENT = b"n\n" + b"".join(b"%d\n" % n for n in range(3000))


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


PACKERS = {".gz": gzip.compress, ".zst": zstd.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
PACKERS[".zip"] = lambda data: zipped({"a.csv": data})


@pytest.mark.parametrize("suffix", PACKERS)
def test_each_compression_whole_cut_and_too_large(reader, monkeypatch, suffix):
    packed, name = PACKERS[suffix](CONTENT), f"a.csv{suffix}"
    assert is_data_file(reader.folder / name)
    assert reader.file(packed, "n", name=name).rows == [(str(n),) for n in range(3000)]
    assert "cut short" in reader.refusal(packed[:-30], "n", name=name)
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED", 2**20)
    assert "unpack it first" in reader.refusal(PACKERS[suffix](b"1\n" * 2**20), name=name)


@pytest.mark.parametrize("suffix", [".gz", ".zst", ".bz2", ".xz"])
def test_streams_that_were_joined_are_all_read(reader, suffix):
    assert reader.file(PACKERS[suffix](b"n\n1\n") + PACKERS[suffix](b"2\n"), "n").rows == [("1",), ("2",)]


def test_which_members_are_the_batch(reader):
    content = zipped({"in/a.csv": "n\n1\n", "README.txt": "Hello", "__MACOSX/in/a.csv": "\0", "b.dat": "n\n2\n"})
    assert reader.file(content, "n", name="a.zip").rows == [("1",)]
    assert reader.file(content, "n", name="a.zip", members="a.*").rows == [("1",)]
    assert reader.file(content, "n", name="a.zip", members="*.dat").rows == [("2",)]
    assert "no file like c*: it holds in/a.csv" in reader.refusal(content, "n", name="a.zip", members="c*")
    assert "holds nothing" in reader.refusal(zipped({}), "n", name="a.zip")
