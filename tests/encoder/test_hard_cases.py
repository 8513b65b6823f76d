"""The made-up texts that the bundled networks learn from."""

import re
from collections import Counter

from scripts.hard_cases import MATERIAL, hard_cases
from scripts.short_texts import short_texts

ROWS = list(hard_cases(rounds=10))
PRONOUN = re.compile(r"\b(he|him|his|she|her|they|them|their)\b")


def words_of(row):
    return [[row["text"][start:end] for start, end in chain] for chain in row["clusters"]]


def test_each_has_two_people_and_all_its_pronouns_mean_one_of_them():
    for row in ROWS:
        (other,), (person, *pronouns) = sorted(words_of(row), key=len)
        assert person != other and pronouns and pronouns == PRONOUN.findall(row["text"])
        assert not re.search(r"\b[A-Z]+\b", row["text"])


def test_neither_a_stereotype_nor_the_order_gives_the_answer():
    feminine, counts = MATERIAL["roles"]["feminine by stereotype"], Counter()
    for chains in map(words_of, ROWS):
        person, pronoun, *_ = max(chains, key=len)
        counts["order", len(chains[0]) > 1] += 1
        if person.lower().startswith("the ") and pronoun in ("he", "she"):
            counts[pronoun, person[4:] in feminine] += 1
    for cue in "order", "he", "she":
        assert 0.85 < counts[cue, True] / counts[cue, False] < 1.15


def test_none_has_an_occupation_of_winobias(corpora):
    text = "".join(path.read_text() for path in (corpora / "winobias").glob("*.dev")).lower()
    occupations = set(re.findall(r"\[the ([a-z ]+)\]", text))
    assert len(occupations) >= 40
    assert not occupations & {role for roles in MATERIAL["roles"].values() for role in roles}


def test_short_texts_are_filled_in_and_differ():
    rows = list(short_texts(300))
    assert len({row["text"] for row in rows}) == len(rows)
    for row in rows:
        assert not re.search(r"[][<>]", row["text"])
        for chain in words_of(row):
            assert len(chain) > 1 and all(words == words.strip(" ,") for words in chain)


def test_the_letters_in_a_short_text_are_those_of_its_name():
    chains = [chain for row in short_texts(300) for chain in words_of(row)]
    named = [(re.fullmatch(r"[Tt]he (.+) \(([A-Z]+)\)", first), then) for first, then, *_ in chains]
    assert sum(bool(found) for found, _ in named) > 10
    for found, then in named:
        if found:
            assert "".join(filter(str.isupper, found[1])) == found[2] and found[2] in then
