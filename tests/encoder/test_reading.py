"""From a document to what the encoder is shown."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.documents.document import Coreference, Document, Record, Source, Span
from coref_lib.encoder.dataset import Dataset, WeightedCorpus
from coref_lib.encoder.subwords import (
    Vocabulary,
    batches_of,
    lines_of,
    shapes_of,
    subwords_of,
    turns_of,
    windows_of,
)

SENTENCES = st.lists(
    st.lists(st.text(max_size=40), min_size=1, max_size=30), min_size=1, max_size=9
)


@pytest.fixture(scope="module")
def vocabulary(tiny_encoder):
    return Vocabulary.of(tiny_encoder)


def document_of(sentences, **layers):
    starts = np.cumsum([0, *map(len, sentences[:-1])]).tolist()
    return Document("d", [word for sentence in sentences for word in sentence], starts, **layers)


def written(*sentences, **layers):
    document = document_of([sentence.split() for sentence in sentences], **layers)
    return "".join(line.text for line in lines_of(document, turns_of(document), "\n"))


def test_given_words_are_spaced_as_people_write_them():
    words = "Ada 's friend -LRB- Bo -RRB- said `` do n't '' ."
    assert written("News", words, "So ?") == "News\nAda's friend (Bo) said \"don't\". So?"


def test_paragraphs_and_speakers_are_shown():
    assert written("Hi .", "Go .", "No .", raw_text="Hi. Go.\n\nNo.") == "Hi. Go.\nNo."
    speakers = ["Ada_King"] * 4 + ["Bo"] * 2
    assert written("Hi .", "Go .", "No .", speakers=speakers) == "Ada King: Hi. Go.\nBo: No."


def test_a_line_break_can_be_shown_as_a_mark(vocabulary):
    document = document_of([["Hi", "."], ["No", "."]], raw_text="Hi.\n\nNo.")
    text = subwords_of(document, vocabulary._replace(line_break="| "))
    assert vocabulary.tokenizer.decode(text.ids.tolist()) == "Hi.| No."
    assert vocabulary.visible_line_break() == "\n"


def test_a_word_has_its_own_subwords_and_a_mark_in_the_text_is_text(vocabulary):
    words = ["Zyxqv", "wrote", "</s>", "é"]
    text = subwords_of(document_of([words[:2], words[2:]]), vocabulary)
    spelled = (text.ids[a : b + 1].tolist() for a, b in zip(text.firsts, text.lasts, strict=True))
    assert [vocabulary.tokenizer.decode(ids).strip() for ids in spelled] == words
    assert vocabulary.tokenizer.token_to_id("</s>") not in text.ids


def test_each_subword_has_its_letter_case_and_any_space_before_it(vocabulary):
    assert shapes_of('a "Bo" NATO', [(0, 1), (2, 3), (3, 5), (5, 6), (7, 11)]) == [0, 1, 2, 0, 5]
    vocabulary = vocabulary._replace(has_shapes=True)
    text = subwords_of(document_of([["the", "Q"], ["the", "the", "Q", "the"]]), vocabulary)
    ids, _, shapes = vocabulary.padded(list(windows_of(text, 4, 6)))
    assert len(ids) > 1 and np.array_equal(shapes > 1, ids == vocabulary.tokenizer.token_to_id("Q"))


@given(SENTENCES, st.integers(8, 60), st.integers(0, 20))
def test_windows_hold_each_word_once_and_fit(vocabulary, sentences, size, slack):
    text = subwords_of(document_of(sentences), vocabulary)
    windows = list(windows_of(text, size, size + slack))
    words = range(len(text.firsts))
    assert [word for window in windows for word in words[window.words]] == list(words)
    assert all(0 < window.length <= size + slack for window in windows)
    assert all(w.subwords.start <= text.firsts[w.words.start] for w in windows)
    batches = list(batches_of(windows, 160, slack=0))
    assert sorted(number for batch in batches for number in batch) == list(range(len(windows)))
    for batch in batches:
        (width,) = {windows[number].width for number in batch}
        assert len(batch) * width <= 160


def test_windows_end_with_sentences(vocabulary):
    text = subwords_of(document_of([["the"] * 6 + ["."]] * 40), vocabulary)
    sizes = [w.words.stop - w.words.start for w in windows_of(text, 50, 60)]
    assert {size % 7 for size in sizes} == {0} and max(sizes) - min(sizes) <= 7


def record_of(words, *chains):
    syntax = {"heads": [-1] * len(words), "tags": ["NN"] * len(words)}
    document = Document("d", words, list(range(0, len(words), 10)), **syntax)
    spans = [[Span(word, word + 1) for word in chain] for chain in chains]
    return Record(document, Coreference(spans), Source("", "", ""))


def test_two_schemes_of_one_text_share_an_excerpt():
    words = list("abc")
    main, further = [record_of(words, [0, 1])], [record_of(words, [0], [1], [2])]
    dataset = Dataset([WeightedCorpus(main), WeightedCorpus(further)])
    [[excerpt]] = dataset.steps(1, seed=0)
    assert [(each.scheme, len(each.targets.heads)) for each in excerpt.labels] == [(0, 2), (1, 3)]
    assert (dataset.schemes, dataset.singleton_scheme) == (2, 1)


def test_a_share_of_a_corpus_goes_through_all_of_it_in_turn():
    records = [record_of([str(number)], [0]) for number in range(12)]
    dataset = Dataset([WeightedCorpus(records, share=0.25)])
    steps = (step for epoch in (1, 2, 3, 4) for step in dataset.steps(epoch, seed=0))
    assert sorted(int(e.document.words[0]) for step in steps for e in step) == list(range(12))


def test_a_long_document_is_learned_in_parts_with_its_mentions_in_place():
    words = list(map(str, range(4000)))
    steps = Dataset([WeightedCorpus([record_of(words, [5, 1400, 3999])])]).steps(1, seed=0)
    excerpts = [excerpt for step in steps for excerpt in step]
    found = [e.document.words[row[0]] for e in excerpts for row in e.labels[0].targets.bounds]
    assert len(excerpts) == 3 and sorted(found) == ["1400", "3999", "5"]
