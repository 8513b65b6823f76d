"""`multilingual`, on the languages that people annotated and on the model-labelled ones."""

from collections import Counter

from benchmarks.harness import Bench, conll_f1, coref, write_rows
from coref_lib.documents.offsets import OffsetMap
from coref_lib.resolver import Resolver
from scripts.labelled_languages import held_out
from tests.entities import judging

_DEV = "languages/nl/dev.jsonl.gz", "languages/fr/dev.jsonl.gz", "ontogum/dev-text.jsonl"


def _as_row(record) -> dict:
    offsets = OffsetMap(record.document)
    chains = [
        [offsets.slice(*span[:2])[:2] for span in chain] for chain in record.coreference.chains
    ]
    return {"id": record.document.id, "text": offsets.text, "clusters": chains}


def _outcomes(keys: list[dict], resolver: Resolver) -> str:
    counts, mentions = Counter(), []
    for key, result in zip(keys, resolver.resolve_many(key["text"] for key in keys), strict=True):
        spans = [(*span, number) for number, chain in enumerate(key["clusters"]) for span in chain]
        for edit in result.edits:
            named = judging.chain_at(key, edit.source.start, edit.source.end)
            # French marks some pronouns with their hyphen, and some kinds of entity not at all.
            own = next((n for a, b, n in spans if edit.start - 1 <= a < b <= edit.end + 1), None)
            counts["unmarked" if own is None else "right" if own == named else "wrong"] += 1
        mentions += judging.mention_outcomes(key, result.entities)
    gap = judging.mean_gaps(judging.reliability(mentions))[0]
    return f"edits {dict(counts)}, mean gap {gap:.3f}"


def languages(bench: Bench) -> None:
    """CoNLL F1 from raw text without singletons, speed, edits and confidence."""
    labelled = write_rows(bench.folder / "model-labelled.jsonl", list(map(_as_row, held_out())))
    resolver, out = Resolver.load("multilingual"), bench.folder / "out.jsonl"
    for key in *(bench.corpora / name for name in _DEV), labelled:
        run = coref("predict", key, "--model", "multilingual", "--out", out, "--overwrite")
        f1 = conll_f1(key, out, "--singletons", "drop")
        print(f"{key.parent.name}/{key.name}: F1 {f1:.2f}, {run.words:,} words in {run}")
        print(f"  {_outcomes(judging.rows_of(key), resolver)}", flush=True)
