"""Every job on raw text across the hosts of deploy/flink/hosts.sh, against the same job locally.

    python scripts/several_hosts.py CORPORA [--words 10000000]

During the last job, S3 is cut off for ten seconds and a TaskManager is killed. It needs root.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

ROOT = Path(__file__).parents[1]
HOSTS, COREF = ROOT / "deploy/flink/hosts.sh", Path(sys.executable).with_name("coref")
BUCKET = "s3://corpus"
FLINK = "--config", ROOT / "configs/runners/flink.yaml", "--temp_location", f"{BUCKET}/tmp"
BAD_ROW_EVERY = 100
PLUGIN = """import shipped_package

def length(document, mention):
    return shipped_package.length(mention)
"""
PACKAGE = "def length(mention):\n    return mention.end - mention.start\n"


def require(condition: object, what: str) -> None:
    print("ok    " if condition else "FAILED", what, flush=True)
    if not condition:
        sys.exit(1)


def on_the_driver(*command: object) -> list[str]:
    return list(map(str, (HOSTS, "on", "driver", *command)))


def s3(expression: str) -> str:
    """Only the hosts can reach the server."""
    program = f"import s3fs; s3 = s3fs.S3FileSystem(); print({expression})"
    return subprocess.check_output(on_the_driver(sys.executable, "-c", program), text=True).strip()


@contextmanager
def hosts(home: Path) -> Iterator[None]:
    os.environ.update(COREF_FLINK_HOME=str(home), PYTHON=sys.executable)
    try:
        subprocess.run([HOSTS, "start"], check=True)
        yield
    finally:
        subprocess.run([HOSTS, "stop"], check=True)


def write_inputs(corpora: Path, folder: Path, words: int) -> int:
    """Returns how many rows there are to resolve. Training takes a thirtieth as many words."""
    folder.mkdir(parents=True)
    for part, share in (("train", 30), ("dev", 100)):
        with (folder / f"{part}.jsonl").open("w") as file:
            lines = (corpora / f"ontogum/{part}-text.jsonl").read_text().splitlines(keepends=True)
            file.writelines(lines[: max(words // share // 1000, 4)])
    texts = [json.loads(line)["text"] for line in (corpora / "ontogum/train-text.jsonl").open()]
    with (folder / "rows.jsonl").open("w") as file:
        for number, text in enumerate(cycle(texts), 1):
            is_bad = number % BAD_ROW_EVERY == 0
            print(json.dumps({"id": number, "text": 0 if is_bad else text}), file=file)
            if (words := words - len(text.split()) * (not is_bad)) <= 0:
                break
    return number


def write_configs(folder: Path, inputs: str) -> None:
    corpora = {"train": f"{inputs}/train.jsonl", "dev": f"{inputs}/dev.jsonl"}
    training = corpora | {"epochs": 2, "shards": 2, "hash_bits": 18, "calibration_folds": 0}
    training["epochs_per_job"] = 2
    nightly = {"sets": {"dev": corpora["dev"]}, "candidate": {"model": "fast"}}
    for name, settings in {
        "run": training,
        "tune": training | {"tune": {"grid": {"cost.false_new": [100, 200]}}},
        "nightly": {"nightly": nightly | {"gates": [{"floor": 30}]}},
        "plugin": {"mention_features": ["own_feature:length"]},
    }.items():
        (folder / f"{name}.yaml").write_text(json.dumps(settings))
    (folder / "own_feature.py").write_text(PLUGIN)
    (folder / "shipped_package.py").write_text(PACKAGE)


def jobs(inputs: str, out: str, is_quick: bool) -> dict[str, list[str]]:
    """`run` does the work of prepare, train, predict and analyze. So do `tune` and `nightly`."""
    dev, plugin = f"{inputs}/dev.jsonl", ["--config", "plugin.yaml", "--plugin", "own_feature"]
    whole_run = {
        "run": ["run", "run.yaml", "--out", f"{out}/run"],
        "score": ["score", dev, f"{out}/run/predictions", "--json"],
    }
    return ({} if is_quick else whole_run) | {
        "tune": ["tune", "tune.yaml", "--out", f"{out}/tune"],
        "nightly": ["nightly", "nightly.yaml", "--out", f"{out}/nightly"],
        "plugin": ["prepare", dev, "--out", f"{out}/plugin", *plugin],
        "predict": ["predict", f"{inputs}/rows.jsonl", "--replace-pronouns", "--out", f"{out}/p"],
    }


def as_a_wheel(driver: Path) -> list[str]:
    """The driver has it installed, and the workers get it from --extra_package alone."""
    (installed := driver / "installed").mkdir()
    (driver / "shipped_package.py").rename(installed / "shipped_package.py")
    sys.path.append(str(installed))
    from coref_pipelines.runners.shipping import wheel_of

    wheel = wheel_of("shipped_package", ["shipped_package"], str(driver))
    return ["--extra_package", os.path.basename(wheel)]


def with_faults(job: subprocess.Popen[str]) -> None:
    """Each comes once more shards are finished, and while others are not."""
    finished = 0
    for fault in (["cut", "s3", "10"], ["kill", "taskmanager-1"]):
        before = finished
        while job.poll() is None and finished <= before:
            finished = int(s3("len(s3.find('corpus/out/p.partial/receipts'))"))
        require(job.poll() is None, f"{' '.join(fault)}, after {finished} batches")
        subprocess.run([HOSTS, *fault], check=True)


def run_on_hosts(name: str, arguments: list[str]) -> tuple[int, str]:
    began = time.monotonic()
    command = on_the_driver("env", "PYTHONPATH=installed", COREF, *arguments, *FLINK)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as job:
        try:
            if name == "predict":
                with_faults(job)
            shown = job.communicate(timeout=3600)[0]
        except BaseException:
            job.kill()
            raise
    print(f"{name} took {time.monotonic() - began:.0f} s", flush=True)
    return job.returncode, shown


def files_in(folder: Path, pattern: str) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob(pattern)}


def compare(local: Path, remote: Path, rows: int, is_quick: bool) -> None:
    of_run = "run/model.coref", "run/scores.json", "run/predictions/*/*", "run/report/**/*.html"
    others = "tune/results.json", "tune/best.yaml", "plugin/features/*", "p/*/*"
    for pattern in others if is_quick else (*of_run, *others):
        expected = files_in(local, pattern)
        size = sum(map(len, expected.values()))
        require(expected and files_in(remote, pattern) == expected, f"{pattern}: {size:,} bytes")
    nights = [[*files_in(f, "nightly/runs/*/documents.parquet").values()] for f in (local, remote)]
    require(nights[0] and nights[0] == nights[1], "nightly: the counts of each document")
    counts, expected = (
        json.loads((f / "p/manifest.json").read_text())["counts"] for f in (remote, local)
    )
    written = sum(shard.count(b"\n") for shard in files_in(remote, "p/documents/*").values())
    rejected = len((remote / "p/rejected.jsonl").read_text().splitlines())
    require(counts == expected, f"counts: {counts}")
    require(
        rows == counts["read"] == written + rejected and rejected == rows // BAD_ROW_EVERY,
        f"{rows:,} read, {written:,} written, {rejected:,} rejected",
    )


def check(corpora: Path, words: int, folder: Path, is_quick: bool) -> None:
    rows, local = write_inputs(corpora, inputs := folder / "in", words), folder / "local"
    write_configs(folder, str(inputs))
    expected = {
        name: subprocess.run([COREF, *arguments], cwd=folder, capture_output=True, text=True)
        for name, arguments in jobs(str(inputs), str(local), is_quick).items()
    }
    with hosts(home := folder / "home"):
        write_configs(driver := home / "disks/driver", f"{BUCKET}/in")
        s3(f"s3.mkdir('corpus'), s3.put({str(inputs)!r}, 'corpus/in', recursive=True)")
        for name, arguments in jobs(f"{BUCKET}/in", f"{BUCKET}/out", is_quick).items():
            arguments += as_a_wheel(driver) if name == "plugin" else []
            status, shown = run_on_hosts(name, arguments)
            require(
                status == expected[name].returncode == 3 * (name == "predict"), f"status {status}"
            )
            if name == "score":
                require(shown == expected[name].stdout, "the same scores")
        require("to RESTARTING" in (home / "jobmanager.log").read_text(), "Flink restarted a job")
        left = s3("[n for n in s3.find('corpus') if '.partial' in n]")
        require(left == "[]", f"temporary objects left: {left}")
        s3(f"s3.get('corpus/out', {str(folder / 'remote')!r}, recursive=True)")
    compare(local, folder / "remote", rows, is_quick)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--words", type=int, default=10_000_000)
    parser.add_argument("--keep", type=Path, help="an empty folder for the files and logs")
    parser.add_argument("--quick", action="store_true", help="leave out `run` and `score`")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        check(
            given.corpora.resolve(),
            given.words,
            (given.keep or Path(folder)).resolve(),
            given.quick,
        )


if __name__ == "__main__":
    main()
