import json
from itertools import permutations

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib import Resolver
from coref_lib.documents.document import Document
from coref_lib.speech.quotations import find_quotations

SCENE = """Mr. Hale met Miss Pike at the gate.

«I am late,» said Mr. Hale.

«You are always late,» said Miss Pike. «I waited for you by the boys' school.»

«I know it.»

Miss Pike did not care for the so-called «new» clock.
"""


def with_marks(opening, closing):
    return SCENE.replace("«", opening).replace("»", closing)


def entity_of(result, words):
    at = result.text.index(words)
    return next(e.name for e in result.entities if any(m.start == at for m in e.mentions))


@pytest.mark.parametrize("marks", ['""', "“”", "‘’", "''", "«»"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_quotation_has_its_speaker_in_any_marks(resolver, marks, line_end):
    result = resolver.resolve(with_marks(*marks).replace("\n", line_end))
    assert [(q.text[1:7], q.speaker_name) for q in result.quotations] == [
        *(("I am l", "Mr. Hale"), ("You ar", "Miss Pike")),
        *(("I wait", "Miss Pike"), ("I know", "Mr. Hale")),
    ]
    for quotation in result.quotations:
        assert result.text[quotation.start : quotation.end] == quotation.text
        assert quotation.text[-1] == marks[1]
        assert result.entities[quotation.speaker].name == quotation.speaker_name
    assert 1 > result.quotations[0].confidence > result.quotations[-1].confidence > 0


def test_i_is_the_speaker_and_you_the_one_addressed(resolver):
    result = resolver.resolve(with_marks("“", "”"))
    assert [entity_of(result, w) for w in ("I am", "You are", "you by", "I know")] == [
        "Mr. Hale"
    ] * 4
    assert entity_of(result, "I waited") == "Miss Pike"
    assert "“I [Mr. Hale] am late,”" in result.resolved_text


def test_a_speech_of_several_paragraphs_keeps_its_speaker(resolver):
    text = 'Clara smiled. Mr. Hale said, "I left early.\n\n"The road was bad.\n\n"I walked."'
    assert [q.speaker_name for q in resolver.resolve(text).quotations] == ["Mr. Hale"] * 3


@pytest.mark.parametrize("mark", ['"', "'"])
def test_words_without_their_text_pair_marks_whatever_a_parser_tagged_them(mark):
    sentences = "# A stray mark .", "# Come in , # said Ann .", "She cried , # Poor child ! #"
    words = " ".join(sentences).replace("#", mark).split()
    document = Document("d", words, [0, 5, 13], tags=["''"] * len(words), parser="builtin")
    found = find_quotations(document)[0][["start", "end", "is_closed"]].tolist()
    assert found == [(0, 5, False), (5, 10, True), (16, 21, True)]


def test_a_stray_mark_swallows_nothing(resolver):
    text = 'The pipe was 6" wide.\n\nHe said "so.\n\nClara left.\n\n"I am back," said Clara.'
    assert [q.text for q in resolver.resolve(text).quotations] == ['"I am back,"']


def test_a_speaker_who_is_mentioned_once_has_a_name_and_no_entity(resolver):
    (quotation,) = resolver.resolve('"The bridge is closed," said a policeman.').quotations
    assert (quotation.speaker, quotation.speaker_name) == (None, "a policeman")


def test_a_narrator_is_one_entity_with_the_name_that_others_use(resolver):
    scene = '"I need you, Ned," said Clara.\n\n"I hear you," I said.\n\nI went out alone.\n\n'
    result = resolver.resolve("CHAPTER I\n\n" + scene * 6)
    (ned,) = (entity for entity in result.entities if entity.name == "Ned")
    assert (
        sum(result.text.startswith(("I said", "I went", "I hear"), m.start) for m in ned.mentions)
        == 18
    )
    assert ned.mentions[0].start > len("CHAPTER I")


PARTS = [
    '"',
    "“",
    "”",
    "'",
    "\n\n",
    "I",
    "you",
    "said",
    "Ann",
    "Mr.",
    "Voss",
    "and",
    ",",
    ".",
    "he",
]


@given(st.lists(st.sampled_from([*PARTS, "\nAnn: ", "\nBob: ", "(", ")", "?", "of"]), max_size=40))
def test_any_jumble_gives_ordered_quotations_and_chains_that_share_no_span(resolver, parts):
    result = resolver.resolve(" ".join(parts))
    edges = [edge for quotation in result.quotations for edge in (quotation.start, quotation.end)]
    assert edges == sorted(edges)
    spans = [
        (mention.start, mention.end) for entity in result.entities for mention in entity.mentions
    ]
    assert len(spans) == len({*spans})
    assert all(result.text[edit.start : edit.end] == edit.text for edit in result.edits)


def test_results_list_quotations_and_keep_a_column_of_that_name(coref, tmp_path):
    rows, table = tmp_path / "rows.jsonl", tmp_path / "t.parquet"
    rows.write_text(json.dumps({"id": 1, "text": with_marks("“", "”"), "quotations": 7}))
    result = json.loads(coref("predict", rows, "--out", "-", "--table", table).out)
    (row,) = pq.read_table(table).to_pylist()
    assert row["quotations"] == result["quotations"]
    assert result["entities"][row["quotations"][0]["speaker"]]["name"] == "Mr. Hale"
    assert row["input_quotations"] == result["input_quotations"] == 7


def test_the_stage_can_be_left_out_and_its_links_make_the_entities(coref, tmp_path):
    (text := tmp_path / "scene.txt").write_text(with_marks("“", "”"))
    links = tmp_path / "links.parquet"
    result = json.loads(coref("predict", text, "--out", "-", "--antecedents", links).out)
    entity = {(a, b + 1): n for n, chain in enumerate(result["clusters"]) for a, b in chain}
    made = [tuple(row.values())[1:5] for row in pq.read_table(links).to_pylist()]
    joined = [(entity[link[:2]], entity[link[2:]]) for link in made if link[2] is not None]
    assert all(a == b for a, b in joined)
    assert len(joined) == len(entity) - len(result["clusters"])
    plain = json.loads(coref("predict", text, "--out", "-", "--no-consolidate-entities").out)
    assert "quotations" not in plain


@pytest.mark.parametrize(
    ("lead", "speaker"),
    [
        ("Clara found a note from Mr. Hale", "Mr. Hale"),
        ("Clara read the letter from her sister", "her sister"),
        ("Clara wrote from Florence", "Clara"),
    ],
)
def test_a_message_is_in_the_words_of_its_sender(resolver, lead, speaker):
    (quotation,) = resolver.resolve(f'{lead}: "I have gone to the market."').quotations
    assert quotation.speaker_name == speaker


@pytest.mark.parametrize("model", ["fast", "balanced"])
def test_the_failing_cases(corpora, model):
    resolver = Resolver.load(model)
    for case in map(json.loads, (corpora / "../cases/quotations.jsonl").read_bytes().splitlines()):
        found = [quotation.speaker_name for quotation in resolver.resolve(case["text"]).quotations]
        assert len(found) == len(case["speakers"]), case["id"]
        assert all(map(str.endswith, found, case["speakers"])), (case["id"], found)


TWO = """Mr. Hale sat with Miss Pike.

"Is it late?" asked Mr. Hale.

"Not very," said Miss Pike.

"""


def test_two_take_turns_long_after_their_last_tags(resolver):
    result = resolver.resolve(TWO + '"Are you sure?"\n\n"I am quite sure."\n\n' * 8)
    assert [q.speaker_name for q in result.quotations] == ["Mr. Hale", "Miss Pike"] * 9


def test_a_later_tag_shows_who_began(resolver):
    talk = '"Are you tired?"\n\n"A little."\n\n"Shall we rest?" asked {}.\n\n"Yes," said {}.'
    for pair in permutations(["Mr. Hale", "Miss Pike"]):
        result = resolver.resolve("Mr. Hale and Miss Pike walked on.\n\n" + talk.format(*pair))
        assert [q.speaker_name for q in result.quotations] == [*pair] * 2


def test_a_name_is_that_of_whoever_answers_to_it(resolver):
    scene = '"Are you well, Miss Pike?" asked Mr. Hale.\n\n"Quite well," said Clara.\n\n'
    result = resolver.resolve(scene * 6)
    assert entity_of(result, "Miss Pike") == entity_of(result, "Clara") != "Mr. Hale"


def test_a_name_that_answers_for_itself_stays_apart(resolver):
    scene = '"Are you well, Miss Pike?" asked Mr. Hale.\n\n"Quite well," said Miss Pike.\n\n'
    result = resolver.resolve((scene + '"She is not," said Clara.\n\n') * 6)
    assert entity_of(result, "Miss Pike") != entity_of(result, "Clara")


def test_in_a_transcript_a_quoted_i_is_the_quoted_persons(resolver):
    result = resolver.resolve('Ann: And Tom said, "I will not go."\nBob: Why?\nAnn: So I stayed.')
    assert (entity_of(result, "I will"), entity_of(result, "I stayed")) == ("Tom", "Ann")


def test_an_untagged_quotation_in_a_turn_is_someone_elses(resolver):
    text = 'Ann: I had a note from Grandpa.\nBob: Yes?\nAnn: "I went fishing." So I gave up.'
    assert entity_of(resolver.resolve(text), "I went") != "Ann"


@pytest.mark.parametrize("model", ["fast", "balanced"])
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('"I hope so," Harvard University economist Jane Smith said.', "Jane Smith"),
        (
            'Karami said, "I resign." In reply, party leader Walid Jumblat said, "We won."',
            "Jumblat",
        ),
    ],
)
def test_the_name_before_the_verb_speaks(model, text, name):
    assert Resolver.load(model).resolve(text).quotations[-1].speaker_name.endswith(name)


def test_a_speaker_has_their_full_name(resolver):
    (quotation,) = resolver.resolve('Nina Roth runs the lab. "We found it," Nina said.').quotations
    assert quotation.speaker_name == "Nina Roth"
