"""A new parser, kind of model or input format needs only what docs/architecture.md names."""

import json
import re
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest

from coref_lib.approaches.approach import Arcs, LinkedMentions
from coref_lib.documents.document import Coreference, Document
from coref_lib.formats.annotated import FORMATS
from coref_lib.formats.annotated.format import Format
from coref_lib.models import kinds
from coref_lib.models.model import Model
from coref_lib.models.sparse import SparseModel
from coref_lib.resolver import Resolver
from coref_lib.syntax import parser as parsers
from coref_pipelines.io.outputs.destinations import Destinations
from coref_schemas.model_settings import ModelSettings
from coref_schemas.stored import Provenance
from tests.corpora import SAMPLE, read

TEXT = "Ada met Bo and Ada left"


class SplittingParser:
    name = "builtin 1"

    def __init__(self, *given):
        pass

    def load(self):
        pass

    def parse(self, documents):
        return list(map(self._parse, documents))

    def _parse(self, document):
        words = document.words or document.raw_text.split()
        tags = ["NNP" if word.istitle() else "VBD" for word in words]
        syntax = {"tags": tags, "heads": [-1] * len(words), "relations": ["root"] * len(words)}
        return replace(document, words=words, sentence_starts=[0], parser=self.name, **syntax)


class SameWordModel(Model):
    """It needs words alone."""

    kind = "same words"
    fingerprint = "same words"

    @staticmethod
    def recognises(data):
        return data.startswith(b"same")

    @classmethod
    def from_bytes(cls, data, path):
        return cls(ModelSettings(), training=Provenance(language=data.decode().split()[-1]))

    def link(self, documents):
        assert not any(len(evidence.features.rows) for evidence in documents)
        return [self._link(evidence.document.words) for evidence in documents]

    def _link(self, words):
        heads = np.arange(len(words))
        arcs = Arcs.of([(n, words.index(w), 1) for n, w in enumerate(words) if w in words[:n]])
        spans = np.column_stack([heads, heads + 1])
        return LinkedMentions(heads, lambda wanted: spans, np.zeros(len(words), bool), arcs, 0)


def parse_words(raw):
    name, *words = raw.text.split()[1:]
    return Document(name=name, words=words, sentence_starts=[0]), Coreference(chains=[])


WORDS = Format(
    name="words",
    described="a line that begins with 'WORDS'",
    recognise=lambda opening: opening.startswith("WORDS"),
    document_start=re.compile(rb"\nWORDS"),
    identify=lambda raw: (raw.text.split()[1], None),
    parse=parse_words,
)


@pytest.fixture(autouse=True)
def others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parsers, "BuiltinParser", SplittingParser)
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, SameWordModel])
    (tmp_path / "same.model").write_text("same words in en")
    (tmp_path / "a.txt").write_text(TEXT)
    parsers._from_file.cache_clear()
    yield
    parsers._from_file.cache_clear()


@pytest.mark.parametrize("where", [[], ["--runner=DirectRunner"]])
def test_all_that_follows_the_seams_serves_them_too(coref, where):
    result = coref("predict", "a.txt", "--model", "same.model", "--show", "--out", "out", *where)
    assert "[Ada]#1 met Bo and [Ada]#1 left" in result.out, result.err
    assert pq.read_table("out/antecedents")["anaphor_start"].to_pylist() == [4]
    with pytest.warns(UserWarning, match="no calibration"):
        assert Resolver.load("same.model").resolve(TEXT).tagged_text in result.out


def test_a_model_that_needs_only_words_runs_without_any_parser(coref, tmp_path, monkeypatch):
    monkeypatch.setattr(SplittingParser, "load", lambda self: 1 / 0)
    (tmp_path / "same.model").write_text("same words in nl")
    (tmp_path / "a.txt").write_text("Ada zag Bo bij de trams. Toen ging Ada weg")
    predict = "predict", "a.txt", "--model", "same.model", "--out", "-"
    row = json.loads((done := coref(*predict, "--replace-pronouns")).out)
    assert [len(words) for words in row["sentences"]] == [7, 4]
    assert [(it["name"], len(it["mentions"])) for it in row["entities"]] == [("Ada", 2)]
    assert "knows no pronouns" in done.err
    refused = coref(*predict, "--consolidate-entities")
    assert refused.status == 2 and "entity consolidation needs" in refused.err


