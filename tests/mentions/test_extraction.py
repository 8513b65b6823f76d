import pytest

from coref_lib.mentions import constituents, tree_arrays
from tests.corpora import SAMPLE, from_dependencies, from_trees, mentions_of, read


def mentions(document):
    return {document.text(m.span): m for m in mentions_of(document)[1]}


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(NP (NP (DT the) (NN lid)) (PP (IN of) (NP (NN tin))))", ["the lid of tin", "tin"]),
        ("(NP (PRP$ her) (NN boat))", ["her", "her boat"]),
        ("(NP (NP (NNP Ada) (POS 's)) (NN boat))", ["Ada 's", "Ada 's boat"]),
        ("(NP (NP (NNS cats)) (CC and) (NP (NNS dogs)))", ["cats", "cats and dogs", "dogs"]),
        ("(NP (NP (NNP Ada)) (, ,) (NP (DT a) (NN cook)))", ["Ada , a cook"]),
        ("(NP (DT the) (JJ rich))", []),
        ("(NP (NN hmm))", []),
        ("(S (NP (NNP US)) (VP (VBD saw) (NP (PRP us))))", ["us"]),
        ("(S (NP (PRP it)) (VP (VBZ is) (VBN known) (IN that)))", []),
        ("(S (NP (PRP you)) (VP (VBP know) (NP (PRP me))))", ["me"]),
        ("(S (NP-SBJ-1 (PRP We)) (VP (VBD won) (NP (-NONE- *T*-1))))", ["We"]),
        ("(NP (`` ``) (NNP ORB) ('' ''))", ["`` ORB ''"]),
        ("(INTJ (UH Oh))", []),
    ],
)
def test_mentions_from_constituents(tree, expected):
    assert list(mentions(from_trees(tree))) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("the/DT/2/det lid/NN/0/root of/IN/4/case tin/NN/2/nmod", ["the lid of tin", "tin"]),
        ("Ada/NNP/3/nmod:poss 's/POS/1/case boat/NN/0/root", ["Ada 's", "Ada 's boat"]),
        ("cats/NNS/0/root and/CC/3/cc dogs/NNS/1/conj", ["cats", "cats and dogs", "dogs"]),
        ("Ada/NNP/0/root ,/,/4/punct a/DT/4/det cook/NN/1/appos", ["Ada , a cook"]),
        ("She/PRP/4/nsubj is/VBZ/4/cop a/DT/4/det cook/NN/0/root !/./4/punct", ["She", "a cook"]),
        ("Oslo/NNP/2/compound trams/NNS/0/root", ["Oslo", "Oslo trams"]),
    ],
)
def test_mentions_from_dependencies(sentence, expected):
    assert list(mentions(from_dependencies(sentence))) == expected


def test_names_are_mentions_unless_they_are_amounts():
    tree = "(S (NP (NNP Oslo) (NNS trams)) (VP (VBD cost) (NP (CD 5) (NNS crowns))))"
    found = mentions(from_trees(tree, names=[("GPE", 0, 1), ("MONEY", 3, 5)]))
    assert list(found) == ["Oslo", "Oslo trams"]
    assert found["Oslo"].name_type == "GPE"


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(NP (PRP Him))", ("he", "male", "singular", "person")),
        ("(NP (NNP Margaret) (NNP Stone))", ("name", "female", "singular", "person")),
        ("(NP (NNP Mr.) (NNP Stone))", ("name", "male", "singular", "person")),
        ("(NP (DT the) (NN mother))", ("definite", "female", "singular", "person")),
        ("(NP (NNS women))", ("indefinite", "plural", "plural", "person")),
        ("(NP (DT a) (NN hammer))", ("indefinite", "neuter", "singular", "object")),
        ("(NP (DT those))", ("demonstrative", "plural", "plural", "unknown")),
    ],
)
def test_type_gender_number_and_class(tree, expected):
    (m,) = mentions(from_trees(tree)).values()
    assert (m.fine_type, m.gender, m.number, m.semantic_class) == expected


def test_head_rules_give_content_words_as_governors():
    tree = "(S (NP (PRP I)) (VP (MD will) (VP (VB row) (PP (IN to) (NP (NNP Oslo))))))"
    document, _ = mentions_of(from_trees(tree))
    assert document.heads == [2, 2, -1, 4, 2]
    assert document.relations == ["nsubj", "dep", "root", "case", "obl"]


def test_dependencies_straight_from_the_column_are_those_of_its_phrases():
    for record in read(SAMPLE / "train.conll"):
        document = record.document
        for _ in range(2):  # the second time, every kind of phrase is known
            found = tree_arrays.dependencies(document.constituents, document.tags)
            assert found == constituents.dependencies(document)
