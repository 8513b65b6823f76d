import gzip
import json
import random
import shutil
import subprocess
import time

import pytest

from coref_pipelines.io.files import storage
from coref_pipelines.io.inputs import finding
from coref_pipelines.io.work.checkpoints import Checkpoints
from tests.corpora import SAMPLE, unavailable, weights
from tests.nightly.nights import set_up, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """SeaweedFS on loopback, and the flags that lead to it."""
    if not (shutil.which("weed") and storage.can_reach("s3")):
        unavailable("SeaweedFS (weed) or the extra [aws] is not installed")
    import botocore.session
    from botocore.exceptions import BotoCoreError, ClientError

    folder, port = tmp_path_factory.mktemp("s3"), random.SystemRandom().randrange(20000, 22000, 4)
    command = f"""weed server -dir={folder} -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.port={port}
        -master.port={port + 1} -volume.port={port + 2} -filer.port={port + 3} -s3.port.iceberg=0
        -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=100
        -volume.minFreeSpace=0"""
    keys = {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret"}
    with (
        pytest.MonkeyPatch.context() as patch,
        (folder / "log").open("w") as log,
    ):
        for name, value in keys.items():
            patch.setenv(name, value)
        server = subprocess.Popen(command.split(), cwd=folder, stdout=log, stderr=log)
        try:
            client = botocore.session.get_session().create_client(
                "s3", "us-east-1", endpoint_url=f"http://127.0.0.1:{port}"
            )
            for _ in range(60):
                try:
                    client.create_bucket(Bucket="corpus")
                    break
                except (BotoCoreError, ClientError):
                    time.sleep(1)
            for name in ("train.conll", "dev.conll"):
                client.put_object(
                    Bucket="corpus", Key=f"in/{name}", Body=(SAMPLE / name).read_bytes()
                )
            yield "--s3_endpoint_url", client.meta.endpoint_url, "--s3_region_name", "us-east-1"
        finally:
            server.kill()
            server.wait()


def test_a_whole_run_on_s3_equals_the_local_one(coref, s3, tmp_path, monkeypatch):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 30_000)
    for name, root in (("local", SAMPLE), ("remote", "s3://corpus/in")):
        settings = f"train: {root}/train.conll\ndev: {root}/d*.conll\nshards: 2\nepochs: 2"
        (tmp_path / f"{name}.yaml").write_text(settings)
    local = coref("run", tmp_path / "local.yaml", "--out", tmp_path / "run")
    remote = "run", tmp_path / "remote.yaml", "--out", "s3://corpus/run", *s3
    result = coref(*remote, "--temp_location", "s3://corpus/tmp")
    assert result.status == 0, result.err
    assert result.out.partition("Report")[0] == local.out.partition("Report")[0]
    listed = json.loads(storage.read("s3://corpus/run/manifest.json"))["files"]
    stored = {
        file.path.removeprefix("s3://corpus/run/") for file in storage.matching("s3://corpus/run")
    }
    assert stored == {*listed, "manifest.json"} and not storage.matching("s3://corpus/tmp")
    assert coref(*remote).err.count("reusing") == 5
    processes = "--workers", 2, "--direct_running_mode", "multi_processing"
    predict = "predict", "s3://corpus/in/dev.conll", "--model", "s3://corpus/run/model.coref"
    assert coref(*predict, "--out", "s3://corpus/p.conll", *s3, *processes).status == 0
    assert coref(*predict, "--out", "s3://corpus/p.conll", *s3).status == 2
    scored = coref("score", SAMPLE / "dev.conll", "s3://corpus/p.conll", *s3)
    assert scored == coref("score", SAMPLE / "dev.conll", tmp_path / "run/predictions")


def test_tables_and_texts_are_written_to_s3(coref, s3):
    result = coref("predict", SAMPLE / "paragraph.txt", "--texts", "s3://corpus/texts", *s3)
    assert result.status == 0 and storage.read("s3://corpus/texts/paragraph.txt")
    tables = "--table", "s3://corpus/t.csv.gz", "--chunks", "s3://corpus/c.parquet"
    assert coref("predict", "s3://corpus/texts", *tables, *s3).status == 0
    assert gzip.decompress(storage.read("s3://corpus/t.csv.gz")).startswith(b'"id","text"')
    assert storage.read("s3://corpus/c.parquet").endswith(b"PAR1")


def test_a_checkpoint_on_s3_is_resumed(coref, s3, tmp_path, monkeypatch):
    train, mix = ("train", SAMPLE / "train.conll", "--epochs", 3, *s3), Checkpoints.save

    def fail_in_the_third(self, epoch, mixture):
        if epoch == 3:
            raise OSError("the store went away")
        mix(self, epoch, mixture)

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", fail_in_the_third)
        assert coref(*train, "--out", "s3://corpus/m").status == 1
    assert "Resuming after epoch 2" in coref(*train, "--out", "s3://corpus/m", "--resume").err
    (tmp_path / "remote").write_bytes(storage.read("s3://corpus/m"))
    coref(*train, "--out", tmp_path / "local")
    assert weights(tmp_path / "remote") == weights(tmp_path / "local")
    assert not storage.matching("s3://corpus/m.partial")


def test_a_parser_on_s3_serves_worker_processes(coref, s3, tmp_path):
    train = "train-parser", SAMPLE / "train.conllu", "--epochs", 1, "--out"
    predict = "predict", SAMPLE / "paragraph.txt", "--show", "--parser"
    processes = "--workers", 2, "--direct_running_mode", "multi_processing"
    assert coref(*train, "s3://corpus/parser", *s3).status == 0
    coref(*train, tmp_path / "parser", *s3)
    assert storage.read("s3://corpus/parser") == (tmp_path / "parser").read_bytes()
    remote = coref(*predict, "s3://corpus/parser", *s3, *processes)
    assert remote.status == 0 and remote.out == coref(*predict, tmp_path / "parser").out
    absent = coref(*predict, "s3://corpus/absent", *s3)
    assert absent.status == 2 and "s3://corpus/absent" in absent.err


