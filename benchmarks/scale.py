"""How time and memory grow with the corpus, however it is laid out."""

import re
import shutil
from pathlib import Path

from benchmarks.harness import FAST, Bench, coref
from coref_lib.documents.document import Record
from tests.corpora import read


def _predict(bench: Bench, name: str, path: Path) -> None:
    run = coref("predict", path, *FAST, "--out", bench.folder / "scaled.conll", "--overwrite")
    print(
        f"{name}: {run}, {run.words:,} words, {run.words / run.seconds:,.0f} a second", flush=True
    )
    (bench.folder / "scaled.conll").unlink()
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _short_documents(records: list[Record]) -> list[str]:
    """Two sentences each, without their chains."""
    bodies = (record.source.text.partition("\n")[2].rpartition("#end")[0] for record in records)
    blank = (re.sub(r"(?m)[^\t\n]+$", "-", body) for body in bodies)
    sentences = [sentence for body in blank for sentence in body.strip().split("\n\n")]
    return ["\n\n".join(sentences[at : at + 2]) for at in range(0, len(sentences), 2)]


def scale(bench: Bench) -> None:
    """`predict` on 3 and 30 million words of OntoGUM dev, and on a million short documents."""
    dev = bench.ontogum("dev.conll")
    records = read(dev)
    _predict(bench, "3 million words", bench.repeated(dev, 107))
    _predict(bench, "30 million in one file", bench.repeated(dev, 1067))
    for number in range(32_010):
        path = bench.folder / f"many/{number // 1000}/{number}.conll"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(records[number % len(records)].source.text, encoding="utf-8")
    _predict(bench, "30 million in 32,010 files", bench.folder / "many")
    _predict(
        bench, "a million short documents", _write_short(bench, _short_documents(records), 10**6)
    )


def _write_short(bench: Bench, bodies: list[str], count: int) -> Path:
    with (path := bench.folder / "short.conll").open("w", encoding="utf-8") as file:
        for number in range(count):
            body = bodies[number % len(bodies)]
            file.write(f"#begin document ({number}); part 000\n{body}\n\n#end document\n")
    return path


def driver_memory(bench: Bench) -> None:
    """Peak memory on 100,000 and on a million documents, each a short sentence of OntoGUM dev."""
    texts = (
        record.source.text.partition("\n")[2].rpartition("#end")[0]
        for record in read(bench.ontogum("dev.conll"))
    )
    sentences = [s for text in texts for s in text.strip().split("\n\n") if 5 <= s.count("\n") < 12]
    response, report = bench.folder / "short-out.conll", bench.folder / "report"
    for count in (100_000, 1_000_000):
        key = _write_short(bench, sentences, count)
        for command in (
            ("predict", key, *FAST, "--out", response, "--overwrite"),
            ("score", key, response),
            ("analyze", key, response, "--out", report, "--overwrite"),
        ):
            run = coref(*command)
            print(
                f"{command[0]}, {count:,}: {run}, driver {run.driver_megabytes:.0f} MB", flush=True
            )


def training_scale(bench: Bench) -> None:
    """`train` with the default settings on OntoGUM train, and on ten times that."""
    for times in (1, 10):
        path = bench.repeated(bench.ontogum("train.conll"), times)
        command = "train", path, "--out", bench.folder / "m", "--overwrite"
        print(f"{times:>2} times, uncalibrated:", coref(*command, *bench.uncalibrated()))
        if times == 1:
            print("calibrated:", coref(*command))
