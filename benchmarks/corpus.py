"""The accuracy and the cost of entities across a corpus."""

import json
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.harness import FAST, Bench, coref
from benchmarks.text import all_text
from coref_lib import Resolved, Resolver, link_corpus
from coref_lib.entities.summaries import Summary
from tests.entities import judging

_IN_A_DOCUMENT, _IN_A_BATCH = 20, 200


def _ids(key: dict, result: Resolved) -> Iterator[tuple[str, str | None]]:
    """Each identity in a document, and the id that most of its mentions got."""
    ours = {"clusters": [[(m.start, m.end) for m in it.mentions] for it in result.entities]}
    for chain, identity in zip(key["clusters"], key["identities"], strict=True):
        if identity:
            found = [judging.chain_at(ours, *span, 0.2) for span in chain if result.entities]
            best = max((n for n in found if n is not None), key=found.count, default=None)
            yield identity, None if best is None else result.entities[best].corpus_entity


def _b_cubed(group: list[tuple[str, str, str | None]]) -> Iterator[tuple[str, float]]:
    for document, identity, id in group:
        others = [
            (it[1] == identity, bool(id) and it[2] == id) for it in group if it[0] != document
        ]
        if joined := [is_same for is_same, is_joined in others if is_joined]:
            yield "precision", mean(joined)
        if same := [is_joined for is_same, is_joined in others if is_same]:
            yield "recall", mean(same)


def joining(bench: Bench) -> None:
    """B-cubed of the ids across documents: in ECB+ within each topic, and in GUM train."""
    for name in ("collection/dev.jsonl.gz", "domains/gum/train.jsonl.gz"):
        keys = judging.rows_of(bench.corpora / name)
        for model in ("fast", "balanced"):
            resolver, groups = Resolver.load(model, with_names=True), defaultdict(list)
            results, _ = link_corpus(resolver.resolve_many(key["text"] for key in keys))
            for key, result in zip(keys, results, strict=True):
                groups[key.get("group")] += [(key["id"], *it) for it in _ids(key, result)]
            shares = defaultdict(list)
            for measure, share in (it for group in groups.values() for it in _b_cubed(group)):
                shares[measure].append(share)
            print(name, model, {it: f"{mean(shares[it]):.1%}" for it in shares}, flush=True)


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
    from coref_pipelines.jobs import corpus_entities as job
    from coref_pipelines.runners.runner import open_runner
    from coref_schemas.records import CORPUS_ENTITIES
    from coref_schemas.settings import Settings

    began = time.perf_counter()
    with open_runner(Settings(), ["--direct_running_mode", "multi_processing"]) as runner:
        job.link_corpus(runner, folder, [], RowFile(".parquet", CORPUS_ENTITIES), f"{folder}-rows")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{time.perf_counter() - began:.1f} s, driver {peak:.0f} MB")


if __name__ == "__main__":
    _link(sys.argv[1])
