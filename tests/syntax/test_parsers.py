"""What holds for both parsers, and for spaCy's alone."""

import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.documents.document import Document
from coref_lib.documents.language import is_plainly_not_english
from coref_lib.resolver import Resolver
from coref_lib.runtime.errors import InputError
from coref_lib.syntax import spacy_parser
from coref_lib.syntax.parser import find_parser, with_syntax
from coref_lib.syntax.spacy_parser import to_universal

PARTS = [
    *(
        "Marie Curie",
        "she",
        "She",
        "her",
        "the lab",
        "it",
        "saw",
        "José’s",
        "e\u0301le\u0300ve",
        "I",
    ),
    *("👩‍🔬", "🇵🇱", ".", ",", '"', "(", "</script>", "\u200b", "\ufeff", "\0", "-LRB-", "!" * 300),
]
GAPS = [" ", " ", " ", "", "  ", "\r\n", "\n\n", "\t", "\u00a0", "\u2028", "\r", "\x1c"]


@pytest.fixture(scope="module", params=["builtin", "spacy"])
def parser(request):
    if request.param == "spacy":
        request.getfixturevalue("spacy")
    return request.param


@pytest.fixture(scope="module")
def resolver(parser):
    return Resolver.load(parser=parser)


@given(st.lists(st.tuples(st.sampled_from(PARTS), st.sampled_from(GAPS)), max_size=40))
def test_offsets_slice_the_untouched_text(resolver, parts):
    middle = "".join(word + gap for word, gap in parts)
    text = f"{middle}\n\nTom Baker said that he was tired."
    with warnings.catch_warnings(action="ignore"):
        result = resolver.resolve(text)
    assert result.text == text and result.entities
    for entity in result.entities:
        assert entity.representative in entity.mentions
        for it in entity.mentions:
            assert text[it.start : it.end] == it.text == it.text.strip() != ""


@pytest.mark.parametrize("text", ["", " \r\n", "Hello", "Run quickly!", "A dog saw a cat."])
def test_a_text_may_have_no_entities(resolver, text):
    result = resolver.resolve(text)
    assert (result.text, result.entities, result.resolved_text) == (text, [], text)


def test_a_byte_order_mark_is_no_part_of_a_word(resolver):
    result = resolver.resolve("\ufeffMarie Curie left. She was sad.")
    assert result.tagged_text == "\ufeff[Marie Curie]#1 left. [She]#1 was sad."


def test_a_quoted_word_alone_is_no_trouble(parser):
    resolver = Resolver.load(parser=parser, with_singletons=True)
    result = resolver.resolve('Our team is called "ORB". ORB is small.')
    words = [mention.text.strip('"') for e in result.entities for mention in e.mentions]
    assert "ORB" in words and "" not in words


def test_a_text_in_pieces_is_resolved_as_one(resolver, monkeypatch):
    monkeypatch.setattr(spacy_parser, "PASSAGE_WORDS", 30)
    text = "Ada Lovelace wrote notes. " + "The rain fell. " * 200 + "Ada Lovelace died young."
    (ada,) = [e for e in resolver.resolve(text).entities if e.name == "Ada Lovelace"]
    assert [mention.start for mention in ada.mentions] == [0, text.rindex("Ada")]


def test_given_words_and_sentences_are_kept(parser):
    words = ["Mr.Smith", "-LRB-", "do n't", "-RRB-", "left", ".", "He", "ran", "It", "rained"]
    (parsed,) = with_syntax([Document("d", words, [0, 3, 8])], find_parser(parser))
    assert (parsed.words, parsed.sentence_starts, parsed.syntax) == (words, [0, 3, 8], parser)
    assert all(
        parsed.sentence_of[w] == parsed.sentence_of[h] for w, h in enumerate(parsed.heads) if h >= 0
    )


def test_spacys_dependencies_become_universal():
    words = "she is a friend of tom , ann and bo".split()
    tags = "PRP VBZ DT NN IN NNP , NNP CC NNP".split()
    heads = [1, -1, 3, 1, 3, 4, 5, 5, 7, 7]
    labels = "nsubj ROOT det attr prep pobj punct conj cc conj".split()
    to_universal(words, tags, heads, labels)
    assert heads == [3, 3, 3, -1, 5, 3, 5, 5, 9, 5]
    assert labels == "nsubj cop det root case nmod punct conj cc conj".split()


@pytest.mark.parametrize(
    "text, foreign",
    [
        (
            "Der Hund lief am Abend durch den Garten und fand dort einen alten Ball unter dem Baum",
            True,
        ),
        ("Собака бежала по саду", True),
        (
            "The dog ran through a garden in early evening and found an old ball under one tree",
            False,
        ),
        ("Quarterly revenue report", False),
        ("Anna was moe , want ze had het koud en we waren al laat , of zo is haar verteld", True),
        ("Er ist her und will nicht", True),
        ("Maria de la Cruz cites Kim et al and van der Berg et al", False),
    ],
)
def test_other_languages_are_noticed(text, foreign):
    assert is_plainly_not_english(Document("d", text.split(), [0])) == foreign


def test_what_is_missing_comes_with_its_command(spacy, monkeypatch):
    with pytest.raises(InputError, match="'click' is not installed"):
        spacy_parser.choose_pipeline("click")
    monkeypatch.setattr(spacy_parser, "find_spec", lambda name: None)
    with pytest.raises(
        InputError, match=r"pip install 'coref-beam\[text\]' && .* -m spacy download en_core_web_md"
    ):
        spacy_parser.choose_pipeline(None)


def test_threads_take_turns_with_a_pipeline(spacy, monkeypatch):
    resolver = Resolver.load(parser="spacy")
    parse, inside, seen = spacy_parser._parse, [], []

    def watched(*arguments):
        inside.append(0)
        time.sleep(0.02)
        seen.append(len(inside))
        parsed = list(parse(*arguments))
        inside.pop()
        return iter(parsed)

    monkeypatch.setattr(spacy_parser, "_parse", watched)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(resolver.resolve, ["Tom Baker said that he was tired."] * 8))
    assert seen == [1] * 8 and all(result.entities for result in results)


def test_a_parser_knows_the_name_that_its_documents_get(parser):
    (parsed,) = with_syntax([Document("d", ["Hi"], [0])], find_parser(parser))
    assert parsed.parser == find_parser(parser).name
