"""This checkout against the first release, in turn on one machine."""

import compileall
import os
import subprocess
import sys
import time
from statistics import median

from benchmarks.harness import COREF, Bench
from tests.corpora import ROOT

_RELEASE = "4aed8cb"
_ITS_MAIN = "import sys; from pipelines.cli import main; sys.exit(main())"


def _seconds(*command: object, **variables: str) -> float:
    began = time.perf_counter()
    subprocess.run(
        [*map(str, command)], check=True, capture_output=True, env=os.environ | variables
    )
    return time.perf_counter() - began


def release(bench: Bench) -> None:
    """Whole processes with the same libraries; the median of pairs, after one that compiles."""
    (folder := bench.folder / "release").mkdir()
    files = subprocess.check_output(["git", "archive", _RELEASE], cwd=ROOT)
    subprocess.run(["tar", "--extract"], input=files, cwd=folder, check=True)
    for source in (folder, *(ROOT / name for name in ("coref_lib", "pipelines", "schemas"))):
        compileall.compile_dir(source, quiet=2)
    score = "score", bench.ontogum("dev.conll"), bench.corpora / "peer/cort-latent.dev.conll"
    train = "train", bench.ontogum("train.conll"), "--features", "classic"
    for command, count in ((score, 15), ((*train, "--out", bench.folder / "m", "--overwrite"), 5)):
        theirs = sys.executable, "-P", "-c", _ITS_MAIN, *command
        pairs = [
            (_seconds(COREF, *command), _seconds(*theirs, PYTHONPATH=str(folder)))
            for _ in range(count + 1)
        ][1:]
        now, then = map(median, zip(*pairs, strict=True))
        ratios = sorted(round(a / b, 2) for a, b in pairs)
        print(f"{command[0]}: {now:.2f} s against {then:.2f} s; ratios {ratios}", flush=True)
