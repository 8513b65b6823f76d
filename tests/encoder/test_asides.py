"""What the parser sets aside, the networks leave out of their mentions."""

import numpy as np
import pytest

from coref_lib import Resolver
from coref_lib.documents.document import Document
from coref_lib.encoder.asides import without_asides
from coref_lib.encoder.ranking import IMPOSSIBLE, Ranking
from coref_lib.encoder.subwords import lines_of, turns_of
from coref_lib.syntax.parser import find_parser, with_syntax


def parsed(text):
    return with_syntax([Document("d", [], [], raw_text=text)], find_parser(None))[0]


def written(text):
    shown = without_asides(parsed(text)).document
    return "".join(line.text for line in lines_of(shown, turns_of(shown), "|"))


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("Ada[2] left. 🎉\n\n- She¹ came back.", "Ada left.|She came back."),
        ("Ada Byron ada@b.org wrote to a.org/b today.", "Ada Byron wrote to a.org/b today."),
        ("Theyre with Hen\xaddricks.", "They're with Hendricks."),
        ("Ada (she/her) left.", "Ada (she/her) left."),
    ],
)
def test_the_network_reads_the_clean_text(text, clean):
    assert written(text) == clean


def test_spans_return_to_their_places_and_none_comes_twice():
    shown = without_asides(parsed("🎉 Ada (she/her) saw a.org/b and left."))
    bounds, logits = np.array([[0, 1], [0, 2], [1, 2], [3, 4]]), np.array([[1.0], [2], [3], [4]])
    ranking = Ranking(bounds, bounds[:, 0], logits, np.ones((4, 1), int), np.zeros((4, 1)))
    found = shown.restored(ranking)
    assert found.bounds.tolist() == [[1, 2], [1, 2], [2, 3], [4, 5]]
    assert found.logits[:, 0].tolist() == [IMPOSSIBLE, 2, IMPOSSIBLE, IMPOSSIBLE]
    assert found.scores[:, 0].tolist() == [IMPOSSIBLE, 0, IMPOSSIBLE, IMPOSSIBLE]


def test_stated_pronouns_guide_a_link_and_are_no_part_of_the_name():
    result = Resolver.load().resolve("Rowan Ellis (they/them) joined the lab. They study moths.")
    assert result.tagged_text.startswith("[Rowan Ellis]#1 (they/them) joined the lab. [They]#1")


@pytest.mark.parametrize("text", ["", "🎉", "[2] 🎉\n\n¹", "(she/her)"])
def test_a_text_of_asides_alone_has_no_entities(text):
    assert Resolver.load().resolve(text).entities == []
