"""The English models on the dev parts of six corpora, each judged by its own annotation."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Bench, conll_f1, coref
from coref_lib import Edit, Resolver
from coref_schemas import ENGLISH_NAMES
from coref_schemas.settings import Options
from tests.entities import judging


def _keys(bench: Bench) -> list[Path]:
    return sorted((bench.corpora / "domains").glob("*/dev.jsonl.gz"))


def domains(bench: Bench) -> None:
    """CoNLL F1 from raw text, without singletons."""
    out = bench.folder / "domain.jsonl"
    for model in ENGLISH_NAMES:
        for key in _keys(bench):
            run = coref("predict", key, "--model", model, "--out", out, "--overwrite")
            f1 = conll_f1(key, out, "--singletons", "drop")
            print(f"{model}, {key.parent.name}, {run.words:,} words: {f1:.1f}", flush=True)


def _outcomes(key: dict, edits: list[Edit]) -> Counter[str]:
    """Most of these corpora mark only some entities, and can judge only the edits of those."""
    spans = [span for chain in key["clusters"] for span in chain]
    judged = [
        edit
        for edit in edits
        if any(start == edit.start and end <= edit.end for start, end in spans)
        and judging.chain_at(key, edit.source.start, edit.source.end) is not None
    ]
    right = {edit.start for edit in judged if judging.is_right(key, edit)}
    wanted = judging.wanting_a_name(key)
    counts = Counter(made=len(edits), judged=len(judged), right=len(right))
    return counts + Counter(wanted=len(wanted), covered=len(wanted & right))


def edits(bench: Bench) -> None:
    """How many replaced pronouns are right, and how many of those that need a name get one."""
    keys = [key for path in _keys(bench) for key in judging.rows_of(path) if key["clusters"]]
    for model in ENGLISH_NAMES:
        results = list(Resolver.load(model).resolve_many(key["text"] for key in keys))
        for least in (None, 0.7, 0.5):
            options = Options(min_confidence=least)
            made = (replace(result._parts, options=options).edits for result in results)
            n = sum(map(_outcomes, keys, made), Counter())
            print(
                f"{model} at {least or 'its default'}: {n['right'] / n['judged']:.0%} right,",
                f"{n['covered'] / n['wanted']:.0%} covered; {dict(n)}",
                flush=True,
            )
