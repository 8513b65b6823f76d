"""Each dialect that people bring, on a small file."""

import gzip
import json

import pytest

from coref_lib.documents import limits
from coref_lib.documents.document import NODE_STEP, Span
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.output.rendering import render
from coref_lib.runtime.errors import InputError
from tests.corpora import mentions_of, parse, read

WORDS = ["Ada", "King", "rows", ".", "She", "wins"]
CHAINS = [[Span(0, 2), Span(4, 5)]]
TEXT = "Ada King rows.  She wins"
SENTENCES = [WORDS[:4], WORDS[4:]]
SUBTOKENS = {
    "sentences": [
        ["[CLS]", "Ad", "##a", "King", "rows", ".", "[SEP]"],
        ["[CLS]", "She", "wins", "[SEP]"],
    ],
    "subtoken_map": [0, 0, 0, 1, 2, 3, 3, 3, 4, 5, 5],
    "sentence_map": [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1],
}


def columns(header, row, cells, gap=""):
    lines = [row.format(i=i, w=w, c=c) for i, (w, c) in enumerate(zip(WORDS, cells, strict=True))]
    return "\n".join([header, *lines[:4], *gap, *lines[4:], "#end document\n"])


def conllu(misc, header="# newdoc id = a\n# global.Entity = eid-etype-head-other\n"):
    """`misc` has each line's id and MISC."""
    return header + "".join(f"{i}\tw\t_\t_\t_\t_\t_\t_\t_\t{m}\n" if i else "\n" for i, m in misc)


DIALECTS = {
    "ontonotes": """#begin document (nw/a.b); part 003
nw/a.b   3   0    Ada  NNP  (TOP(S(NP-SBJ*  -    -   -  Kim  (PERSON*  (ARG0*  (7
nw/a.b   3   1   King  NNP              *)  -    -   -  Kim        *)      *)  7)
nw/a.b   3   2   rows  VBZ           (VP*)  row  01  1  Kim         *    (V*)   -
nw/a.b   3   3      .    .             *))  -    -   -  Kim         *       *   -

nw/a.b   3   0    She   XX  (TOP(NOPARSE*   -    -   -  Kim         *  (7)
nw/a.b   3   1   wins   XX            *))   -    -   -  Kim         *    -

#end document
""",
    "litbank": columns(
        "#begin document (a); part 0", "a\t0\t{i}\t{w}" + "\t_" * 8 + "\t{c}",
        ["(0", "0)", "", "", "(0)", ""], [""],
    ),
    "ontogum": columns("# begin document ", "{i}\t{w}\t{c}", ["(3", "3)", "_", "_", "(3)", "_"]),
    "gum": columns(
        "# begin document ", "{i}\t{w}\t{c}",
        ["(person-3-Ada_King", "person-3-Ada_King)", "_", "_", "(person-3)", "_"],
    ),
    "scorer": columns(
        "#begin document (a); ", "t\t0\t{i}\t{w}\t{c}\t", ["(0", "0)", "-", "-", "(0)", "-"], [""]
    ),
    "e2e": {"doc_key": "a_0", "sentences": SENTENCES, "clusters": [[[0, 1], [4, 4]]]},
    "e2e output": {"tokens": WORDS, "clusters": [], "predicted_clusters": [[[4, 4], [0, 1]]]},
    "spanbert": SUBTOKENS | {"clusters": [[[1, 3], [8, 8]]]},
    "maverick": {"tokens": WORDS, "clusters_token_offsets": [[[0.0, 1.0], [4, 4]]]},
    "fastcoref": {"text": TEXT, "clusters": [[[0, 8], None, [16, 19]]]},
    "preco": {"id": 7, "sentences": SENTENCES, "mention_clusters": [[[0, 0, 2], [1, 0, 1]]]},
}  # fmt: skip
FILES = {name: d if isinstance(d, str) else json.dumps(d) + "\n" for name, d in DIALECTS.items()}


