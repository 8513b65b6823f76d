import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.consolidation.talks import TURNS
from tests.corpora import ROOT, SAMPLE, unavailable, weights
from tests.encoder.tiny import write_tiny_encoder
from tests.manual.following import follow
from tests.release import cases

pytestmark = pytest.mark.slow
PINNED = json.loads(cases.PINNED.read_text())
TRAIN, DEV, PORT = SAMPLE / "train.conll", SAMPLE / "dev.conll", 18099
FLINK = "--config", ROOT / "configs/runners/flink.yaml", "--job_endpoint", f"127.0.0.1:{PORT}"
PLUGIN = """
import os, pathlib

def fails_once(document, mention):
    assert "site-packages" in __import__("coref_lib").__file__
    trap = pathlib.Path(__file__).with_name("trap")
    if document.name.startswith("news") and trap.exists():
        trap.unlink()
        raise OSError("a passing fault")
    return 0
"""


def require_java():
    if not (shutil.which("java") and shutil.which("mvn")):
        unavailable("Flink needs Java and mvn")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The folder in which its workers find plug-ins."""
    require_java()
    folder, script = tmp_path_factory.mktemp("flink"), ROOT / "deploy/flink/cluster.sh"
    environment = os.environ | {
        "PYTHON": sys.executable,
        "COREF_FLINK_HOME": str(folder / "home"),
        "COREF_FLINK_PORT": str(PORT),
        "COREF_PLUGIN_FOLDER": str(folder),
    }
    try:
        subprocess.run([script, "start"], env=environment, check=True)
        yield folder
    finally:
        subprocess.run([script, "stop"], env=environment, check=True)


def test_the_guide(tmp_path):
    require_java()
    (tmp_path / "coref-beam").symlink_to(ROOT)
    home = {"COREF_FLINK_HOME": str(tmp_path / "home")}
    try:
        follow(ROOT / "docs/guides/clusters.md", tmp_path, **home)
    finally:
        subprocess.run(
            [ROOT / "deploy/flink/cluster.sh", "stop"], env=os.environ | home, check=True
        )


def test_every_job_gives_the_local_result(coref, cluster, tmp_path, monkeypatch):
    def whole_job(name, *runner):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        results = [
            coref("prepare", TRAIN, "--out", "prepared", *runner),
            coref("train", "prepared", "--shards", 4, "--epochs", 2, "--out", "m", *runner),
            coref("predict", DEV, "--model", "m", "--out", "p.conll", *runner),
            coref("score", DEV, "p.conll", "--json", *runner),
            coref("analyze", DEV, "p.conll", "--model", "m", "--out", "report", *runner),
        ]
        assert [result.status for result in results] == [0] * 5, [r.err for r in results]
        summary = json.loads((tmp_path / name / "report/summary.json").read_text())
        return weights(tmp_path / name / "m"), [r.out for r in results], summary["systems"]

    assert whole_job("flink", *FLINK) == whole_job("local")
    servers = [psutil.Process(int(path.read_text())) for path in cluster.glob("home/*.pid")]
    listening = [c for s in servers for c in s.net_connections() if c.status == "LISTEN"]
    assert len(servers) == 4
    assert {c.laddr.ip.removeprefix("::ffff:") for c in listening} == {"127.0.0.1"}


def test_a_parser_is_trained_and_used_as_it_is_locally(coref, cluster, tmp_path, monkeypatch):
    def both_jobs(name, *runner):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        train = "train-parser", SAMPLE / "train.conllu", "--shards", 2, "--epochs", 1
        predict = "predict", SAMPLE / "paragraph.txt", "--parser", "p", "--out", "p.jsonl"
        results = coref(*train, "--out", "p", *runner), coref(*predict, *runner)
        assert [result.status for result in results] == [0, 0], [r.err for r in results]
        return [(tmp_path / name / file).read_bytes() for file in ("p", "p.jsonl")]

    assert both_jobs("flink", *FLINK) == both_jobs("local")


def test_rows_of_conversations_come_back_as_they_do_locally(coref, cluster, tmp_path):
    rows = [{"call": n % 3, "who": who, "text": said} for who, said in TURNS for n in range(3)]
    (path := tmp_path / "turns.jsonl").write_text("\n".join(map(json.dumps, rows)))
    predict = "predict", path, "--speaker-column", "who", "--group-by", "call", "--out", "-"
    local, on_flink = coref(*predict), coref(*predict, *FLINK)
    assert (local.status, on_flink.status) == (0, 0), on_flink.err
    assert '"name": "Tom Reed"' in local.out and on_flink.out == local.out


@pytest.mark.parametrize("network", ["balanced", "accurate"])
def test_a_network_gives_the_local_entities(coref, cluster, accurate, network):
    predict = "predict", SAMPLE / "paragraph.txt", DEV, "--model", network, "--show"
    local, on_flink = coref(*predict), coref(*predict, *FLINK)
    assert (local.status, on_flink.status) == (0, 0), on_flink.err
    assert "]#2" in local.out and on_flink.out == local.out


def test_a_corpus_has_the_local_entities(coref, cluster, tmp_path):
    texts = "Mara Voss makes pumps in Lisbon.", "Ms. Voss sold pumps in Lisbon. She left."
    (rows := tmp_path / "a.jsonl").write_text(
        "".join(json.dumps({"text": t}) + "\n" for t in texts)
    )
    (names := tmp_path / "names.csv").write_text("id,name,aliases\nLIS,Lisboa,Lisbon\n")
    predict, found = ("predict", rows, "--model", "fast", "--names", names), []
    for name, flags in ("local", ()), ("flink", FLINK):
        out, table = tmp_path / f"{name}.jsonl", tmp_path / f"{name}.csv"
        done = coref(*predict, "--out", out, "--corpus-entities", table, *flags)
        assert done.status == 0, done.err
        found.append((out.read_text(), table.read_text()))
    assert found[0] == found[1] and '"Mara Voss","person","[""Voss""]","[]",2,' in found[0][1]
    assert '"LIS","Lisboa","place"' in found[0][1]


def test_a_teacher_gives_the_local_labels(coref, cluster, train_extra, tmp_path):
    encoder = write_tiny_encoder(tmp_path / "encoder")
    train = "train", "--teacher", "fast", "--unlabelled", SAMPLE / "paragraph.txt", "--epochs", 1
    for name, flags in ("local", ()), ("flink", FLINK):
        result = coref(*train, "--encoder", encoder, "--out", tmp_path / name, *flags)
        assert result.status == 0, result.err
    assert (tmp_path / "flink").read_bytes() == (tmp_path / "local").read_bytes()


def test_a_bundle_that_fails_once_changes_no_count(coref, cluster, monkeypatch):
    monkeypatch.chdir(cluster)
    (cluster / "flaky.py").write_text(PLUGIN)
    (cluster / "flaky.yaml").write_text("mention_features: ['flaky:fails_once']")
    (cluster / "bad.conll").write_text("#begin document (x)\nx 0 0 Oh (1\n#end document\n")
    prepare = "prepare", "bad.conll", TRAIN, "--config", "flaky.yaml", "--plugin", "flaky", *FLINK
    assert coref(*prepare, "--out", "smooth").status == 3
    (cluster / "trap").touch()
    assert coref(*prepare, "--out", "retried").status == 3
    assert not (cluster / "trap").exists()
    smooth, retried = ((cluster / f"{n}/manifest.json").read_text() for n in ("smooth", "retried"))
    assert retried == smooth and json.loads(smooth)["counts"]["rejected"] == 1


def test_workers_of_another_user_write_where_temp_location_lets_them(coref, cluster, tmp_path):
    if os.geteuid() != 0:
        unavailable("only root can start workers as another user")
    rights = "--inh-caps=+dac_read_search --ambient-caps=+dac_read_search"  # to read our files
    as_nobody = f"setpriv --reuid=65534 --regid=65534 --clear-groups {rights}"
    (worker := tmp_path / "worker").write_text(f'#!/bin/sh\nexec {as_nobody} coref-worker "$@"')
    worker.chmod(0o755)
    flink = *FLINK, "--environment_options", f"process_command={worker}"
    with tempfile.TemporaryDirectory() as shared:
        os.chmod(shared, 0o777)
        out = "--out", f"{shared}/out", "--temp_location", shared
        assert (result := coref("predict", DEV, *out, *flink)).status == 0, result.err
        assert {p.stat().st_uid for p in Path(shared).glob("out/documents/*")} == {65534}
        assert os.listdir(shared) == ["out"]
        assert not any(p.stat().st_mode & stat.S_IWOTH for p in Path(shared).rglob("*"))


# Each job takes many seconds to start, so CI runs one of the cases.
@pytest.mark.parametrize("name", PINNED if os.environ.get("COREF_ALL_PINS") else ["raw text"])
def test_results_on_flink_are_the_releases(coref, cluster, corpora, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    case = (cases.ON_THE_SAMPLE | cases.ON_ONTOGUM)[name]
    folder = SAMPLE if name in cases.ON_THE_SAMPLE else corpora / "ontogum"
    assert cases.observe(coref, case, folder, *FLINK) == PINNED[name]
