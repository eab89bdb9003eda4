from concurrent.futures import Future

from preflight.warehouse.targets.streaming import _follow


def test_a_gap_in_the_file_is_waited_for_and_a_real_zero_is_passed_on(tmp_path):
    path, writing = tmp_path / "rows", Future()
    with path.open("wb", buffering=0) as writer, path.open("rb", buffering=0) as reader:
        writer.write(b"one,")
        writer.seek(8)
        writer.write(b"three\0\n")
        chunks = _follow(reader, writing)
        assert next(chunks) == b"one,"
        writer.seek(4)
        writer.write(b"two,")
        assert next(chunks) == b"two,three"
        writing.set_result(None)
        assert list(chunks) == [b"\0\n"]
