"""Whole novels, quotations and transcripts, with and without entity consolidation."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, conll_f1, coref
from coref_lib import Entity, Resolver
from coref_lib.documents.document import Record
from coref_lib.mentions.lexicon import PRONOUNS
from coref_schemas import ENGLISH_NAMES
from scripts import litbank
from tests.consolidation.casts import CASTS, kept
from tests.corpora import read
from tests.entities.judging import rows_of

_STAGE = "--no-consolidate-entities", "--consolidate-entities"


def novels(bench: Bench) -> None:
    """The names of each novel's twelve main characters, and the time for the whole command."""
    out = bench.folder / "novel.jsonl"
    for model in ENGLISH_NAMES:
        for novel, cast in CASTS.items():
            for stage in _STAGE if model == "fast" else _STAGE[1:]:
                book = bench.corpora / "books" / f"{novel}.txt"
                run = coref("predict", book, "--model", model, stage, "--out", out, "--overwrite")
                (result,) = rows_of(out)
                entities = [
                    [(m["start"], m["end"]) for m in e["mentions"]] for e in result["entities"]
                ]
                names, together, sharing = kept(cast, result["text"], entities)
                print(f"{model}, {novel}, {stage}: {run}, {run.words:,} words; ", end="")
                print(f"{together / names:.1%} of {names:,} names, {sharing} sharing an entity")


def _spelling(name: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[a-z]+", name.lower()) if word not in ("the", "s"))


def _character(entity: Entity, aliases: dict[tuple[str, ...], str]) -> str | None:
    """The one whose names the entity's mentions spell most often."""
    named = Counter(filter(None, (aliases.get(_spelling(it.text)) for it in entity.mentions)))
    return max(named, key=named.__getitem__, default=None)


def speakers(bench: Bench) -> None:
    """Right speakers in six whole novels, by whether the text names them beside the quotation."""
    keys = rows_of(bench.corpora / "novels/dev.jsonl.gz")
    for model in ENGLISH_NAMES:
        total, right = Counter(), Counter()
        for key in keys:
            result = Resolver.load(model).resolve(key["text"])
            cast = key["characters"]
            aliases = {_spelling(alias): name for name in cast for alias in cast[name]}
            characters = {n: _character(it, aliases) for n, it in enumerate(result.entities)}
            for wanted in key["quotations"]:
                start, end = wanted["spans"][0]
                found = (
                    it.speaker for it in result.quotations if it.start < end and start < it.end
                )
                total.update(kinds := ("all", wanted["type"]))
                right.update(kinds * (characters.get(next(found, None)) == wanted["speaker"]))
        print(
            model, {kind: f"{right[kind] / n:.1%} of {n}" for kind, n in total.items()}, flush=True
        )


def transcripts(bench: Bench) -> None:
    """CoNLL F1 on OntoGUM dev, as transcripts and as text."""
    out = bench.folder / "talks.jsonl"
    for model in ENGLISH_NAMES:
        for key in map(bench.ontogum, ("dev-transcripts.jsonl", "dev-text.jsonl")):
            for stage in _STAGE:
                coref("predict", key, "--model", model, stage, "--out", out, "--overwrite")
                print(f"{model}, {key.name}, {stage}: {conll_f1(key, out):.2f}")


def _as_text(key: Record) -> tuple[dict, np.ndarray]:
    """Its words and sentences, with a text for offsets; and the word at each character."""
    words = key.document.words
    sentences = [words[start:end] for start, end in key.document.sentences]
    word_at = np.repeat(np.arange(len(words)), [len(word) + 1 for word in words])
    return {"id": key.document.id, "sentences": sentences, "text": " ".join(words)}, word_at


def _speakers_found(key: Record, result: dict, corpora: Path) -> Counter[str]:
    """An entity stands for the chain that most of its mentions are in. So that the choice does not
    judge itself, quoted I's and you's have no vote."""
    (_, word_at), said = _as_text(key), litbank.quotations_in(key, corpora)
    chain_of = {span[:2]: n for n, chain in enumerate(key.coreference.chains) for span in chain}
    chain_at, words = litbank.chain_of_each_word(key), key.document.lowered
    found = [(word_at[q["start"]], word_at[q["end"] - 1] + 1) for q in result["quotations"]]
    is_quoted = np.zeros(len(words), bool)
    for start, end in found:
        is_quoted[start:end] = True

    def chain_for(chain: list[list[int]]) -> int:
        votes = (
            m for m in chain if not (is_quoted[m[0]] and PRONOUNS.get(words[m[0]]) in ("i", "you"))
        )
        return litbank.commonest(
            np.array([chain_of.get((a, b + 1), chain_at[b]) for a, b in votes])
        )

    entities = zip(result["entities"], result["clusters"], strict=True)
    people = [(m, chain) for e, chain in entities if e["type"] == "person" for m in chain]
    counts = Counter(quotations=len(said))
    for each in said:
        outside = [
            (m, c) for m, c in people if not is_quoted[m[0]] and not each.start <= m[0] < each.end
        ]
        _, nearest = min(outside, key=lambda p: max(each.start - p[0][1], p[0][0] - each.end + 1))
        counts["nearest person"] += chain_for(nearest) == each.chain
        if (number := litbank.counterpart(each, found)) is not None:
            speaker = result["quotations"][number]["speaker"]
            counts["found"] += 1
            counts["right"] += (
                speaker is not None and chain_for(result["clusters"][speaker]) == each.chain
            )
    return counts


def quotations(bench: Bench) -> None:
    """LitBank's last 10 books: speakers, beside the nearest person outside; and CoNLL F1."""
    keys = read(*litbank.books_in(bench.corpora)[litbank.TRAINING_BOOKS :])
    rows, key, out = (bench.folder / name for name in ("books.jsonl", "key.conll", "out.jsonl"))
    rows.write_text("".join(json.dumps(_as_text(each)[0]) + "\n" for each in keys))
    key.write_text("".join(each.source.text for each in keys), encoding="utf-8")
    for model in ENGLISH_NAMES:
        for stage in _STAGE:
            options = "--model", model, stage, "--with-singletons", "--out", out, "--overwrite"
            coref("predict", key, *options)
            with_them, without = conll_f1(key, out), conll_f1(key, out, "--singletons", "drop")
            print(f"{model}, {stage}: F1 {with_them:.2f} with singletons, {without:.2f} without")
        coref("predict", rows, *options)
        pairs = zip(keys, rows_of(out), strict=True)
        counts = sum((_speakers_found(*pair, bench.corpora) for pair in pairs), Counter())
        print({name: f"{n} ({n / counts['quotations']:.1%})" for name, n in counts.items()})
