import json

import pytest

from tests.corpora import SAMPLE, read

TEXT = "Zoë 😀 met Bo.\nShe liked the old\nman, and he liked her.\n"
ANNOTATIONS = """T1\tPerson 0 3\tZoë
T2\tPerson 10 12\tBo
T3\tPerson 14 17\tShe
T4\tPerson 24 31;32 35\tthe old man
T5\tPerson 41 43\the
T6\tPerson 50 53\ther
A1\tGender T1 Female
#1\tAnnotatorNotes T1\tthe heroine
R1\tCoreference Arg1:T3 Arg2:T1\t
R2\tcoref Anaphor:T6 Antecedent:T3
*\tEquiv T2 T4 T5
"""
CHAINS = [["Zoë", "She", "her"], ["Bo", "the old man", "he"]]


def pair(folder, annotations=ANNOTATIONS, text=TEXT):
    folder.mkdir(exist_ok=True)
    (folder / "story.txt").write_bytes(text.encode())
    (folder / "story.ann").write_bytes(annotations.encode())
    return folder


def chains_in(record):
    return [list(map(record.document.text, chain)) for chain in record.coreference.chains]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_relations_and_equivalences_make_chains_however_the_files_were_saved(
    tmp_path, mark, line_end
):
    pair(tmp_path, *(mark + it.replace("\n", line_end) for it in (ANNOTATIONS, TEXT)))
    (tmp_path / "annotation.conf").write_text("[entities]\n")
    (record,) = read(tmp_path)
    assert (record.document.id, chains_in(record)) == ("story", CHAINS)


@pytest.mark.parametrize("text", ["\ufeffBo\r\nHe left.", "Bo\nHe left."])
def test_offsets_may_count_a_byte_order_mark_and_carriage_returns(tmp_path, text):
    pair(tmp_path, "T1\tP 1 3\tBo\nT2\tP 5 7\tHe\n*\tCoref T1 T2\n", text)
    assert chains_in(*read(tmp_path / "story.ann")) == [["Bo", "He"]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T7\tPerson 4 9\tmet", "the text has '😀 met' at these offsets, and not 'met'"),
        ("T7\tPerson 400 403\tmet", "the text has '' at these offsets"),
        ("T1\tPerson 0 3\tZoë", "'T1' is also on line 1"),
        ("R3\tCoref Arg1:T1 Arg2:T9", "'T9' is not a span of this file"),
        ("T7 Person 0 3 Zoë", "is not an annotation in brat's format"),
    ],
)
def test_a_fault_is_named_with_its_line(coref, tmp_path, line, cause):
    key = pair(tmp_path / "key", f"{ANNOTATIONS}{line}\n")
    for command in (("score", key, key), ("convert", key, "--out", tmp_path / "out.jsonl")):
        result = coref(*command)
        assert result.status == 2 and "story.ann:12: " in result.err and cause in result.err


def test_annotations_without_their_text_are_refused(coref, tmp_path):
    (pair(tmp_path) / "story.txt").unlink()
    result = coref("convert", tmp_path / "story.ann", "--out", "-")
    assert result.status == 2 and "need their text, story.txt" in result.err


def test_a_file_of_another_program_is_passed_over_and_its_text_read(coref, tmp_path):
    folder = pair(tmp_path / "given", "QUOTE\tQ1\t0\t3\n")
    (folder / "index.ann").write_bytes(bytes(40))
    result = coref("prepare", folder, "--out", tmp_path / "records")
    assert result.status == 0 and "1 document" in result.out
    assert result.err.count("passed over") == 2


def test_other_relations_join_nothing_and_are_named(coref, tmp_path):
    denied = "R4\tNot_Coreference Arg1:T1 Arg2:T2\n"
    pair(tmp_path, f"{ANNOTATIONS}R3\tCoref-bridging Arg1:T1 Arg2:T2\n*\tSibling T1 T2\n{denied}")
    result = coref("convert", tmp_path, "--out", "-")
    assert len(json.loads(result.out)["clusters"]) == 2
    assert "'Sibling' relations are not taken as coreference" in result.err


