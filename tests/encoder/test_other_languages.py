"""Training a network for a language, with an encoder that is small enough to do so in a moment."""

import json

import numpy as np
import pytest

from coref_lib.documents.document import Coreference, Document, Record, Source, Span, WordAnalysis
from coref_lib.encoder.dataset import Dataset, WeightedCorpus
from coref_lib.formats.annotated.conllu import spacing_in
from coref_lib.mentions.parts_of_speech import UNTAGGED, PartOfSpeech, part_of_speech
from coref_lib.models.kinds import ModelFile
from coref_lib.syntax.parser import BuiltinParser

NAMES = "Marta", "Jana", "Petra", "Lucie", "Alena", "Hana"


def story(number):
    """In Czech, with a dropped subject as CorefUD has it."""
    name = NAMES[number % len(NAMES)]
    return f"""# newdoc id = d{number}
# global.Entity = eid-etype-head-other
# sent_id = d{number}-1
1\t{name}\t_\tPROPN\t_\t_\t2\tnsubj\t_\tEntity=(e{number}-person-1)
2\tpřišla\t_\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No
3\t.\t_\tPUNCT\t_\t_\t2\tpunct\t_\t_

# sent_id = d{number}-2
1\tPes\t_\tNOUN\t_\t_\t3\tnsubj\t_\t_
2\tji\t_\tPRON\t_\tPerson=3|PronType=Prs\t3\tobj\t_\tEntity=(e{number}-person-1)
3\tviděl\t_\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No
4\t.\t_\tPUNCT\t_\t_\t3\tpunct\t_\t_

# sent_id = d{number}-3
0.1\t#PersPron\t_\tPRON\t_\t_\t_\t_\t1:nsubj\tEntity=(e{number}-person-1)
1\tOdešla\t_\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No
2\t.\t_\tPUNCT\t_\t_\t1\tpunct\t_\t_

"""


@pytest.fixture(autouse=True)
def no_parser(monkeypatch, tmp_path):
    monkeypatch.setattr(BuiltinParser, "load", lambda self: 1 / 0)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("Jana přišla. Pes ji viděl. Odešla.")


def test_corefud_teaches_links_types_and_pronouns(coref, tiny_encoder, tmp_path):
    (tmp_path / "cs.conllu").write_text("".join(map(story, range(60))))
    options = "--encoder", tiny_encoder, "--language", "cs", "--epochs", 20
    trained = coref("train", "cs.conllu", *options, "--out", "m")
    assert "left out 60 mentions on empty nodes" in trained.err
    done = coref("predict", "a.txt", "--model", "m", "--min-confidence", 0, "--out", "-")
    result = json.loads(done.out)
    assert result["resolved_text"] == "Jana přišla. Pes ji [Jana] viděl. Odešla."
    assert [(it["name"], it["type"]) for it in result["entities"]] == [("Jana", "person")]
    assert "English" not in done.err

    coref("predict", "cs.conllu", "--model", "m", "--out", "found.conllu")
    from udapi import Document as Treebank  # the CorefUD scorer reads with it

    entities = Treebank("found.conllu").coref_entities
    assert len(entities) == 60
    assert [mention.head.form for mention in entities[0].mentions] == ["Marta", "ji"]


def test_text_and_chains_alone_give_links_and_say_what_is_lacking(coref, tiny_encoder, tmp_path):
    texts = [f"{name} přišla. Pes ji viděl." for name in NAMES * 10]
    chains = [[[0, t.index(" ")], [t.index("ji"), t.index("ji") + 2]] for t in texts]
    rows = ({"text": text, "clusters": [chain]} for text, chain in zip(texts, chains, strict=True))
    (tmp_path / "cs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = "--encoder", tiny_encoder, "--language", "cs", "--epochs", 10, "--dev", "cs.jsonl"
    assert coref("train", "cs.jsonl", *options, "--out", "m").status == 0
    assert ModelFile("m").load().language == "cs"
    done = coref("predict", "a.txt", "--model", "m", "--show", "--chunks", "chunks.csv")
    assert "[Jana]#1 přišla. Pes [ji]#1 viděl." in done.out and "knows no pronouns" in done.err
    refused = coref("predict", "a.txt", "--model", "m", "--corpus-entities", "all.csv")
    assert refused.status == 2 and "--from multilingual" in refused.err


@pytest.mark.parametrize(
    ("tag", "features", "wanted"),
    [
        ("DET", "Definite=Def|PronType=Art", PartOfSpeech.OTHER),
        ("DET", "Person[psor]=3|Poss=Yes|PronType=Prs", PartOfSpeech.THIRD_PERSON),
        ("PRON", "Person=2|PronType=Prs", PartOfSpeech.I_OR_YOU),
        ("PRON", "Person=3|PronType=Prs|Reflex=Yes", PartOfSpeech.OTHER_PRONOUN),
        ("PRON", "Person=3|PronType=Rel", PartOfSpeech.OTHER_PRONOUN),
        ("PRON", "_", UNTAGGED),
        ("_", "_", UNTAGGED),
    ],
)
def test_parts_of_speech_follow_from_a_treebank(tag, features, wanted):
    assert part_of_speech(WordAnalysis("_", tag, features)) == wanted


def test_the_words_of_a_multiword_token_are_read_apart():
    rows = ("1", "l'", "SpaceAfter=No"), ("2", "air", "_"), ("3-4", "du", "_"), ("3", "de", "_")
    lines = ("\t".join([id, form, *"_" * 7, misc]) for id, form, misc in (*rows, ("4", "le", "_")))
    assert spacing_in("\n".join(lines)) == [True, False, True, True]


def test_a_partial_key_is_learned_apart_from_a_whole_one_of_the_same_words():
    chains = Coreference([[Span(0, 1), Span(2, 3)]])
    record = Record(Document("d", ["Jana", "a", "ona"], [0]), chains, Source("", "", ""))
    whole, partial = WeightedCorpus([record]), WeightedCorpus([record], is_partial=True)
    other = WeightedCorpus([Record(Document("e", list("xyz"), [0]), chains, record.source)])
    (step,) = Dataset([other, whole, partial]).steps(1, 0)
    assert [len(excerpt.labels) for excerpt in step] == [1, 1, 1]
    assert all(np.all(excerpt.labels[0].targets.heads == -1) for excerpt in step)
