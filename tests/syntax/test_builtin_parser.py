import random
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import OffsetMap, paragraphs_of
from coref_lib.features.weights import weight_count
from coref_lib.resolver import Resolver
from coref_lib.syntax.builtin import parsing, tagging, words
from coref_lib.syntax.builtin.parser_file import TrainedParser
from coref_lib.syntax.builtin.templates import TEMPLATES
from coref_lib.syntax.parser import find_parser, needs_parsing, with_syntax
from tests.corpora import read

PIECES = [
    *"Ada Ada she the saw and of 1891 Mr. U.S. n't 's theyre @ada a@b.org a.org/b C:\\a".split(),
    *".,!?-—\"“”'()[]<>/&😀\u200d\u0301\ufeff\0\xad",
    *("[2]", "<b>", '<a href="a b">', "[citation needed]", "1. ", "- ", "İ", "ß"),
    *" " * 12,
    *("\n", "\n\n", "\r\n", "\t", "\xa0", "\x1c", "\x85", "\u3000"),
]
STRINGS = st.text(st.characters(codec="utf-8")) | st.lists(st.sampled_from(PIECES)).map("".join)
STORY = (
    "Dr. Anna Brandt - a part-time cook - moved to St. Louis in 1921. She told the dean, Mr. J. "
    "Lacy, that \"the lab isn't ready\" and it needed 2. He didn't agree [citation needed] (he "
    'said so at <a href="https://a.org">the meeting</a>), but Brandt won--and Lacy thanked her.'
    " Lacy said he had two aims: (1) to help Brandt and (2) to pay her."
)


@pytest.fixture(scope="module")
def resolver():
    return Resolver.load()


def parsed(text):
    return with_syntax([Document("d", [], [], raw_text=text)], find_parser(None))[0]


def chains(resolver, text):
    found = resolver.resolve(text).entities
    return [[" ".join(mention.text.split()) for mention in entity.mentions] for entity in found]


def assert_is_a_forest_of_sentences(document):
    assert len(document.words) == len(document.tags) == len(document.relations)
    assert document.sentence_starts[0] == 0
    for start, end in document.sentences:
        roots = [word for word in range(start, end) if document.heads[word] == -1]
        assert roots == [w for w in range(start, end) if document.relations[w] == "root"]
        assert len(roots) == 1
        for word in range(start, end):
            for _ in range(min(end - start, tagging.LONGEST + 2)):
                word = word if word in roots else document.heads[word]
                assert start <= word < end
            assert word in roots
    for _, start, end in document.names:
        assert start < end and document.sentence_of[start] == document.sentence_of[end - 1]


@settings(max_examples=400)
@given(STRINGS)
def test_offsets_slice_to_the_word_and_every_parse_is_a_tree(text):
    document = parsed(text)
    assert "".join(document.words) == "".join(text.replace("\ufeff", " ").split())
    offsets = OffsetMap(document)
    assert [text[s:e] for s, e in zip(offsets.starts, offsets.ends, strict=True)] == document.words
    assert all(document.words) and not needs_parsing(document)
    if document.words:
        assert_is_a_forest_of_sentences(document)


@given(st.lists(STRINGS | st.sampled_from(PIECES), min_size=1), st.integers(0, 2**32))
def test_any_weights_give_trees_over_any_given_words(words, seed):
    weights = np.frombuffer(random.Random(seed).randbytes(weight_count(10)), np.int8)
    starts = sorted({0, *random.Random(seed).choices(range(len(words)), k=seed % 4)})
    document = parsing.parse(
        Document("d", words, starts), TrainedParser(TEMPLATES, weights, {}), ""
    )
    assert document.words == words and (document.sentence_starts == starts or starts == [0])
    assert_is_a_forest_of_sentences(document)


