"""The cost of entities across a corpus."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import FAST, Bench, coref
from benchmarks.text import all_text
from coref_lib.entities.summaries import Summary

_IN_A_DOCUMENT, _IN_A_BATCH = 20, 200


def corpus_entities(bench: Bench) -> None:
    """The million words with and without --corpus-entities, in five pairs."""
    plain = "predict", all_text(bench), *FAST, "--out", bench.folder / "o.jsonl", "--overwrite"
    linked = *plain, "--corpus-entities", bench.folder / "entities.parquet"
    pairs = [(coref(*plain).seconds, coref(*linked).seconds) for _ in range(6)][1:]
    without, with_them = map(median, zip(*pairs, strict=True))
    print(f"{without:.1f} s and {with_them:.1f} s: {median(b / a for a, b in pairs):.2f} times")


def linking_scale(bench: Bench) -> None:
    """Linking alone on Beam's worker processes, for made-up summaries whose names follow Zipf."""
    for count in (100_000, 300_000, 1_000_000):
        _write_summaries(folder := bench.folder / f"summaries-{count}", count)
        print(f"{count:,}: ", end="", flush=True)
        subprocess.run([sys.executable, "-m", __name__, folder], check=True)


def _word(number: int) -> str:
    return "".join("bakodimuse"[int(digit)] for digit in str(number)).title()


def _summary(random: np.random.Generator, entity: int) -> Summary:
    """A third of people go by their surname alone, which many share."""
    type, surname = ("place", "person", "organization")[entity % 3], _word(entity % 5003)
    is_short = type == "person" and random.random() < 1 / 3
    name = surname if is_short else f"{_word(entity)} {surname}"
    own, common = entity * 7 + random.integers(7, size=3), random.zipf(1.2, 12) % 50_000
    context = [_word(n).upper() for n in own] + [_word(n).lower() for n in common]
    return Summary(f"ce-{random.bytes(10).hex()}", name, type, 0, 2, (), (), " ".join(context))


def _write_summaries(folder: Path, count: int) -> None:
    """The commonest name has a tenth of them."""
    folder.mkdir()
    random = np.random.default_rng(0)
    entities = random.zipf(1.1, count) % 10**7
    for number, batch in enumerate(entities.reshape(-1, _IN_A_BATCH, _IN_A_DOCUMENT).tolist()):
        documents = [[_summary(random, entity) for entity in document] for document in batch]
        (folder / f"{number:05d}").write_text(json.dumps(documents))


def _link(folder: str) -> None:
    from coref_pipelines.io.outputs.row_files import RowFile
    from coref_pipelines.jobs.corpus_entities import link_corpus
    from coref_pipelines.runners.runner import open_runner
    from coref_schemas.records import CORPUS_ENTITIES
    from coref_schemas.settings import Settings

    began = time.perf_counter()
    with open_runner(Settings(), ["--direct_running_mode", "multi_processing"]) as runner:
        link_corpus(runner, folder, [], RowFile(".parquet", CORPUS_ENTITIES), f"{folder}-rows")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{time.perf_counter() - began:.1f} s, driver {peak:.0f} MB")


if __name__ == "__main__":
    _link(sys.argv[1])