@pytest.mark.parametrize("dialect", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_dialect_gives_the_same_words_and_chains(tmp_path, dialect, encoding):
    (tmp_path / "a.x").write_text(FILES[dialect], encoding, newline="\r\n")
    (record,) = read(tmp_path / "a.x")
    assert (record.document.words, record.coreference.chains) == (WORDS, CHAINS)


@pytest.mark.parametrize("dialect", FILES)
@pytest.mark.parametrize("target", ["conll", "conllu", "jsonl"])
@pytest.mark.parametrize("new_chains", [False, True])
def test_each_dialect_converts_to_each_format(dialect, target, new_chains):
    record = parse(FILES[dialect])
    again = parse(render(Resolution(record), target, new_chains)[0])
    assert (again.document.sentences, again.document.words) == (record.document.sentences, WORDS)
    assert again.coreference.chains == CHAINS


def test_ontonotes_layers_and_unparsed_sentences():
    document = parse(FILES["ontonotes"]).document
    assert (document.name, document.part, document.metadata) == ("nw/a.b", 3, {"genre": "nw"})
    assert (document.names, document.speakers) == ([("PERSON", 0, 2)], ["Kim"] * 6)
    assert [m.span for m in mentions_of(document)[1]] == [Span(0, 2)]


def test_brackets_without_bars_a_chain_inside_itself_and_a_word_like_a_comment():
    record = parse("# begin document \n0\t#tag\t(3(4(3)\n1\t#\t4)3)\n2\tx\t(5)\n# end document\n")
    assert record.document.words == ["#tag", "#", "x"]
    assert record.coreference.chains == [[Span(0, 1), Span(0, 2)], [Span(0, 2)], [Span(2, 3)]]


@pytest.mark.parametrize(
    ("fields", "opening", "heads"),
    [
        ("GRP", "1", {}),
        ("eid-etype-head-other", "1-person-2-", {Span(0, 2): NODE_STEP}),
        ("GRP-etype-infstat-minspan", "1-person-new-2", {}),
        ("etype-GRP", "person-1", {}),
    ],
)
def test_entity_fields_follow_their_declaration(fields, opening, heads):
    misc = [(1, f"Bridge=2<1|Entity=({opening}"), (2, "Entity=1)|SplitAnte=2<1,3<1")]
    coreference = parse(conllu(misc, f"# global.Entity = {fields}\n")).coreference
    assert (coreference.chains, coreference.heads) == ([[Span(0, 2)]], heads)


GAPS = conllu(
    [
        *(("1-2", "_"), (1, "Entity=(e5[1/2]-x-2-)"), (2, "_"), (3, "Entity=(e5[2/2]-x-2-)")),
        *(
            ("3.1", "Entity=(e5-x-1-)"),
            ("", ""),
            ("0.1", "Entity=(e6-x-1-)"),
            (1, "Entity=(e6-x-1-)"),
        ),
    ]
)


def test_discontinuous_mentions_and_empty_nodes_are_kept_apart_and_written_back():
    record = parse(GAPS)
    (gapped, zero), (opening_zero, word) = record.coreference.chains
    assert gapped == Span(0, 3, (0, 2 * NODE_STEP)) and word == Span(3, 4)
    assert zero[:2] == opening_zero[:2] == (3, 3) and zero != opening_zero
    again = parse(render(Resolution(record), "conllu", new_chains=True)[0]).coreference
    assert (again.chains, again.heads) == (record.coreference.chains, record.coreference.heads)
    text, lost = render(Resolution(record), "jsonl", new_chains=False)
    assert json.loads(text)["clusters"] == [[[0, 2]], [[3, 3]]]
    assert any("empty nodes" in loss for loss in lost)


def test_a_gap_makes_a_different_mention_and_empty_nodes_draw_a_warning(coref, tmp_path):
    (tmp_path / "key").write_text(GAPS)
    closed = GAPS.replace("(e5[1/2]-x-2-)", "(e5-x-2-").replace("(e5[2/2]-x-2-)", "e5)")
    (tmp_path / "response").write_text(closed)
    result = coref("score", tmp_path / "key", tmp_path / "response", "--json")
    assert json.loads(result.out)["metrics"]["mentions"]["recall"] == 0.75
    assert "empty nodes" in result.err


def test_nameless_documents_take_the_files_name(tmp_path):
    one = conllu([(1, "_"), ("", "")], "# newdoc\n# speaker = Kim\n")
    (tmp_path / "talk.conllu").write_text(one * 2)
    (tmp_path / "bare.conllu.gz").write_bytes(gzip.compress(conllu([(1, "_")], "").encode()))
    documents = [record.document for record in read(tmp_path)]
    assert [d.name for d in documents] == ["bare", "talk", "talk-2"]
    assert documents[1].speakers == ["Kim"]


def test_raw_text_keeps_its_character_offsets():
    fields = json.loads(render(Resolution(parse(FILES["fastcoref"])), "jsonl", new_chains=False)[0])
    ada = {"start": 0, "end": 8, "text": "Ada King", "confidence": None}
    she = {"start": 16, "end": 19, "text": "She", "confidence": None}
    entity = {"name": "Ada King", "type": "person", "representative": ada, "mentions": [ada, she]}
    assert fields["entities"] == [entity]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tokens": WORDS, "clusters": [[[4, 7]]]}, "not a span of the document"),
        ({"tokens": WORDS, "clusters": [[[3, 2]]]}, "not a span of the document"),
        ({"tokens": WORDS, "clusters": [[0, 1]]}, "is not a span"),
        ({"tokens": WORDS, "clusters": [[["Ada", "She"]]]}, "is not a span"),
        ({"sentences": ["Ada rows"], "clusters": []}, "list of sentences"),
        ({"text": TEXT, "clusters": [[[14, 16]]]}, "not a span of the document"),
        ({"id": "\ud800", "tokens": []}, "surrogate"),
    ],
)
def test_faulty_json_is_explained(fields, cause):
    with pytest.raises(InputError, match=cause):
        parse(json.dumps(fields))


def deep_dependencies(depth):
    return "".join(f"{i + 1}\tw\t_\t_\tNN\t_\t{i}\tdep\t_\t_\n" for i in range(depth))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: f"#begin document a\n0 {'x' * (1 << 20)} -\n", "longer than 1,048,576"),
        (lambda: "#begin document a\n" + "0 x -\n" * 5001, "more than 5,000 words"),
        (lambda: json.dumps({"tokens": ["x"] * 5001}), "more than 5,000 words"),
        (lambda: f"#begin document a\na 0 0 x NN {'(NP' * 1001}* -\n#end document", "levels deep"),
        (lambda: deep_dependencies(1001), "levels deep"),
        (lambda: '{"text": ' + "[" * 100_000, "nested too deeply"),
        (lambda: "#begin document a\n" + "x" * (5 << 20), "larger than 4 MiB"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "DOCUMENT_WORDS", 5000)
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 4 << 20)
    (tmp_path / "a").write_text(content())
    (rejection,) = read(tmp_path / "a")
    assert cause in rejection.cause


def test_a_gzip_bomb_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(b"#begin document a\n" + b"x" * (40 << 20)))
    assert "expands more than" in read(tmp_path / "a")[0].cause