@pytest.mark.parametrize(
    "text, words",
    [
        ("She didn’t, theyre sure; I CANNOT.", "She did n’t , they re sure ; I CAN NOT ."),
        ("“O’Neil’s” dogs' bowls--so did I.", "“ O’Neil ’s ” dogs ' bowls -- so did I ."),
        ("Dr. J. Lee of AT&T, e.g., at 5pm...", "Dr. J. Lee of AT&T , e.g. , at 5 pm ..."),
        ("$1,200.50 (3.5%) he/she", "$ 1,200.50 ( 3.5 % ) he / she"),
        ("ask @her@it.social.", "ask @her@it.social ."),
        ("(see https://a.org/her/it_(x)?he=1).", "( see https://a.org/her/it_(x)?he=1 ) ."),
        ("<her.team@a.co.uk>, @his_dog's #it", "< her.team@a.co.uk > , @his_dog 's #it"),
        (
            "/home/she/it.txt, C:\\her\\it or a/he.py.",
            "/home/she/it.txt , C:\\her\\it or a/he.py .",
        ),
        ("her👩🏽‍🔬she🇵🇱🎉it", "her 👩🏽‍🔬 she 🇵🇱 🎉 it"),
        ("Brandt[2][3] Lacy.[4] Curie¹", "Brandt [2] [3] Lacy . [4] Curie ¹"),
        ("<b>He</b>'s here<br/>She is", "<b> He </b> 's here <br/> She is"),
        ("e\u0301le\u0300ve co\xadoperate", "e\u0301le\u0300ve co\xadoperate"),
    ],
)
def test_words_are_cut_as_people_write_them(text, words):
    assert parsed(text).words == words.split()


def test_a_sentence_has_tags_a_tree_and_typed_names():
    document = parsed("Mr. Tom Baker of Microsoft flew to Paris in 1991. He returned.")
    assert document.sentence_starts == [0, 11]
    assert document.tags[3:] == "IN NNP VBD IN NNP IN CD . PRP VBD .".split()
    assert (document.heads[11:], document.relations[11:]) == (
        [12, -1, 12],
        ["nsubj", "root", "punct"],
    )
    names = [(label, " ".join(document.words[start:end])) for label, start, end in document.names]
    expected = {"PERSON": "Mr. Tom Baker", "ORG": "Microsoft", "GPE": "Paris", "DATE": "1991"}
    assert names == list(expected.items())


@pytest.mark.parametrize(
    "noise",
    [
        *("[2][3]", "¹", "😀", " 🎉", "</b>", '<span class="a b">', " [citation needed]"),
        *("[when?][edit]", "\u200b", "\x1b[0m\x1b[1;31m"),
    ],
)
def test_an_aside_hides_no_pronoun_and_joins_no_name(resolver, noise):
    text = "Anna Brandt{0} met Tom Lane.{0} She{0} thanked him{0}, and Lane{0} smiled at her.{0}"
    expected = [["Anna Brandt", "She", "her"], ["Tom Lane", "him", "Lane"]]
    assert chains(resolver, text.format(noise)) == chains(resolver, text.format("")) == expected


@pytest.mark.parametrize(
    "address", ["anna@her.org", "@anna_b", "https://a.org/she", "/home/her/it"]
)
@pytest.mark.parametrize("text", ["Anna Brandt {} wrote", "{} Anna Brandt wrote"])
def test_an_address_joins_no_name_and_holds_no_pronoun(resolver, text, address):
    found = chains(resolver, text.format(address) + " that she was late.")
    assert found == [["Anna Brandt", "she"]]


@pytest.mark.parametrize("change", [str.lower, str.upper, lambda text: text.replace("'", "")])
def test_careless_text_has_the_same_entities(resolver, change):
    text = "Mary Baker said she's late. The boys think they're early, so John called them."
    expected = [["Mary Baker", "she"], ["The boys", "they", "them"]]
    assert chains(resolver, change(text)) == [list(map(change, chain)) for chain in expected]


@pytest.mark.parametrize("name", ["@anna_b", "Amazon.com"])
def test_an_address_that_stands_for_someone_is_a_mention(resolver, name):
    assert chains(resolver, f"{name} hired a cook. In May, {name} moved.") == [[name, name]]


@pytest.mark.parametrize("between", ["</h1><p>", "<br>", " <BR /> "])
def test_a_tag_that_breaks_a_line_parts_two_names(resolver, between):
    assert chains(resolver, f"Anna Brandt{between}Tom Lacy said he left.") == [["Tom Lacy", "he"]]


def test_a_soft_hyphen_does_not_make_a_name_another(resolver):
    text = "Rosalind Hendricks met Tom Lacy. The rain fell. Later, Hen{}dricks left."
    assert chains(resolver, text.format("\xad")) == [["Rosalind Hendricks", "Hen\xaddricks"]]