def test_the_safetensors_of_another_network_are_left_to_their_own_kind(monkeypatch):
    header = json.dumps({"__metadata__": {"coref_small": "{}"}}).encode()
    monkeypatch.setattr(SameWordModel, "recognises", lambda data: b"coref_small" in data)
    data = len(header).to_bytes(8, "little") + header + b" en"
    assert isinstance(kinds.read_model(data, ""), SameWordModel)


def test_a_format_that_is_only_read_serves_every_command(coref, tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, WORDS.name, WORDS)
    (tmp_path / "in.words").write_text(f"WORDS first {TEXT}\nWORDS second {TEXT}\n")
    assert coref("prepare", "in.words", "--out", "records").status == 0
    for given, out in ("in.words", "out.words"), ("records", "from-records"):
        assert coref("predict", given, "--model", "same.model", "--out", out).status == 0
        (shard,) = (tmp_path / out / "documents").iterdir()
        assert shard.suffix == ".jsonl"
        assert [record.document.id for record in read(shard)] == ["first", "second"]
    assert coref("score", "in.words", "out.words").status == 0
    (tmp_path / "odd").write_text("neither")
    assert WORDS.described in coref("convert", "odd", "--out", "out.jsonl").err


def test_work_is_not_resumed_with_another_parser(coref, monkeypatch):
    monkeypatch.setattr(Destinations, "deliver", lambda *_: 1 / 0)
    assert coref("predict", "a.txt", "--out", "out").status == 1
    monkeypatch.setattr(SplittingParser, "name", "builtin 2")
    refused = coref("predict", "a.txt", "--out", "out", "--resume")
    assert refused.status == 2 and "begun with other parser" in refused.err


@pytest.mark.parametrize("command", ["run", "tune"])
def test_a_model_names_its_parser_and_is_not_reused_with_another(
    coref, tmp_path, monkeypatch, command
):
    coref("convert", SAMPLE / "dev.conll", "--out", "words.jsonl")
    settings = {"train": "words.jsonl", "dev": "words.jsonl", "epochs": 1, "tune": {"final": True}}
    (tmp_path / "c.yaml").write_text(json.dumps(settings | {"hash_bits": 12}))
    assert [coref(command, "c.yaml", "--out", "out").status for _ in range(2)] == [0, 0]
    model = SparseModel.from_bytes((tmp_path / "out/model.coref").read_bytes(), "")
    assert model.training.parsers == ["builtin 1"] and model.training.counts["with_builtin"]
    monkeypatch.setattr(SplittingParser, "name", "builtin 2")
    refused = coref(command, "c.yaml", "--out", "out")
    assert refused.status == 2 and "--overwrite" in refused.err


@pytest.mark.parametrize("command", ["run", "tune"])
def test_work_that_was_begun_with_spacy_goes_on_with_it(coref, tmp_path, monkeypatch, command):
    """The first release took spaCy by default."""
    monkeypatch.setattr(SplittingParser, "name", "en_core_web_md 3.8.0")
    coref("convert", SAMPLE / "dev.conll", "--out", "words.jsonl")
    settings = {"train": "words.jsonl", "dev": "words.jsonl", "epochs": 1, "hash_bits": 12}
    (tmp_path / "c.yaml").write_text(json.dumps(settings))
    monkeypatch.setattr(parsers, "_spacy_parser", SplittingParser)
    assert coref(command, "c.yaml", "--out", "out").status == 0
    monkeypatch.setattr(parsers, "_from_file", lambda *arguments: 1 / 0)
    assert coref(command, "c.yaml", "--out", "out").status == 0
    monkeypatch.undo()