def test_a_corpus_comes_back_whole_and_can_be_trained_on(coref, tmp_path):
    dev, folder = SAMPLE / "dev.conll", tmp_path / "brat"
    assert coref("convert", dev, "--format", "brat", "--out", folder).status == 0
    scored = coref("score", dev, folder, "--json")
    assert (json.loads(scored.out)["conll_f1"], scored.err) == (1, "")
    trained = coref("train", folder, "--epochs", 1, "--out", tmp_path / "model")
    assert trained.status == 0 and "passed over" not in trained.err


def test_only_what_is_lost_is_warned_of(coref, tmp_path):
    parsed = coref("convert", SAMPLE / "dev.conllu", "--format", "brat", "--out", tmp_path / "a")
    assert "leaves out syntax" in parsed.err and "leaves out speakers" in parsed.err
    assert coref("convert", tmp_path / "a", "--format", "brat", "--out", tmp_path / "b").err == ""


def test_sentences_come_from_preparing_as_a_warning_says(coref, tmp_path):
    given, direct, parsed = pair(tmp_path / "given"), tmp_path / "a.conllu", tmp_path / "b.conllu"
    assert "`coref prepare`" in coref("convert", given, "--out", direct).err
    coref("prepare", given, "--out", tmp_path / "records")
    assert "sentence" not in coref("convert", tmp_path / "records", "--out", parsed).err
    (record,) = read(parsed)
    assert (len(record.document.sentences), chains_in(record)) == (2, CHAINS)


def test_predict_writes_what_it_found_with_the_text_unchanged(coref, tmp_path):
    given, out, rows = pair(tmp_path / "given"), tmp_path / "found", tmp_path / "found.jsonl"
    assert coref("predict", given, "--brat", out, "--out", rows).status == 0
    assert (out / "story.txt").read_text() == TEXT and (out / "annotation.conf").exists()
    entities = json.loads(rows.read_text())["entities"]
    found = [[" ".join(mention["text"].split()) for mention in e["mentions"]] for e in entities]
    assert found and chains_in(*read(out)) == found


def test_corrected_annotations_are_never_replaced_and_a_batch_can_join_them(coref, tmp_path):
    predict, out = ("predict", pair(tmp_path / "given"), "--overwrite", "--brat"), tmp_path / "out"
    assert coref(*predict, out).status == coref(*predict, out).status == 0
    (out / "story.ann").write_text(ANNOTATIONS)
    refused = coref(*predict, out)
    assert refused.status == 2 and "have been edited" in refused.err
    assert coref(*predict, out / "second").status == 0
    first, second = sorted(read(out), key=lambda record: len(record.document.id))
    assert (chains_in(first), second.document.id) == (CHAINS, "second/story")


def test_a_text_that_nobody_has_annotated_gets_a_warning(coref, tmp_path):
    assert "nothing is annotated" in coref("convert", pair(tmp_path, ""), "--out", "-").err


def test_markdown_is_annotated_as_prose_and_scores_against_its_result(coref, tmp_path):
    (page := tmp_path / "page.md").write_text("# Life\n\n**Marie Curie** left. She took `it`.\n")
    coref("predict", page, "--brat", out := tmp_path / "out", "--out", rows := tmp_path / "r.jsonl")
    assert "*" not in (out / "page.txt").read_text()
    assert json.loads(coref("score", out, rows, "--json").out)["conll_f1"] == 1


def test_a_mention_over_two_lines_is_written_in_fragments(coref, tmp_path):
    coref("convert", pair(tmp_path / "given"), "--format", "brat", "--out", tmp_path / "again")
    assert "Mention 24 31;32 35\tthe old man\n" in (tmp_path / "again/story.ann").read_text()


def test_a_name_leads_to_no_place_outside_the_folder(coref, tmp_path):
    (rows := tmp_path / "rows.jsonl").write_text('{"id": "../../x", "text": "Hi", "clusters": []}')
    coref("convert", rows, "--format", "brat", "--out", tmp_path / "a/out")
    assert [*tmp_path.rglob("*.ann")] == [tmp_path / "a/out/x.ann"]