def test_quoted_mail_is_unwrapped():
    document = parsed("> Anna Brandt said that Tom\n> Lacy was late and that he\n> had called her.")
    assert document.sentence_starts == [0]
    assert document.words[document.heads[document.words.index("Lacy")]] == "Tom"


def test_a_pronoun_is_replaced_in_a_contraction_without_an_apostrophe():
    result = Resolver.load("fast", min_confidence=0).resolve(
        "The boys rang. Theyre late. Tom wrote. Hes sorry."
    )
    assert result.resolved_text == "The boys rang. The boys are late. Tom wrote. Tom is sorry."


def test_curly_quotes_parse_as_straight_ones():
    straight, curly = (
        parsed('"It\'s mine," Tom said. "Go!"'),
        parsed("“It’s mine,” Tom said. “Go!”"),
    )
    assert replace(curly, words=straight.words, raw_text=straight.raw_text) == straight


@pytest.mark.parametrize(
    "lines",
    [
        ["Early life", "Marie Curie was born in Warsaw, where she went to school."],
        ["People to call:", "- Anna Brandt", "- Tom Lacy", "- the dean"],
        ["1. Anna Brandt", "2. Tom Lacy"],
        ["Tasks:", "a. Tom Lacy reads", "b. Anna Brandt signs"],
        ["i. Anna Brandt", "ii. Tom Lacy"],
        ["Anna Brandt", "Acme Ltd", "", "Please send the whole order to this address by Monday."],
    ],
)
def test_a_heading_or_an_item_is_a_sentence(lines):
    document = parsed("\n".join(lines))
    offsets = OffsetMap(document)
    assert [offsets.slice(*ends)[2] for ends in document.sentences] == list(filter(None, lines))


def wrapped(text, width, end="\n", **options):
    lines = (textwrap.wrap(p, width, break_long_words=False, **options) for p in text.split("\n\n"))
    return (2 * end).join(map(end.join, lines))


def without_spaces(resolver, text):
    return [["".join(mention.split()) for mention in chain] for chain in chains(resolver, text)]


@pytest.mark.parametrize("options", [{}, {"end": "\r\n", "subsequent_indent": "  "}])
def test_text_wrapped_at_any_width_has_the_same_entities(resolver, options):
    text = f"Early life\n\n{STORY}\n\n{STORY}"
    expected = without_spaces(resolver, text)
    assert len(expected) > 2
    for width in range(1, 200):
        assert len(list(paragraphs_of(wrapped(text, width, **options)))) == 3, width
        assert without_spaces(resolver, wrapped(text, width, **options)) == expected, width


@pytest.mark.parametrize("width", [1, 12, 30, 72, 160])
def test_so_has_a_wrapped_corpus(resolver, corpora, width):
    for record in read(corpora / "ontogum/dev-text.jsonl"):
        text = record.document.raw_text
        found = without_spaces(resolver, wrapped(text, width, break_on_hyphens=False))
        assert found == without_spaces(resolver, text), record.document.id


def test_an_endless_sentence_is_cut_unless_it_was_given():
    words = ["Anna", "Brandt", ","] * 1000
    cut = parsed(" ".join(words))
    assert max(end - start for start, end in cut.sentences) <= tagging.LONGEST
    assert {cut.words[start] for start in cut.sentence_starts} == {"Anna"}
    (kept,) = with_syntax([Document("d", words, [0, 3])], find_parser(None))
    assert kept.sentence_starts == [0, 3]
    assert_is_a_forest_of_sentences(kept)


def test_threads_share_the_parser():
    texts = [STORY[start:] for start in range(0, 200, 5)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parsed, texts)) == list(map(parsed, texts))


def test_the_quick_ways_to_cut_a_run_agree_with_the_pattern():
    rng = random.Random(0)
    parts = """( ) " “ ” 's ’s - . , ; Mr etc im cannot A ab com www 12""".split()
    runs = {"".join(rng.choices(parts, k=rng.randint(1, 5))) for _ in range(20_000)}
    quick = [r for r in runs if words._PLAINLY_CUT.fullmatch(r) or words._A_NUMBER.fullmatch(r)]
    assert len(quick) > 500
    for run in quick:
        found = (part for match in words._WORD.finditer(run) for part in words._unfused(match[0]))
        assert words.WORDS_OF_RUN[run] == tuple(found)
