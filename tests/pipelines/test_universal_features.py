"""Stored models with the universal features, on German in which gender finds the antecedent."""

import json
import random
import re
import shutil

import pytest

from coref_pipelines.training import InputError, TrainedModel, train
from tests.corpora import FIXTURES, SAMPLE

NOUNS = {
    "Masc": ("Hund", "Tisch", "Wagen", "Baum"),
    "Fem": ("Katze", "Lampe", "Tür", "Blume"),
    "Neut": ("Haus", "Pferd", "Buch", "Auto"),
}
ARTICLES = {"Masc": "der", "Fem": "die", "Neut": "das"}
PRONOUNS = {"Masc": "Er", "Fem": "Sie", "Neut": "Es"}
TEXT = "Dort steht die Katze. Dort steht der Hund. Sie wartet heute schon draußen."
TAGGED = "Dort steht [die Katze]#1. Dort steht der Hund. [Sie]#1 wartet"


def story(number, nouns):
    """Two things, and then a pronoun for one of them."""
    rng, lines = random.Random(number), [f"# newdoc id = {number}", "# global.Entity = eid"]

    def word(at, form, tag, features, head, relation, misc="_", lemma=None):
        cells = at, form, lemma or form, tag, "_", features, head, relation, "_", misc
        lines.append("\t".join(map(str, cells)))

    genders = rng.sample(list(NOUNS), 2)
    meant = rng.choice(genders)
    for gender in genders:
        agreeing, is_meant = f"Gender={gender}|Number=Sing", gender == meant
        opens, closes = ("Entity=(e1", "Entity=e1)") if is_meant else ("_", "_")
        word(1, "Dort", "ADV", "_", 2, "advmod")
        word(2, "steht", "VERB", "VerbForm=Fin", 0, "root", lemma="stehen")
        word(3, ARTICLES[gender], "DET", f"Definite=Def|{agreeing}", 4, "det", opens, "der")
        word(4, rng.choice(NOUNS[gender][nouns]), "NOUN", agreeing, 2, "nsubj", closes)
        word(5, ".", "PUNCT", "_", 2, "punct")
        lines.append("")
    features = f"Gender={meant}|Number=Sing|Person=3|PronType=Prs"
    word(1, PRONOUNS[meant], "PRON", features, 2, "nsubj", "Entity=(e1)")
    for at, form in enumerate(("wartet", "heute", "schon", "sehr", "lange", "draußen"), 2):
        word(at, form, *(("VERB", "_", 0, "root") if at == 2 else ("ADV", "_", 2, "advmod")))
    word(8, ".", "PUNCT", "_", 2, "punct")
    return "\n".join(lines) + "\n\n"


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    folder = tmp_path_factory.mktemp("german")
    (folder / "dev.conllu").write_text("".join(story(n, slice(3, 4)) for n in range(80, 100)))
    shutil.copy(FIXTURES / "german-1/de.coref", folder / "model")
    return folder


def test_morphology_resolves_pronouns_to_nouns_that_training_never_saw(german, capfd):
    model = TrainedModel.load(german / "model")
    assert (model.language, model.evaluate(german / "dev.conllu").conll_f1) == ("de", 1)
    assert "English" not in capfd.readouterr().err


def test_records_of_other_features_keep_the_morphology(german, coref, tmp_path):
    coref("prepare", german / "dev.conllu", "--out", tmp_path / "records")
    assert TrainedModel.load(german / "model").evaluate(tmp_path / "records").conll_f1 == 1


def test_errors_are_explained_in_the_words_of_the_text(german, coref, tmp_path):
    key, model = tmp_path / "key.conllu", ("--model", german / "model")
    key.write_text(story(80, slice(1)).replace("Entity=(e1)", "_"))
    coref("predict", key, *model, "--out", tmp_path / "found")
    assert coref("analyze", key, tmp_path / "found", *model, "--out", tmp_path / "r").status == 0
    assert any("head" in page.read_text() for page in (tmp_path / "r").rglob("*.html"))


def test_raw_text_needs_a_parser_for_the_language(german, coref, tmp_path):
    (text := tmp_path / "text.txt").write_text(TEXT)
    command = "predict", text, "--model", german / "model", "--show"
    refused = coref(*command)
    assert refused.status == 2 and "the --parser that was trained with" in refused.err
    assert TAGGED in coref(*command, "--parser", FIXTURES / "german-1/de.parser").out


def test_what_is_written_of_raw_text_keeps_its_morphology_and_language(german, coref, tmp_path):
    text, out, page = (tmp_path / name for name in ("text.txt", "out.conllu", "page.html"))
    text.write_text(TEXT)
    model, parser = ("--model", german / "model"), ("--parser", FIXTURES / "german-1/de.parser")
    coref("predict", text, *model, *parser, "--out", out, "--html", page)
    assert '<article lang="de">' in page.read_text()
    assert "\tsteht\tstehen\tVERB\t" in out.read_text()
    assert "[Sie]#1" in coref("predict", out, *model, "--show").out


def test_words_without_features_get_a_warning(german, coref, tmp_path):
    (bare := tmp_path / "bare.conllu").write_text(
        re.sub(r"\t[A-Z]\w+=\S+\t", "\t_\t", story(0, slice(1)))
    )
    command = "predict", "--model", german / "model", "--show"
    assert "no FEATS" in coref(*command, bare).err
    assert "no FEATS" not in coref(*command, german / "dev.conllu").err


def test_an_english_model_says_that_parsed_text_is_not_english(german, coref):
    command = "predict", "--model", "fast", "--out", "-"
    foreign = coref(*command, german / "dev.conllu")
    assert "and 19 more does not look like English" in foreign.err
    assert len(list(map(json.loads, foreign.out.splitlines()))) == 20
    assert "English" not in coref(*command, SAMPLE / "dev.conllu").err


def test_only_a_stored_model_trains_with_them(german):
    with pytest.raises(InputError, match="train --from multilingual"):
        train(german / "dev.conllu", features="universal", language="de")
    model = train(german / "dev.conllu", from_model=german / "model", epochs=1, calibration_folds=0)
    assert (model.language, model.evaluate(german / "dev.conllu").conll_f1) == ("de", 1)


def test_no_parser_and_no_trial_is_for_another_language(german, coref, tmp_path):
    corpus, config = str(german / "dev.conllu"), tmp_path / "c.yaml"
    config.write_text(json.dumps({"language": "de", "train": corpus, "dev": corpus}))
    for command in ("train-parser", corpus, "--config", config), ("tune", config):
        refused = coref(*command, "--out", tmp_path / "out")
        assert refused.status == 2 and "for English" in refused.err
