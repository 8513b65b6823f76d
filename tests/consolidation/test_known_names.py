"""`--names`: how the user's table guides a document."""

import json
import pickle

import apache_beam as beam
import pyarrow.parquet as pq
import pytest

from coref_lib import InputError, Resolver
from coref_pipelines.io.outputs import destinations
from coref_pipelines.text_transforms import ResolveTexts
from tests.corpora import SAMPLE

TABLE = """id,name,aliases,type,pronouns
bob,Robert Marsh,Bob;Marsh,person,he/him
samuel,Samuel Okafor,Sam,person,he/him
samantha,Samantha Reyes,Sam,person,she/her
alex,Alex Kim,,person,they/them
george,George Eliot,,person,she/her
will,Will Turner,Will,person,
widget,iWidget Pro,the widget;IWP,product,
who,World Health Organization,WHO,organization,
acme,Acme Inc.,,company,
lee1,Ann Lee,the Boss,,
lee2,Ann Lee,Annie,,
ford,Ford Motor Company,Ford,company,
jordan,"Blake, Jordan (Sales)",Jordan,employee,N/A
flow,AquaFlow 200,,product,
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    (path := tmp_path_factory.mktemp("names") / "names.csv").write_text(TABLE)
    return path


@pytest.fixture(scope="module", params=["fast", "balanced"])
def resolver(request, table):
    return Resolver.load(request.param, names=table)


def known_in(result):
    known = (entity for entity in result.entities if entity.corpus_entity)
    return {it.corpus_entity: [mention.text for mention in it.mentions] for it in known}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bob.", {"bob": ["Bob"]}),
        ("Robert Marsh spoke. Later Bob left. She stayed.", {"bob": ["Robert Marsh", "Bob"]}),
        ("Bob came in. We thanked Mr Marsh.", {"bob": ["Bob", "Mr Marsh"]}),
        (
            "We met Bob Marsh and, later, Robert J. Marsh.",
            {"bob": ["Bob Marsh", "Robert J. Marsh"]},
        ),
        ("Bob: I have it.\nJo: Do you?\nBob: I do.", {"bob": ["I", "you", "I"]}),
        ("George Eliot wrote books. She lived well.", {"george": ["George Eliot", "She"]}),
        ("Alex Kim smiled. They were glad.", {"alex": ["Alex Kim", "They"]}),
        ("Alex Kim smiled. He left.", {"alex": ["Alex Kim"]}),
        ("please tell samantha reyes", {"samantha": ["samantha reyes"]}),
        ("We sell the widget, or IWP.", {"widget": ["the widget", "IWP"]}),
        ("We sued Acme, and Acme, Inc. paid.", {"acme": ["Acme", "Acme, Inc."]}),
        ("Will you tell Will? I will.", {"will": ["Will"]}),
        ("hi this is bob marsh, i need help", {"bob": ["bob marsh"]}),
        ("We thanked Jordan Blake.", {"jordan": ["Jordan Blake"]}),
        ("Sam Okafor and Sam Reyes met.", {"samuel": ["Sam Okafor"], "samantha": ["Sam Reyes"]}),
        # Others who bear an alias, and words that only spell one
        ("Bob Dylan sang all night. Bob was tired.", {}),
        ("Mrs Marsh came home. She was tired.", {}),
        ("We walked across Romney Marsh with Bob King.", {}),
        ("We know who crossed the marsh.", {}),
        ("We flew to Jordan on Monday.", {}),
        ("We sell the AquaFlow 200 Pro now.", {}),
        ("We wrote to Acme GmbH and then to Acme Inc. today.", {"acme": ["Acme Inc."]}),
        ("We asked WHO staff. We heard The Who play.", {"who": ["WHO"]}),
        # A shared alias
        ("Sam left early.", {}),
        ("Ann Lee left early.", {}),
        ("Sam left early. She had a train to catch.", {"samantha": ["Sam", "She"]}),
        ("Samuel Okafor signed. Sam was pleased.", {"samuel": ["Samuel Okafor", "Sam"]}),
        (
            "Samuel Okafor met Samantha Reyes. Sam smiled.",
            {"samuel": ["Samuel Okafor"], "samantha": ["Samantha Reyes"]},
        ),
        ("We saw Annie argue with the Boss.", {"lee2": ["Annie"], "lee1": ["the Boss"]}),
    ],
)
def test_the_mentions_of_known_names(resolver, text, expected):
    assert known_in(resolver.resolve(text)) == expected


def test_an_entity_and_its_edits_take_the_rows_name(resolver):
    result = resolver.resolve("Bob joined in May. He sells the iWidget Pro.")
    assert [(it.name, it.type) for it in result.entities] == [
        ("Robert Marsh", "person"),
        ("iWidget Pro", "object"),
    ]
    assert result.resolved_text == "Bob joined in May. Robert Marsh sells the iWidget Pro."


def test_a_name_ends_with_its_line_or_at_a_headlines_verb(resolver):
    assert [*known_in(resolver.resolve("To: Samuel Okafor\nCc: Alex Kim"))] == ["samuel", "alex"]
    assert [*known_in(resolver.resolve("ROBERT MARSH RESIGNS"))] == ["bob"]


def test_a_list_is_none_of_its_members(resolver):
    found = known_in(resolver.resolve("Sam Okafor and Sam Reyes met. Sam said she would go."))
    assert found["samuel"] == ["Sam Okafor"] and found["samantha"][0] == "Sam Reyes"


def test_a_speaker_is_annotated_by_the_rows_name(table):
    resolver = Resolver.load(names=table, style="annotate")
    result = resolver.resolve("Bob: I have it.\nJo: Good.\nBob: I will send it.")
    assert result.resolved_text.count("I [Robert Marsh]") == 2
    assert "Robert Marsh" in result.chunks[0].entities


def test_a_they_that_may_mean_two_is_not_rewritten(table):
    resolver = Resolver.load(names=table, min_confidence=0)
    alone, together = (resolver.resolve(f"Alex Kim {it}. They left.") for it in ("won", "met Bo"))
    assert alone.resolved_text.endswith("Alex Kim left.") and not together.edits


def test_a_text_without_them_is_resolved_as_without_the_table(table):
    text = "Marie Curie moved to Paris. She met Pierre Curie there, and he admired her."
    assert Resolver.load(names=table).resolve(text) == Resolver.load().resolve(text)


def test_a_resolver_takes_its_names_along(tmp_path):
    (path := tmp_path / "names.csv").write_text(TABLE)
    pickled = pickle.dumps(Resolver.load("fast", names=path))
    path.unlink()
    assert known_in(pickle.loads(pickled).resolve("Bob left.")) == {"bob": ["Bob"]}


def test_a_users_pipeline_has_them(table):
    from apache_beam.testing.util import assert_that, equal_to

    with beam.Pipeline("FnApiRunner") as pipeline:
        rows, _ = pipeline | beam.Create(["Bob left."]) | ResolveTexts("fast", names=table)
        named = rows | beam.FlatMap(
            lambda r: [(e["name"], e["corpus_entity"]) for e in r["entities"]]
        )
        assert_that(named, equal_to([("Robert Marsh", "bob")]))


def test_the_tables_have_the_ids_without_a_corpus(coref, table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text('"We are ready," said Bob. The dog barked, and it ran.')
    outputs = ("--" + name for name in ("table", "entities", "quotations", "sentences"))
    flags = [part for flag in outputs for part in (flag, flag[2] + ".parquet")]
    assert coref("predict", "a.txt", "--names", table, *flags).status == 0
    (row,), entities, (said,), sentences = (
        pq.read_table(f"{n}.parquet").to_pylist() for n in "teqs"
    )
    for each in (row["entities"], entities):
        assert [entity["corpus_entity"] for entity in each] == ["bob", None]
    assert (said["speaker_name"], said["corpus_entity"]) == ("Robert Marsh", "bob")
    assert [sentence["corpus_entities"] for sentence in sentences] == [["bob"], []]


def test_work_is_not_resumed_with_other_names_nor_written_over_them(coref, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "n.jsonl").write_text(json.dumps({"name": "Ann"}))
    command = "predict", SAMPLE / "dev.conll", "--model", "fast", "--names", "n.jsonl", "--out"
    assert coref(*command, "n.jsonl", "--overwrite").status == 2
    with monkeypatch.context() as patch:
        patch.setattr(destinations.Destinations, "deliver", lambda *_: 1 / 0)
        assert coref(*command, "out.jsonl").status == 1
    (tmp_path / "n.jsonl").write_text(json.dumps({"name": "Bea"}))
    resumed = coref(*command, "out.jsonl", "--resume")
    assert resumed.status == 2 and "--names" in resumed.err


def test_they_need_consolidation(table):
    with pytest.raises(InputError, match="do not turn that off"):
        Resolver.load("fast", names=table, consolidate_entities=False)
