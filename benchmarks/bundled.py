"""The accuracy of `fast`, and of models with singletons."""

import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import FAST, Bench, conll_f1, coref
from coref_lib.documents.document import Record
from coref_lib.mentions.lexicon import PRONOUNS, noun_class
from coref_lib.metrics.word_alignment import on_key_words
from tests.corpora import read


def _pronoun_accuracy(keys: list[Record], responses: list[Record]) -> str:
    """How often a pronoun's closest antecedent in the response is in its gold chain."""
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for key, response in zip(keys, responses, strict=True):
        words, tags = key.document.lowered, key.document.tags or []
        found = on_key_words(key.document, response.document, response.coreference)
        before = {b: a for c in found.chains for a, b in pairwise(c)}
        for chain in key.coreference.chains:
            first = chain[0]
            is_one_person = not {"NNS", "NNPS", "CC"} & {*tags[first.start : first.end]} and any(
                noun_class(word, False) == "person" or word in ("someone", "anyone", "somebody")
                for word in words[first.start : first.end]
            )
            for span in chain[1:]:
                form = PRONOUNS.get(key.document.text(span).lower())
                form = "singular they" if form == "they" and is_one_person else form
                if form in ("he", "she", "it", "they", "singular they"):
                    total[form] += 1
                    right[form] += before.get(span) in chain
    return ", ".join(f"{form} {right[form]} of {total[form]}" for form in sorted(total))


def bundled(bench: Bench) -> None:
    """`fast` on each view of OntoGUM dev, by genre, by pronoun, and against cort."""
    for view in map(bench.ontogum, ("dev.conll", "dev.conllu", "dev-text.jsonl")):
        key = view if view.suffix != ".jsonl" else bench.ontogum("dev.conllu")
        out = bench.folder / f"bundled{view.suffix}"
        coref("predict", view, *FAST, "--out", out, "--overwrite")
        prepared = coref("prepare", view, "--out", bench.folder / "dev", "--overwrite")
        found = re.findall(r"[\d.]+%", prepared.out)[0]
        scores = json.loads(coref("score", key, out, "--json", "--by", "genre").out)
        print(f"{view.name}: F1 {100 * scores['conll_f1']:.2f}, {found} of gold mentions")
        print(" ", {g: round(100 * s["conll_f1"]) for g, s in scores["slices"]["genre"].items()})
        print(" ", _pronoun_accuracy(read(key), read(out)))
    sides = bench.corpora / "peer/cort-latent.dev.conll", bench.folder / "bundled.conll"
    compared = json.loads(coref("compare", bench.ontogum("dev.conll"), *sides, "--json").out)
    print(f"against cort: {compared.get('conll') or compared['metrics']['conll']}")


def singletons(bench: Bench) -> None:
    """LitBank: train on the first 70 books by file name, and score the other 10."""
    books, key = sorted((bench.corpora / "litbank").glob("*.conll")), bench.folder / "books.conll"
    model, out = bench.folder / "litbank.coref", bench.folder / "litbank.conll"
    coref("convert", *books[70:], "--out", key, "--overwrite")
    coref("train", *books[:70], "--with-singletons", "--out", model, "--overwrite")

    def report(name: str, key: Path, *options: object) -> None:
        coref("predict", key, *options, "--out", out.with_suffix(key.suffix), "--overwrite")
        sides = key, out.with_suffix(key.suffix)
        without = conll_f1(*sides, "--singletons", "drop")
        print(f"{name}: F1 {conll_f1(*sides):.2f} with singletons, {without:.2f} without")

    report("LitBank, trained on it", key, "--model", model)
    report("LitBank, fast", key, *FAST, "--with-singletons")
    report("GUM's own scheme, fast", bench.corpora / "gum/dev.conllu", *FAST, "--with-singletons")
