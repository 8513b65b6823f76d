"""Rebuild `multilingual`. It needs the `train` extra.

    python scripts/build_multilingual.py CORPORA WORK [--out FILE] [--without nl|fr]

docs/development.md describes the corpora. On two cores this takes hours. WORK keeps a
checkpoint of each epoch, and the same command goes on from the last.

The first stage learns English, Dutch and French. The second adds short model-labelled texts in
more languages, mostly so that it tells their names, nouns and pronouns apart.
"""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import click
import yaml
from corpora import FOLDER, HELD_OUT, coref, records_of, write
from labelled_languages import FILES, held_out, labelled
from laying_out import as_line, lay_out, lay_out_unlabelled, rich_in_pronouns, rows_in

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import WordAnalysis
from coref_lib.formats.output.conllu import as_conllu
from coref_lib.models.kinds import MULTILINGUAL
from coref_lib.syntax.parser import tokenise_only

CONFIGS = [Path(__file__).parents[1] / f"configs/multilingual-{n}.yaml" for n in (1, 2)]
UNLABELLED = {"wikipedia": 300_000, "oanc-written": 200_000, "fiction": 80_000, "history": 60_000}
# The Dutch and French corpora have no tags, so a mention in one of these forms is model-labelled.
PRONOUNS = {
    "nl": {
        "Person=3": "hij hy hem zijn zyn zij zy ze haar hare zijne hun hunne hen het 't z'n 'm ie",
        "Person=1": "ik 'k mij my me mijn myn mijne m'n wij wy we ons onze"
        " jij je jou jouw jullie u uw uwe gij gy ge",
        "PronType=Rel": "zich zichzelf elkaar elkander wie wiens wier welke men",
    },
    "fr": {
        "Person=3": "il elle ils elles lui eux le la l' les leur leurs son sa ses",
        "Person=1": "je j' me m' moi mon ma mes nous notre nos"
        " tu te t' toi ton ta tes vous votre vos",
        "PronType=Rel": "se s' qui que qu' dont où lequel laquelle on y en",
    },
}
ARTICLES = {"nl": "de den het een eene", "fr": "le la l les un une"}


def tagged(record, language):
    """Only the words that their mentions leave in little doubt."""
    features = {form: it for it, forms in PRONOUNS[language].items() for form in forms.split()}
    document, articles = record.document, ARTICLES[language].split()
    words, firsts = document.lowered, {*document.sentence_starts}
    tags = ["_" if word[0].isalnum() else "PUNCT" for word in words]
    analyses = {}
    for start, end, _ in (span for chain in record.coreference.chains for span in chain):
        if own := features.get("".join(words[start:end]).replace("’", "'").lstrip("-")):
            analyses |= dict.fromkeys(range(start, end), WordAnalysis("_", "PRON", own))
            continue
        if words[start] in articles and end - start > 1:
            tags[start] = "DET"
            if all(word in "'’" for word in words[start + 1 : end - 1]):
                tags[end - 1] = "NOUN"
        for word in range(start, end):
            if document.words[word].istitle() and word not in firsts and words[word - 1].isalpha():
                tags[word] = "PROPN"
    column = [analyses.get(word, WordAnalysis("_", tag, "_")) for word, tag in enumerate(tags)]
    return replace(record, document=replace(document, morphology=lambda: column))


def without_singletons(row):
    return as_line(row | {"clusters": [chain for chain in row["clusters"] if chain[1:]]})


def lay_out_language(folder, work):
    """The main scheme has no singletons. A further one learns them from the same words."""
    name, rows = folder.name, rows_in(folder / "train.jsonl.gz")
    learned = [row for row in rows if not HELD_OUT.holds(row["id"])]
    write(work / f"{name}-held-out.jsonl", [row for row in rows if row not in learned], as_line)
    write(work / f"{name}-dev.jsonl", rows_in(folder / "dev.jsonl.gz"), without_singletons)
    whole = write(work / f"{name}-whole.jsonl", learned, as_line)
    records = tokenise_only(Batch("", records_of(whole, None))).items
    write(work / f"{name}.conllu", records, lambda record: as_conllu(tagged(record, name)))
    write(work / f"{name}.jsonl", learned, without_singletons)


def without(language, config):
    if isinstance(config, dict):
        return {name: without(language, value) for name, value in config.items()}
    if isinstance(config, list):
        return [without(language, it) for it in config if not re.match(rf"{language}\b", str(it))]
    return config


def lay_out_model_labelled(work):
    """As the second stage's main corpus, with a part of the first's so that it is not forgotten."""
    records, aside = (record for path in FILES for record in labelled(path)), held_out()
    write(work / "model-labelled.conllu", [r for r in records if r not in aside], as_conllu)
    write(work / "model-labelled-held-out.conllu", aside, as_conllu)
    for name, step in ("ontogum", 5), ("nl", 4), ("fr", 6):
        lines = (work / f"{name}.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
        write(work / f"{name}-part.jsonl", lines[::step], str)


def train(model, config):
    if not model.exists():
        (path := model.with_suffix(".yaml")).write_text(yaml.safe_dump(config), encoding="utf-8")
        corpora = (model.with_name(name) for name in config["train"])
        coref("train", *corpora, "--config", path, "--resume", "--out", model)
    return model


@click.command()
@click.argument("corpora", type=FOLDER)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--out", default=MULTILINGUAL, help="[default: in place of the bundled file]")
@click.option("--without", "unseen", type=click.Choice([*PRONOUNS]), help="To measure it unseen.")
def main(corpora, work, out, unseen):
    if unseen and Path(out) == MULTILINGUAL:
        raise click.UsageError("--without needs --out")
    work.mkdir(parents=True, exist_ok=True)
    lay_out(corpora, work, None)
    texts = records_of(corpora / "ontogum/train-text.jsonl", None)
    write(work / "ontogum-text.jsonl", [r for r in texts if not HELD_OUT.holds(r.document.id)])
    shutil.copyfile(corpora / "ontogum/dev-text.jsonl", work / "ontogum-dev.jsonl")
    for language in PRONOUNS:
        lay_out_language(corpora / "languages" / language, work)
    lay_out_unlabelled(rich_in_pronouns(corpora, UNLABELLED), work)
    lay_out_model_labelled(work)
    first, second = (yaml.safe_load(path.read_text(encoding="utf-8")) for path in CONFIGS)
    if unseen:
        model = train(work / f"without-{unseen}", without(unseen, first) | {"epochs": 4})
    else:
        train(work / "first", first)
        model = train(work / MULTILINGUAL.stem, second)
    shutil.copy(model, out)


if __name__ == "__main__":
    main()
