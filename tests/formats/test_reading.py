import gzip
from dataclasses import replace
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.documents.batches import Rejection
from coref_lib.documents.document import Coreference, Span
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.annotated import conll, conll_rows
from coref_lib.formats.annotated.format import RawDocument
from coref_lib.formats.output.rendering import render
from coref_lib.formats.records import documents_table, records_in
from coref_lib.runtime.errors import InputError
from coref_pipelines.io.inputs import finding
from tests.corpora import SAMPLE, parse, read

BOTH = pytest.mark.parametrize("name", ["dev.conll", "dev.conllu"])


def content(records):
    return [(record.document, record.coreference) for record in records]


def test_the_sample_has_the_same_words_and_chains_in_both_formats():
    def essence(path):
        return [(r.document.words, sorted(r.coreference.chains)) for r in read(path)]

    assert essence(SAMPLE / "train.conll") == essence(SAMPLE / "train.conllu")


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "runs of empty lines": lambda text: ("\n\n" + text.replace("\n\n", "\n\n\n\n")).encode(),
    "a comment first": lambda text: f"# exported today\n{text}".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}


@BOTH
@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, name, saved):
    path = tmp_path / "any.name"
    path.write_bytes(SAVED_AS[saved]((SAMPLE / name).read_text()))
    assert content(read(path)) == content(read(SAMPLE / name))


@BOTH
@pytest.mark.parametrize("opening", ["", "# a comment\n" * 9])
@pytest.mark.parametrize(("split", "block"), [(37, 200), (1000, 150), (5000, 1 << 18)])
def test_splitting_a_file_anywhere_reads_each_document_once(
    tmp_path, monkeypatch, name, opening, split, block
):
    path = tmp_path / name
    path.write_text(opening + (SAMPLE / name).read_text())
    whole = read(path)
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", split)
    monkeypatch.setattr(finding, "LARGEST_SPLIT", split)
    monkeypatch.setattr("coref_lib.formats.decoding.BLOCK", block)
    assert len(finding.find_inputs([str(path)]).splits) > 2
    for found, wanted in zip(read(path), whole, strict=True):  # a later piece knows no line
        assert replace(found, source=found.source._replace(line=wanted.source.line)) == wanted


@pytest.mark.parametrize(
    ("name", "column", "value", "cause"),
    [
        ("dev.conll", -1, "(77", "never closes"),
        ("dev.conll", -1, "77)", "never opened"),
        ("dev.conll", -1, "seven", "last column"),
        ("dev.conll", -1, "x\t-", "columns"),
        ("dev.conll", 5, "*))))))))))))", "never opened"),
        ("dev.conll", 5, "NP", "not part of a parse tree"),
        ("dev.conll", 3, "caf\udce9", "not UTF-8"),
        ("dev.conllu", 0, "99", "expected word"),
        ("dev.conllu", 6, "99", "not a word of this sentence"),
        ("dev.conllu", -1, "Entity=(e77", "never closes"),
        ("dev.conllu", -1, "Entity=e77", "brackets"),
        ("dev.conllu", -1, "_\t_", "11 tab-separated columns"),
    ],
)
def test_a_fault_names_its_line_and_spares_the_other_documents(
    tmp_path, monkeypatch, name, column, value, cause
):
    monkeypatch.setattr(finding, "SMALLEST_SPLIT", 3000)
    lines = (SAMPLE / name).read_text().split("\n")
    at = max(n for n, line in enumerate(lines) if "\t" in line)
    cells = lines[at].split("\t")
    cells[column] = value
    lines[at] = "\t".join(cells)
    (tmp_path / name).write_bytes("\n".join(lines).encode(errors="surrogateescape"))
    *good, bad = read(tmp_path / name)
    assert len(good) == 3 and isinstance(bad, Rejection)
    assert bad.line == at + 1 and cause in bad.cause


@BOTH
def test_rewriting_changes_the_chains_and_nothing_else(name):
    chains = [[Span(0, 3), Span(0, 1), Span(5, 6)], [Span(2, 5), Span(4, 5)]]
    for record in read(SAMPLE / name):
        changed = replace(record, coreference=Coreference(chains))
        text, _ = render(Resolution(changed), record.source.format, new_chains=True)
        again = parse(text)
        assert again.document == record.document
        assert again.coreference.chains == [sorted(chain) for chain in chains]

        def other_columns(text):
            return [line.split("\t")[:-1] for line in text.split("\n") if "\t" in line]

        assert other_columns(text) == other_columns(record.source.text)
        assert text.count("SpaceAfter=No") == record.source.text.count("SpaceAfter=No")


@BOTH
def test_documents_survive_arrow(name):
    records = read(SAMPLE / name)
    stored = list(records_in(documents_table(records)))
    assert content(stored) == content(records)
    assert [r.source[:3] for r in stored] == [r.source[:3] for r in records]


@given(st.data())
def test_the_kernel_reads_a_document_as_plain_python_does_however_it_is_damaged(data):
    text = data.draw(st.sampled_from([record.source.text for record in read(SAMPLE / "dev.conll")]))
    if data.draw(st.booleans()):
        text = text.replace("\t", "   ")
    pieces = st.sampled_from(["", "\t", " ", "\n", "\n\n", "\n#", "é", "\x0b", "(", ")", "*", "-"])
    for at in data.draw(st.lists(st.integers(60, len(text) - 20), max_size=2)):
        text = text[:at] + data.draw(pieces) + text[at + data.draw(st.integers(0, 1)) :]

    def outcome(may_use_kernels):
        try:
            return conll.FORMAT.parse(RawDocument(text, str, may_use_kernels=may_use_kernels))
        except InputError as error:
            return str(error)

    with mock.patch.object(conll_rows, "_plain_body", lambda text: None):
        expected = outcome(False)
    assert outcome(True) == expected


def test_a_treebank_without_xpos_gets_the_penn_tags_that_its_features_give():
    rows = "Ann PROPN _ nmod", "'s PART _ case", "dog NOUN _ root", "who PRON PronType=Rel nsubj"
    cells = [row.split() for row in (*rows, "barks VERB VerbForm=Fin acl", ", PUNCT _ punct")]
    lines = (
        f"{n}\t{w}\t_\t{t}\t_\t{f}\t{3 * (n != 3)}\t{r}\t_\t_\n"
        for n, (w, t, f, r) in enumerate(cells, 1)
    )
    assert parse("".join(lines)).document.tags == ["NNP", "POS", "NN", "WP", "VBZ", ","]
