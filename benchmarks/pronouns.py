"""The bundled models on the corpora of hard pronouns, as raw text."""

import json
import re
from collections import Counter
from itertools import product
from statistics import mean

from benchmarks.harness import Bench, coref, write_rows
from coref_schemas import ENGLISH_NAMES
from scripts.gap import CLOSELY, LOOSELY, Bounds, is_chosen, passages_in, span_of


def _entities(bench: Bench, texts: list[str], model: str, *flags: str) -> list[list[list[Bounds]]]:
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    path, out = write_rows(bench.folder / "hard.jsonl", rows), bench.folder / "hard-out.jsonl"
    coref("predict", path, "--model", model, *flags, "--out", out, "--overwrite")
    with out.open(encoding="utf-8") as lines:
        results = [json.loads(line)["entities"] for line in lines]
    return [[[(m["start"], m["end"]) for m in e["mentions"]] for e in found] for found in results]


def gap_f1(
    passages: list[dict[str, str]], found: list[list[list[Bounds]]], around: int = CLOSELY
) -> dict[str, float]:
    counts = {group: Counter() for group in ("all", "masculine", "feminine")}
    for passage, entities in zip(passages, found, strict=True):
        gender = "masculine" if passage["Pronoun"].lower() in ("he", "him", "his") else "feminine"
        for name in "AB":
            chosen = is_chosen(
                span_of(passage, name), span_of(passage, "Pronoun"), entities, around
            )
            for group in "all", gender:
                counts[group][chosen, passage[f"{name}-coref"] == "TRUE"] += 1
    return {
        group: round(200 * c[True, True] / (2 * c[True, True] + c[True, False] + c[False, True]), 1)
        for group, c in counts.items()
    }


def gap(bench: Bench) -> None:
    """F1 on GAP validation, by the pronoun's gender, with and without entity consolidation."""
    passages = passages_in(bench.corpora / "gap/gap-validation.tsv")
    for model, stage in product(
        ENGLISH_NAMES, ("--consolidate-entities", "--no-consolidate-entities")
    ):
        found = _entities(bench, [passage["Text"] for passage in passages], model, stage)
        print(model, stage, gap_f1(passages, found), "loosely:", gap_f1(passages, found, LOOSELY))


def _marked(line: str) -> tuple[str, Bounds, Bounds]:
    """The sentence, its marked occupation, and its first marked pronoun."""
    line = line.partition(" ")[2]
    marks = enumerate(re.finditer(r"\[(.*?)\]", line))
    spans = [(mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in marks]
    return re.sub(r"[][]", "", line), spans[0], spans[1]


def winobias(bench: Bench) -> None:
    """How often the pronoun joins its own occupation and no other noun phrase."""
    files = sorted((bench.corpora / "winobias").glob("*.dev"))
    cases = [(f.name, *_marked(line)) for f in files for line in f.read_text().splitlines()]
    for model in ENGLISH_NAMES:
        right: dict[str, list[bool]] = {}
        found = _entities(bench, [text for _, text, _, _ in cases], model)
        for (file, text, name, pronoun), entities in zip(cases, found, strict=True):
            others = [m for e in entities if pronoun in e for m in e if " " in text[m[0] : m[1]]]
            is_alone = all(start < name[1] and name[0] < end for start, end in others)
            right.setdefault(file, []).append(
                is_chosen(name, pronoun, entities, CLOSELY) and is_alone
            )
        print(model, {file: round(100 * mean(each), 1) for file, each in right.items()})