def test_a_nightly_history_on_s3(coref, s3, tmp_path):
    nightly = *set_up(tmp_path, "  keep: 1\n")[:3], "s3://corpus/nightly", *s3
    assert coref(*nightly).status == 0
    write(tmp_path / "response.jsonl", pronouns_in=["news"])
    assert [coref(*nightly).status for _ in range(2)] == [4, 4]
    assert len(storage.matching("s3://corpus/nightly/runs/*/run.json")) == 2
    assert b"genre=fiction" in storage.read("s3://corpus/nightly/summary.md")


def test_a_store_lists_and_reads_as_a_disk_does(coref, s3, tmp_path):
    coref("score", SAMPLE / "dev.conll", "s3://corpus/in/dev.conll", *s3)  # sets the options
    names = "a.conll", "empty", "deep/b.conll", "deep/er/c.txt", "deeper.conll"
    found = []
    for root in (str(tmp_path), "s3://corpus/tree"):
        for name in names:
            storage.write(f"{root}/{name}", name.encode() * (name != "empty"))
        patterns = (
            "",
            "/deep",
            "/*.conll",
            "/**/*.conll",
            "/d*/er",
            "/empty",
            "/absent",
            "/absent/*",
        )
        listed = [storage.matching(root + pattern) for pattern in patterns]
        found.append([[(f.path[len(root) :], storage.read(f.path)) for f in fs] for fs in listed])
        storage.remove(f"{root}/deep")
        assert len(storage.files_at(root)) == 3
    assert found[0] == found[1] and list(map(len, found[0])) == [5, 2, 2, 3, 1, 1, 0, 0]


@pytest.fixture
def requests(coref, s3, monkeypatch):
    """The name and arguments of each call to S3 from now on."""
    from s3fs import S3FileSystem

    coref("score", SAMPLE / "dev.conll", "s3://corpus/in/dev.conll", *s3)  # sets the options
    seen, call = [], S3FileSystem._call_s3

    async def noted(self, method, *arguments, **named):
        seen.append((method, named))
        return await call(self, method, *arguments, **named)

    monkeypatch.setattr(S3FileSystem, "_call_s3", noted)
    return seen


def test_a_file_in_many_splits_is_fetched_about_once(coref, s3, requests, tmp_path, monkeypatch):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 4 << 20)
    storage.write("s3://corpus/large.conll", data := (SAMPLE / "dev.conll").read_bytes() * 700)
    convert = "convert", "s3://corpus/large.conll", "--out", tmp_path / "out", *s3
    assert coref(*convert, "--workers", 1).status == 0  # other processes' requests go unseen
    ranges = [named["Range"][6:].split("-") for _, named in requests if "Range" in named]
    fetched = sum(int(last) - int(first) for first, last in ranges)
    assert len(list(tmp_path.glob("out/documents/*"))) > 2 and 1 < fetched / len(data) < 1.6


def test_many_objects_are_deleted_in_few_requests(coref, s3, requests, monkeypatch):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 5000)
    convert = "convert", SAMPLE / "train.conll", "--out", "s3://corpus/many", "--overwrite", *s3
    coref(*convert)
    shards = {
        file.path[len("s3://corpus/") :] for file in storage.files_at("s3://corpus/many/documents")
    }
    requests.clear()
    assert coref(*convert).status == 0
    batches = [{o["Key"] for o in n["Delete"]["Objects"]} for _, n in requests if "Delete" in n]
    assert len(shards) > 5 and any(shards <= batch for batch in batches)


def test_a_name_with_a_bracket_is_no_pattern(coref, s3, requests):
    storage.write("s3://corpus/a[1]/b[2].conll", (SAMPLE / "dev.conll").read_bytes())
    storage.write(bystander := "s3://corpus/out1/manifest.json", b"{}")
    for name in ("a[1]/b[2].conll", "a[1]", "a[1]/*.conll"):
        convert = "convert", f"s3://corpus/{name}", "--out", "s3://corpus/out[1]", "--overwrite"
        assert coref(*convert, *s3).status == 0
        scored = coref("score", SAMPLE / "dev.conll", "s3://corpus/out[1]", "--json", *s3)
        assert json.loads(scored.out)["conll_f1"] == 1
    assert storage.read(bystander) == b"{}" and not storage.files_at("s3://corpus/out[1].partial")
    assert coref("convert", "s3://corpus/absent[1]", "--out", "-", *s3).status == 2


def test_an_empty_object_is_as_an_empty_file(coref, s3, requests, tmp_path):
    results = []
    for root in (str(tmp_path), "s3://corpus/some-empty"):
        for name, data in {"a.txt": b"Ann fed her cat.", "b.txt": b"", "c.conll": b""}.items():
            storage.write(f"{root}/{name}", data)
        result = coref("predict", root, "--out", "-", *s3)
        results.append([str(part).replace(root, "") for part in result])
    assert results[0] == results[1] and "her" in results[0][1]


def test_no_remote_output_may_be_an_input(coref, s3):
    dev = "s3://corpus/in/dev.conll"
    assert coref("predict", "s3://corpus/in/", "--out", dev, "--overwrite", *s3).status == 2
    assert storage.read(dev) == (SAMPLE / "dev.conll").read_bytes()
