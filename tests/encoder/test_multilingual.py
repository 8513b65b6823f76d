"""The bundled model with its real encoder, on short model-written texts that it never learned."""

import csv
import json
import re

import pytest

from coref_lib import Resolver
from coref_lib.models.kinds import ModelFile
from coref_lib.syntax.parser import BuiltinParser
from tests.encoder.oracle import assert_as_in_pytorch
from tests.pipelines.test_universal_features import story

pytestmark = pytest.mark.slow

# Each text with the brackets that it should gain, and the mentions of its first entity.
CASES = {
    "de": (
        "Die Ärztin Anna Berger kam am 3. Oktober an. Sie [Anna Berger] suchte das Hotel.",
        ["Die Ärztin Anna Berger", "Sie"],
    ),
    "es": (
        "La empresa Aguas del Sur anunció que sus [Aguas del Sur] precios subirán.",
        ["La empresa Aguas del Sur", "sus"],
    ),
    "ru": (
        "Мария Иванова приехала в понедельник. Она [Мария Иванова] очень устала.",
        ["Мария Иванова", "Она"],
    ),
    "zh": ("王小明昨天去了北京。他 [王小明]在一家大医院工作。", ["王小明", "他"]),
    "ar": ("وصل أحمد إلى القاهرة يوم الاثنين. هو [أحمد] طبيب في مستشفى كبير.", ["أحمد", "هو"]),
}
TEXTS = {name: re.sub(r" \[.*?\]", "", case[0]) for name, case in CASES.items()}


@pytest.fixture(scope="module")
def resolver(multilingual):
    return Resolver.load("multilingual", min_confidence=0.7)


@pytest.mark.parametrize("language", CASES)
def test_chains_have_true_offsets_and_pronouns_gain_names(resolver, language):
    result = resolver.resolve(text := f"😀\r\n\r\n{TEXTS[language]}")
    rewritten, mentions = CASES[language]
    assert [text[it.start : it.end] for it in result.entities[0].mentions] == mentions
    assert result.entities[0].mentions[1].kind == "pronoun"
    assert result.entities[0].type == ("organization" if language == "es" else "person")
    assert result.resolved_text == f"😀\r\n\r\n{rewritten}"


@pytest.mark.parametrize(
    "text",
    [
        "Anna Berger kam spät. „Sie ist müde“, sagte der Arzt.",
        "Marie Dubois arrive. « Elle est en retard », dit Paul.",
        "王小明昨天去了北京。老师说：「他很忙。」",
        "Anna Berger kam spät. Ich kenne https://example.org/sie/ihr gut.",
        "Anna Berger kam spät. Sie [Anna Berger] lachte.",
    ],
)
def test_quotations_addresses_and_the_first_person_are_left_alone(multilingual, text):
    assert Resolver.load("multilingual", min_confidence=0).resolve(text).edits == []


@pytest.mark.parametrize(
    "wanted",
    [
        "Marie Dubois a écrit un rapport. Personne ne l' [un rapport] a lu.",
        "Marie Curie lives in Paris. She's [Marie Curie] a physicist.",
        'דוד שירת בצה"ל. הוא [דוד] עבר לארה"ב.',
        "经过一整天漫长的工作以后，王小\n明很累。他 [王小明]很早就睡了。",
    ],
)
def test_brackets_fit_the_way_that_a_language_is_written(multilingual, wanted):
    text = re.sub(r"(?<=') \[.*?\] | \[.*?\]", "", wanted)
    assert Resolver.load("multilingual", min_confidence=0).resolve(text).resolved_text == wanted


def test_gold_mentions_need_no_parser(coref, multilingual, tmp_path, monkeypatch):
    monkeypatch.setattr(BuiltinParser, "load", lambda self: 1 / 0)
    (key := tmp_path / "de.conllu").write_text(story(0, slice(3)))
    done = coref("predict", key, "--model", "multilingual", "--gold-mentions", "--show")
    assert done.out.count("]#1") == 2 and "English" not in done.err


