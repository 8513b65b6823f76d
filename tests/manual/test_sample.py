import re
from itertools import product

from coref_lib import Resolver
from tests.corpora import SAMPLE

PEOPLE = [
    {},
    {"Nora": "Priya", "Whitfield": "Okafor", "brother": "uncle"},
    {
        "Nora": "Lars",
        "Whitfield": "Haddad",
        "She": "He",
        "her": "his",
        "brother": "aunt",
        "he": "she",
    },
]
TRADES = [{}, {"bakery": "garage", "Leeds": "Perth"}, {"bakery": "hotel", "customers": "guests"}]
ENTITIES = "Nora Whitfield,She,her,Whitfield,her;a bakery,it;her brother,he;her customers,they"


def test_the_default_model_gets_the_demonstration_right_and_others_like_it():
    for people, trade in product(PEOPLE, TRADES):
        paragraph, expected = (
            re.sub(r"\w+", lambda word, own=people | trade: own.get(word[0], word[0]), text)
            for text in ((SAMPLE / "paragraph.txt").read_text(), ENTITIES)
        )
        entities = Resolver.load().resolve(paragraph).entities
        assert ";".join(",".join(it.text for it in e.mentions) for e in entities) == expected


def test_the_sample_never_replaces_a_users_files(coref, tmp_path):
    (own := tmp_path / "story.txt").write_text("Mine.")
    for out in (tmp_path, own):
        refused = coref("sample", "--out", out)
        assert refused.status == 2 and "name a new folder" in refused.err
    assert [*tmp_path.iterdir()] == [own] and own.read_text() == "Mine."
