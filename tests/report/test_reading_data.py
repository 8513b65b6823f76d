import pytest

from coref_lib.documents.document import Coreference, Document, Span
from coref_lib.entities.entities import Entities
from coref_lib.report.reading_data import other_names

TAGS = {"her": "PRP$", "sister": "NN"}


def one_entity(mentions):
    """Each mention is a sentence."""
    words, spans = [], []
    for mention in mentions:
        spans.append(Span(len(words), len(words) + len(mention.split())))
        words += [*mention.split(), "."]
    tags = ["." if word == "." else TAGS.get(word, "NNP") for word in words]
    document = Document("names", words, [span.start for span in spans], tags=tags)
    return Entities(document, Coreference([spans]))


@pytest.mark.parametrize(
    ("others", "aliases"),
    [
        (["Anne", "Miss Elliot", "Miss Elliot"], ["Miss Elliot", "Anne"]),
        (["her sister", "her sister", "Miss", "Miss", "ANNE ELLIOT"], []),
        (["Anne"] * 30 + ["Nancy", "Miss Anne Elliot"], ["Anne", "Miss Anne Elliot"]),
    ],
    ids=["the commonest first", "no nouns, titles or respellings", "no slips"],
)
def test_aliases_are_the_entitys_other_proper_names(others, aliases):
    assert other_names(one_entity(["Anne Elliot"] * 3 + others), 0) == aliases


def test_a_doubtful_link_gives_no_alias():
    entities = one_entity(["Anne Elliot", "Anne", "Mary"])
    entities.confidences = [1, 0.5, 0.499]
    assert other_names(entities, 0) == ["Anne"]
