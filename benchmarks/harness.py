"""Running `coref` as a whole process, and the inputs that several benchmarks share."""

import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

COREF = Path(sys.executable).with_name("coref")
FAST = "--model", "fast"


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident memory of all its processes together
    driver_megabytes: float
    largest_megabytes: float  # of any one process
    out: str

    @property
    def words(self) -> int:
        return int(re.findall(r"([\d,]+) words", self.out)[0].replace(",", ""))

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def peak_of(process: int) -> int:
    """Linux's own high-water mark, which sampling cannot miss."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0])


def coref(*arguments: object, program: Path = COREF) -> Measured:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began, done, sizes, peaks = time.perf_counter(), threading.Event(), [[0]], [[0]]
        process = subprocess.Popen([program, *map(str, arguments)], stdout=out, stderr=err)

        def sample() -> None:  # not often, since it takes time from the workers
            while not done.wait(0.1 if len(sizes) < 20 else 0.5):
                with suppress(psutil.Error, OSError, IndexError):
                    driver = psutil.Process(process.pid)
                    family = driver, *driver.children()
                    sizes.append([p.memory_info().rss for p in family])
                    peaks.append([peak_of(p.pid) for p in family])

        threading.Thread(target=sample, daemon=True).start()
        process.wait()
        seconds = time.perf_counter() - began
        done.set()
        out.seek(0)
        err.seek(0)
        if process.returncode:
            sys.exit(f"coref {arguments} failed:\n{err.read()}")
        memory = max(map(sum, sizes)), max(each[0] for each in peaks), max(map(max, peaks))
        return Measured(seconds, *(size / 1e6 for size in memory), out.read())


def conll_f1(key: Path, response: Path, *options: object) -> float:
    return 100 * json.loads(coref("score", key, response, "--json", *options).out)["conll_f1"]


def write_rows(path: Path, rows: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def write_texts(path: Path, texts: Iterable[str]) -> Path:
    return write_rows(path, ({"id": number, "text": text} for number, text in enumerate(texts)))


def yardstick(path: Path) -> float:
    """The seconds that one Python loop takes to split every line of a file; the best of three."""

    def once() -> float:
        began = time.perf_counter()
        with path.open(encoding="utf-8") as file:
            for line in file:
                line.split()
        return time.perf_counter() - began

    return min(once() for _ in range(3))


@dataclass(frozen=True)
class Bench:
    corpora: Path
    folder: Path
    baseline: Path | None = None  # the `coref` of another version

    def ontogum(self, name: str) -> Path:
        return self.corpora / "ontogum" / name

    def uncalibrated(self) -> tuple[str, Path]:
        """Options for `train`, to time the learner alone."""
        (path := self.folder / "uncalibrated.yaml").write_text("calibration_folds: 0")
        return "--config", path

    def repeated(self, path: Path, times: int) -> Path:
        """A file that holds another several times over, with its documents renamed."""
        target = self.folder / f"{times}x-{path.name}"
        if not target.exists():
            text = path.read_text(encoding="utf-8")
            with target.open("w", encoding="utf-8") as file:
                for copy in range(times):
                    renamed = re.sub(r"(?m)\)(?=; part \d+(\t|$))", f"-{copy})", text)
                    file.write(re.sub(r"(?m)^# newdoc id = .*", rf"\g<0>-{copy}", renamed))
        return target

    def dev_f1(self, model: Path, suffix: str = "conll") -> float:
        dev, out = self.ontogum(f"dev.{suffix}"), self.folder / f"predicted.{suffix}"
        coref("predict", dev, "--model", model, "--out", out, "--overwrite")
        return conll_f1(dev, out)