@pytest.mark.parametrize("ending", ["jsonl", "conllu"])
def test_analysis_reads_a_text_as_prediction_did(
    coref, multilingual, tmp_path, monkeypatch, ending
):
    monkeypatch.setattr(BuiltinParser, "load", lambda self: 1 / 0)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zh.txt").write_text(TEXTS["zh"])
    key, response, model = f"key.{ending}", f"found.{ending}", ("--model", "multilingual")
    coref("predict", "zh.txt", *model, "--out", key)
    coref("predict", key if ending == "conllu" else "zh.txt", *model, "--out", response)
    done = coref("analyze", key, response, *model, "--out", "report")
    assert done.status == 0 and "does not reproduce" not in done.err, done.err


def test_chunks_of_an_unspaced_script_count_characters_and_gain_names(multilingual):
    resolver = Resolver.load("multilingual", chunk_words=12, min_confidence=0.7)
    chunks = resolver.resolve(TEXTS["zh"]).chunks
    assert [it.resolved_text for it in chunks] == [
        "王小明昨天去了北京。",
        "他 [王小明]在一家大医院工作。",
    ]
    assert [it.entities for it in chunks] == [["王小明", "北京"], ["王小明"]]


def test_names_in_any_script_are_joined_across_a_corpus(coref, multilingual, tmp_path):
    more = "王小明是一位医生。他很忙。", "Вчера Мария Иванова купила дом. Она рада."
    rows, out = tmp_path / "rows.jsonl", tmp_path / "all.csv"
    rows.write_text("".join(json.dumps({"text": it}) + "\n" for it in (*TEXTS.values(), *more)))
    done = coref("predict", rows, "--model", "multilingual", "--corpus-entities", out)
    assert "warning" not in done.err
    found = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
    assert {it["name"] for it in found if it["documents"] == "2"} == {"王小明", "Мария Иванова"}


@pytest.mark.parametrize("asked", ["--quotations=q.csv", "--consolidate-entities", "--names=n.csv"])
def test_steps_for_english_are_refused(coref, tmp_path, monkeypatch, asked):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(TEXTS["de"])
    (tmp_path / "n.csv").write_text("name\nAnna Berger\n")
    refused = coref("predict", "a.txt", "--model", "multilingual", "--show", asked)
    assert refused.status == 2 and "a model for English" in refused.err


def test_an_english_model_edits_none_of_them_and_names_this_one(coref, tmp_path):
    rows = tmp_path / "rows.jsonl"
    text = "Anna Berger ist nicht hier, und Tom will her. Sie kommt mit her und he wartet."
    rows.write_text("".join(json.dumps({"text": it}) + "\n" for it in (*TEXTS.values(), text)))
    done = coref("predict", rows, "--model", "fast", "--min-confidence", 0, "--out", "-")
    assert [json.loads(line)["edits"] for line in done.out.splitlines()] == [[]] * 6
    assert "--model multilingual" in done.err


def test_a_language_alone_goes_on_from_it(coref, multilingual, train_extra, tmp_path):
    (corpus := tmp_path / "de.conllu").write_text("".join(story(n, slice(3)) for n in range(5)))
    options = "--language", "de", "--epochs", 1, "--out", tmp_path / "mine"
    assert coref("train", corpus, *options).status == 0
    model = ModelFile(str(tmp_path / "mine")).load()
    assert (model.language, model.training.started_from.name) == ("de", "multilingual")
    assert model.knows_parts_of_speech


def test_the_shipped_graphs_give_what_pytorch_does(multilingual, train_extra):
    assert_as_in_pytorch(ModelFile("multilingual").load().trained, None)


def test_dutch_dev_reaches_its_target(coref, multilingual, corpora, tmp_path):
    key, out = corpora / "languages/nl/dev.jsonl.gz", tmp_path / "out.jsonl"
    coref("predict", key, "--model", "multilingual", "--out", out)
    scored = coref("score", key, out, "--singletons", "drop", "--json")
    assert json.loads(scored.out)["conll_f1"] > 0.67
