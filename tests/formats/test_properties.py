import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.documents.document import (
    Coreference,
    Document,
    Record,
    Source,
    Span,
    without_crossings,
)
from coref_lib.entities.resolution import Resolution
from coref_lib.features.preparation import prepare
from coref_lib.formats.output.rendering import render
from coref_lib.metrics.document_score import score_document
from coref_lib.runtime.errors import InputError
from tests.corpora import CLASSIC, SAMPLE, parse, read
from tests.formats.test_variations import FILES, GAPS

TARGETS = ("conll", "conllu", "jsonl")
WORD = st.text(st.characters(exclude_categories=["Cs"], exclude_characters=" \t\r\n"), min_size=1)


@st.composite
def records(draw):
    words = draw(st.lists(WORD | st.sampled_from("#_-(*"), min_size=1, max_size=12))
    offsets = st.integers(0, len(words) - 1)
    span = st.tuples(offsets, offsets).map(lambda ends: Span(min(ends), max(ends) + 1))
    chains = draw(st.lists(st.lists(span, min_size=1, max_size=5).map(sorted), max_size=4))
    document = Document("news/a name", words, sorted({0, *draw(st.lists(offsets, max_size=3))}))
    return Record(document, Coreference(list(map(without_crossings, chains))), Source("", "", ""))


@given(records(), st.lists(st.sampled_from(TARGETS), min_size=1, max_size=4), st.booleans())
def test_words_sentences_and_chains_survive_any_route(record, route, new_chains):
    converted = record
    for target in route:
        converted = parse(render(Resolution(converted), target, new_chains)[0])
    assert converted.document.words == record.document.words
    assert converted.document.sentences == record.document.sentences
    assert sorted(converted.coreference.chains) == sorted(record.coreference.chains)


def mutated(data, rng):
    for _ in range(rng.randint(1, 3)):
        at, length = rng.randrange(len(data)), rng.choice([0, 1, 1, 2, 30])
        other = rng.randrange(len(data))
        odd = [b"", b"(", b")", b"\t", b"\n", b"0", b"99", b"-", b"[", b'"', b"\xff", b"*", b"null"]
        data = data[:at] + rng.choice([*odd, data[other : other + 20]]) + data[at + length :]
    return data


@pytest.mark.parametrize("name", [*FILES, "gaps", "dev.conll", "dev.conllu"])
def test_a_mutated_file_gives_a_result_or_a_clean_error(tmp_path, name):
    text = (FILES | {"gaps": GAPS}).get(name) or read(SAMPLE / name)[0].source.text
    rng, outcomes = random.Random(name), set()
    for _ in range(200):
        (tmp_path / "a").write_bytes(mutated(text.encode(), rng))
        for record in read(tmp_path / "a"):
            outcomes.add(type(record))
            if isinstance(record, Record):
                for target in TARGETS:
                    written = render(Resolution(record), target, True)[0]
                    assert not record.document.words or parse(written).document.words
                try:
                    score_document(record.document, *[record.coreference] * 2, "keep", "head")
                    prepare(record.document, CLASSIC, [])
                except InputError:
                    pass
    assert len(outcomes) == 2


@pytest.mark.parametrize(
    "name", ["ontogum/dev.conll", "ontogum/dev.conllu", "gum", "litbank", "peer", "scorer-cases"]
)
def test_real_files_survive_reading_and_writing(corpora, name):
    found = [r for r in read(corpora / name) if isinstance(r, Record)]
    assert len(found) >= 30
    for record in found:
        own = record.source.format
        assert (
            render(Resolution(record), own, new_chains=False)[0].strip()
            == record.source.text.strip()
        )
        for target in TARGETS:
            again = parse(render(Resolution(record), target, new_chains=True)[0])
            assert again.document.words == record.document.words
            assert sorted(again.coreference.chains) == sorted(record.coreference.chains)
            if target == own:
                assert replace(again.document, name=record.document.name) == record.document
