import bz2
import gzip
import io
import lzma
import os

import pytest

from coref_pipelines.io.files import decoding, storage
from tests.corpora import SAMPLE, read

DEV = (SAMPLE / "dev.conll").read_bytes()


@pytest.fixture
def tree(tmp_path, monkeypatch):
    for name in ("[x]/in/a.txt", "[x]/in/.hidden.txt", "[x]/in/b[1].txt", "[x]/far/c.txt"):
        storage.write(str(tmp_path / name), b"")
    monkeypatch.chdir(tmp_path / "[x]")
    for link, target in {
        "linked": "../far",
        "d.txt": "a.txt",
        "up": "..",
        "no": "x",
        "me": "me",
    }.items():
        os.symlink(target, f"in/{link}")
    os.mkfifo("in/pipe.txt")


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("in", "in/.hidden.txt in/a.txt in/b[1].txt in/d.txt in/linked/c.txt"),
        ("./in/*.txt", "./in/a.txt ./in/b[1].txt ./in/d.txt"),
        ("in/b[1].txt", "in/b[1].txt"),
        ("in/.*", "in/.hidden.txt"),
        ("**/c.txt", "far/c.txt in/linked/c.txt"),
        ("f?r", "far/c.txt"),
        ("in/linked/../far/**.txt", "in/linked/../far/c.txt"),
        ("in/a.txt/*", ""),
        ("absent/*", ""),
    ],
)
def test_paths_are_found_through_links_and_stay_as_they_were_typed(tree, pattern, found):
    assert [f.path for f in storage.matching(pattern) if f.kind == "file"] == found.split()


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    storage.write(path := str(tmp_path / "a"), b"old")
    with pytest.raises(KeyError), storage.create(path) as file:
        file.write(b"new")
        raise KeyError
    assert os.listdir(tmp_path) == ["a"] and storage.read(path) == b"old"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_known_by_the_content_and_not_the_name(tmp_path, pack):
    (path := tmp_path / "dev.conll.gz").write_bytes(pack(DEV))
    assert b"".join(decoding.blocks(str(path))) == DEV
    assert decoding.is_plain(str(path)) == (pack is bytes)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_damaged_data_is_the_inputs_fault(tmp_path, pack):
    data = pack(DEV)
    for damaged in (data[:-20], data[:200] + bytes(50) + data[250:]):
        (tmp_path / "a").write_bytes(damaged)
        assert "damaged or cut short" in read(tmp_path / "a")[-1].cause


def test_a_store_that_fails_in_mid_file_is_not_taken_for_damaged_data(monkeypatch):
    class Flaky(io.BytesIO):
        def readinto(self, buffer):
            if len(buffer) > 6:
                raise ConnectionResetError
            return super().readinto(buffer)

    monkeypatch.setattr(storage, "open_file", lambda path: Flaky(gzip.compress(DEV)))
    with pytest.raises(ConnectionResetError):
        list(decoding.blocks("s3://bucket/a"))


def test_a_store_that_we_cannot_use_is_refused(coref):
    result = coref("convert", "hdfs://host/a.conll", "--out", "-")
    assert result.status == 2 and "hdfs:// is not supported" in result.err


def test_a_worker_on_another_disk_fails_rather_than_keep_its_shard(tmp_path):
    with pytest.raises(OSError, match="is not on this machine"):
        storage.write(f"{tmp_path}/out.partial/documents/shard", b"")
