"""Entities across documents: the same from the command line, from Python and on Beam."""

import json
import random
import re
from pathlib import Path

import apache_beam as beam
import pyarrow.parquet as pq
import pytest

from coref_lib import InputError, Resolver, link_corpus
from coref_lib.corpus import linking
from coref_pipelines.io.outputs import destinations
from coref_pipelines.io.work.linking_tasks import Share
from coref_pipelines.jobs import corpus_entities
from coref_pipelines.text_transforms import ResolveCorpus
from coref_pipelines.transforms import linking as on_beam

TEXTS = [
    "Mara Voss founded Veltrix Inc. in Lisbon. She designs pumps for the company.",
    'Ms. Voss opened a Veltrix plant for pumps in Lisbon. "We are proud," she said.',
    "The engineer Mara Voss won a prize.",
    "Tom Reed sings in Glasgow. He has a new band.",
    "It rained all day.",
    "Tom Reed sings in Glasgow. He has a new band.",
]
ROWS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
PREDICT = "predict", "in", "--model", "fast", "--corpus-entities"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(ROWS)


@pytest.fixture(scope="module")
def corpus():
    return link_corpus(Resolver.load("fast", with_names=True).resolve_many(TEXTS))


def write(rows):
    Path("in").mkdir(exist_ok=True)
    Path("in/rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def read(path):
    if path.endswith(".jsonl"):
        return list(map(json.loads, Path(path).read_text().splitlines()))
    return pq.read_table(path).to_pylist()


def ids_in(row):
    return [entity.get("corpus_entity") for entity in row["entities"]]


def test_a_row_counts_all_of_an_entitys_documents(corpus):
    named = {entity.name: entity for entity in corpus.entities}
    assert named.keys() == {"Mara Voss", "Veltrix", "Lisbon", "Tom Reed", "Glasgow"}
    voss = named["Mara Voss"]
    assert (voss.type, voss.aliases, voss.descriptions) == ("person", ["Voss"], ["the engineer"])
    assert (voss.documents, voss.mentions, named["Tom Reed"].documents) == (3, 5, 2)
    assert [result.entities[0].corpus_entity for result in corpus.results[:3]] == [voss.id] * 3


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_every_output_carries_the_ids(coref, corpus, ending):
    tables = "table", "entities", "mentions", "chunks", "sentences", "quotations"
    flags = [part for name in tables for part in (f"--{name}", f"{name}.{ending}")]
    done = coref(*PREDICT, f"all.{ending}", "--out", "out", "--min-confidence", 0, *flags)
    assert done.status == 0, done.err
    assert read(f"all.{ending}") == [entity.to_dict() for entity in corpus.entities]
    expected = [ids_in(result.to_dict()) for result in corpus.results]
    (shard,) = Path("out/documents").iterdir()
    found = {name: read(f"{name}.{ending}") for name in tables}
    assert [*map(ids_in, read(str(shard)))] == [*map(ids_in, found["table"])] == expected
    for row in (*found["entities"], *found["mentions"], *read("out/mentions")):
        assert row["corpus_entity"] == expected[int(row["document"])][row["entity"]]
    voss = expected[0][0]
    assert [row["corpus_entity"] for row in found["quotations"]] == [voss]
    assert [row["document"] for row in found["chunks"] if voss in row["corpus_entities"]] == [
        0,
        1,
        2,
    ]
    about = [row["resolved_text"] for row in found["sentences"] if voss in row["corpus_entities"]]
    assert len(about) == 5 and about[1].startswith("Mara Voss designs pumps")


@pytest.mark.parametrize("runner", [(), ("--direct_running_mode", "multi_processing")])
def test_no_order_or_way_of_cutting_changes_a_result(coref, corpus, monkeypatch, runner):
    monkeypatch.setattr(corpus_entities, "_PART", 100)
    monkeypatch.setattr("coref_pipelines.io.inputs.reading.BATCH_WORDS", 10)
    write(random.Random(0).sample(ROWS, len(ROWS)))
    assert coref(*PREDICT, "all.jsonl", "--out", "out.jsonl", *runner).status == 0
    assert read("all.jsonl") == [entity.to_dict() for entity in corpus.entities]
    for row in read("out.jsonl"):
        assert ids_in(row) == ids_in(corpus.results[row["id"]].to_dict())


def test_a_job_that_stopped_after_linking_is_resumed(coref, corpus, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    command = *PREDICT, "all.jsonl", "--out", "out.jsonl"
    with monkeypatch.context() as patch:
        patch.setattr(destinations.Destinations, "deliver", fail)
        assert coref(*command).status == 1
    resumed = coref(*command, "--resume")
    assert resumed.status == 0 and "0 of 1 shard" in resumed.err
    assert read("all.jsonl") == [entity.to_dict() for entity in corpus.entities]
    assert [*map(ids_in, read("out.jsonl"))] == [ids_in(r.to_dict()) for r in corpus.results]


@pytest.mark.parametrize("common", [1, on_beam.COMMON])
def test_a_users_pipeline_gives_the_same(corpus, monkeypatch, common):
    from apache_beam.testing.util import assert_that, equal_to

    monkeypatch.setattr(on_beam, "COMMON", common)
    with beam.Pipeline("FnApiRunner") as pipeline:
        resolved, _, entities = pipeline | beam.Create(ROWS) | ResolveCorpus("fast")
        ids = resolved | beam.Map(lambda r: (r["id"], [e["corpus_entity"] for e in r["entities"]]))
        expected = [(n, ids_in(result.to_dict())) for n, result in enumerate(corpus.results)]
        assert_that(ids, equal_to(expected), label="Ids")
        assert_that(entities, equal_to([it.to_dict() for it in corpus.entities]), label="Rows")


def test_a_bucket_with_a_common_name_is_shared_out():
    shares = corpus_entities._shares([10, 0, 100, 10])
    assert shares == [Share(0, 0, 1), *(Share(2, n, 3) for n in range(3)), Share(3, 0, 1)]


def test_names_past_the_sample_are_matched_as_in_memory(coref, monkeypatch):
    monkeypatch.setattr(linking, "SAMPLE", 3)
    monkeypatch.setattr(corpus_entities, "_PART", 100)
    monkeypatch.setattr("coref_pipelines.io.inputs.reading.BATCH_WORDS", 20)
    texts = [f"We paid {number} euros in Lisbon." for number in range(2, 40)] + TEXTS
    write([{"text": text} for text in texts])
    assert coref(*PREDICT, "all.jsonl").status == 0
    expected = link_corpus(Resolver.load("fast", with_names=True).resolve_many(texts)).entities
    assert read("all.jsonl") == [entity.to_dict() for entity in expected]
    assert [it.documents for it in expected if it.name == "Lisbon"] == [40]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_the_tables_are_not_read_as_input_the_next_time(coref, ending):
    flags = "--sentences", f"in/s.{ending}", "--quotations", f"in/q.{ending}", "--overwrite"
    assert coref(*PREDICT, f"in/all.{ending}", *flags).status == 0
    assert coref("predict", "in", "--model", "fast", "--out", "out.jsonl").status == 0
    assert len(read("out.jsonl")) == len(ROWS)


def test_a_corpus_without_names_gives_an_empty_table(coref):
    write(ROWS[4:5])
    assert coref(*PREDICT, "all.parquet").status == 0
    assert pq.read_table("all.parquet").shape == (0, 7)
    assert pq.read_schema("all.parquet").field("mentions").type == "int64"


def test_the_page_has_the_ids(coref, corpus):
    assert coref(*PREDICT, "all.jsonl", "--html", "page.html").status == 0
    shown = re.findall(r'"corpus_entity":"(.*?)"', Path("page.html").read_text())
    ids = [id for result in corpus.results for id in ids_in(result.to_dict()) if id]
    assert shown == ids * 2  # in the catalogue, and then in the casts


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_a_passage_lists_an_id_once(coref, ending):
    write([{"text": "They left America and then came back to the USA."}])
    flags = "--sentences", f"s.{ending}", "--entities", "e.jsonl"
    assert coref(*PREDICT, "all.jsonl", *flags).status == 0
    assert [row["name"] for row in read("e.jsonl") if row["corpus_entity"]] == ["America", "USA"]
    assert read(f"s.{ending}")[0]["corpus_entities"] == [row["id"] for row in read("all.jsonl")]


def test_each_turn_gets_its_ids_whichever_batch_it_came_in(coref, monkeypatch):
    monkeypatch.setattr(corpus_entities, "_PART", 10)
    monkeypatch.setattr("coref_pipelines.io.inputs.reading.BATCH_WORDS", 1)
    turns = "Hello.", "Mara Voss works in Lisbon.", "Is Lisbon far?"
    write([{"call": call, "text": text} for text in turns for call in "abc"])
    assert coref(*PREDICT, "all.jsonl", "--group-by", "call", "--table", "t.parquet").status == 0
    ids = {row["name"]: row["id"] for row in read("all.jsonl")}
    counts = {row["name"]: (row["documents"], row["mentions"]) for row in read("all.jsonl")}
    assert counts == {"Mara Voss": (3, 3), "Lisbon": (3, 6)}
    expected = [], [ids["Mara Voss"], ids["Lisbon"]], [ids["Lisbon"]]
    assert [*map(ids_in, read("t.parquet"))] == [own for own in expected for _ in "abc"]


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_a_known_name_keeps_its_id_across_the_corpus(coref, monkeypatch, ending):
    from apache_beam.testing.util import assert_that, equal_to

    monkeypatch.setattr(corpus_entities, "_PART", 100)
    monkeypatch.setattr("coref_pipelines.io.inputs.reading.BATCH_WORDS", 10)
    odd = '</script>"\\é'
    rows = (
        {"id": odd, "name": "Mara E. Voss"},
        {"id": 7, "name": "Glasgow City", "aliases": "Glasgow"},
    )
    Path("names.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = "--names", "names.jsonl", "--table", f"t.{ending}", "--html", "page.html"
    assert coref(*PREDICT, "all.jsonl", *flags).status == 0
    entities = read("all.jsonl")
    known = [(row["id"], row["name"], row["documents"]) for row in entities[:2]]
    assert known == [("7", "Glasgow City", 2), (odd, "Mara E. Voss", 3)]
    assert [ids_in(row)[0] for row in read(f"t.{ending}")[:3]] == [odd] * 3  # "Ms. Voss" too
    assert '</script>\\"' not in Path("page.html").read_text()
    resolver = Resolver.load("fast", with_names=True, names="names.jsonl")
    assert [it.to_dict() for it in link_corpus(resolver.resolve_many(TEXTS)).entities] == entities
    with beam.Pipeline("FnApiRunner") as pipeline:
        found = pipeline | beam.Create(ROWS) | ResolveCorpus("fast", names="names.jsonl")
        assert_that(found.entities, equal_to(entities), label="Rows")
        firsts = found.resolved | beam.Filter(lambda row: row["id"] < 3) | beam.Map(ids_in)
        assert_that(firsts | beam.Map(lambda ids: ids[0]), equal_to([odd] * 3), label="Ids")


def test_texts_are_refused_in_place_of_results():
    with pytest.raises(InputError, match="takes results"):
        link_corpus(TEXTS)


def test_an_acronym_means_its_own_documents_full_name():
    texts = [f"We met the American {it} Association (ABA) today." for it in ("Bar", "Bankers")]
    results, _ = link_corpus(Resolver.load("fast", with_names=True).resolve_many(texts))
    first, second = ({it.corpus_entity for it in result.entities} for result in results)
    assert len(first) == len(second) == 1 and first != second
