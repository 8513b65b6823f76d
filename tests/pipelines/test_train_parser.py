import json
import re

import pyarrow.parquet as pq
import pytest

from coref_lib.formats.annotated.conllu import treebank_layers
from coref_lib.resolver import InputError, Resolver
from coref_lib.syntax.builtin import parser_file
from coref_pipelines.jobs import epochs
from tests.corpora import FIXTURES, SAMPLE, read

TEXT = "The council met on Monday. It asked Tom Baker to speak."
TYPED = """# global.Entity = eid-etype
# newpar
1-2	Ada's	_	_	_	_	_	_	_	_
1	Ada	_	PROPN	NNP	_	3	nmod:poss	_	Entity=(e1-person)
2	's	_	PART	POS	_	1	case	_	_
3	Paris	_	PROPN	NNP	_	0	root	_	Entity=(e2-place)|SpaceAfter=No
4	.	_	PUNCT	.	_	3	punct	_	_

"""


@pytest.fixture
def train(coref, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.yaml").write_text("{hash_bits: 16, epochs: 3}")
    (tmp_path / "a.txt").write_text(TEXT)
    return lambda *arguments: coref("train-parser", *arguments, "--config", "small.yaml")


def weights(path):
    return pq.read_table(path)["weights"][0].as_py()


def test_a_trained_parser_learns_and_serves_predict(coref, train):
    result = train(SAMPLE / "train.conllu", "--dev", SAMPLE / "dev.conllu", "--out", "p")
    assert result.status == 0 and "will find no names" in result.err
    tags, attachment = map(float, re.findall(r"tags (.*), attachment (.*),", result.out)[0])
    assert tags > 75 and attachment > 55
    assert coref("prepare", "a.txt", "--parser", "p", "--out", "records").status == 0
    (record,) = read("records")
    assert record.document.tags[:2] == ["DT", "NN"] and record.document.syntax == "builtin"
    assert Resolver.load(parser="p").resolve(TEXT).tagged_text in (
        coref("predict", "a.txt", "--parser", "p", "--show", "--runner=DirectRunner").out
    )


def test_names_are_learned_from_entity_types(coref, train, tmp_path):
    (tmp_path / "typed.conllu").write_text(TYPED * 40)
    assert treebank_layers(TYPED)[:2] == ([True, False, True, False], [0])
    assert "warning" not in train("typed.conllu", "--out", "p").err
    (tmp_path / "a.txt").write_text("Ada's Paris.")
    coref("prepare", "a.txt", "--parser", "p", "--out", "records")
    assert read("records")[0].document.names == [("PERSON", 0, 1), ("GPE", 2, 3)]


def test_it_depends_on_the_seed_and_not_on_the_files_or_workers(train, tmp_path):
    (tmp_path / "parts").mkdir()
    for number, record in enumerate(reversed(read(SAMPLE / "train.conllu"))):
        (tmp_path / f"parts/{number}.conllu").write_text(record.source.text)
    train(SAMPLE / "train.conllu", "--shards", 3, "--workers", 1, "--out", "a")
    train("parts", "--shards", 3, "--workers", 2, "--runner=DirectRunner", "--out", "b")
    train("parts", "--shards", 3, "--seed", 1, "--out", "c")
    assert weights("a") == weights("b") != weights("c")


def test_resuming_gives_the_same_file(train, tmp_path, monkeypatch):
    train(SAMPLE / "train.conllu", "--out", "whole")
    with monkeypatch.context() as patch:
        patch.setattr(epochs, "best_epoch", lambda on_dev, last: 1 / 0 if last == 2 else last)
        assert train(SAMPLE / "train.conllu", "--out", "p").status == 1
    assert "Resuming after epoch 2" in train(SAMPLE / "train.conllu", "--out", "p", "--resume").err
    assert (tmp_path / "p").read_bytes() == (tmp_path / "whole").read_bytes()


def test_what_is_no_treebank_is_refused_with_its_place(train, tmp_path):
    result = train(SAMPLE / "train.conll", "--out", "p")
    assert result.status == 2 and "train.conll:1: " in result.err and "not CoNLL-U" in result.err
    assert "only `predict` and `prepare` take raw text" in train("a.txt", "--out", "p").err
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    "damage", [lambda d: d[:-9], lambda d: d[:99] + b"x" + d[100:], bytes.upper]
)
def test_a_damaged_parser_fails_the_job_and_no_document(coref, train, tmp_path, damage):
    (tmp_path / "p").write_bytes(damage((FIXTURES / "parser-1/sample.parser").read_bytes()))
    result = coref("predict", "a.txt", "--parser", "p", "--show")
    assert (result.status, result.err.split(",")[0]) == (
        2,
        "error: p: this is not a parser from `coref train-parser`",
    )


def test_a_parser_from_a_later_release_says_so(train, monkeypatch):
    monkeypatch.setattr(parser_file, "PARSER_VERSION", 0)
    with pytest.raises(InputError, match="a newer coref-beam wrote this parser"):
        parser_file.TrainedParser.from_bytes(parser_file.BUNDLED_PARSER.read_bytes(), "p")


def test_a_parser_of_version_1_parses_as_it_did(coref, train):
    coref("prepare", "a.txt", "--parser", FIXTURES / "parser-1/sample.parser", "--out", "records")
    document = read("records")[0].document
    expected = json.loads((FIXTURES / "parser-1/parsed.json").read_text())
    assert {name: getattr(document, name) for name in expected} == expected
