from coref_lib.documents.document import NODE_STEP, Coreference, Document, Span
from coref_lib.entities.naming import Placed
from coref_lib.entities.rewriting import with_names, with_tags


def placed(text, tagged, *chains):
    words, tags = zip(*(item.split("/") for item in tagged.split()), strict=True)
    document = Document("d", list(words), [0], tags=list(tags), raw_text=text)
    heads = {Span(start, end): head * NODE_STEP for chain in chains for start, end, head in chain}
    return Placed(document), Coreference([[Span(*m[:2]) for m in c] for c in chains], heads)


def test_the_fullest_name_stands_for_an_entity():
    text, chains = placed(
        "Ada  saw her dog.\r\nAda King, a poet, hid herself",
        "Ada/NNP saw/VBD her/PRP$ dog/NN ./. Ada/NNP King/NNP ,/, a/DT poet/NN ,/, "
        "hid/VBD herself/PRP",
        [(0, 1, 0), (2, 3, 2), (5, 10, 6), (12, 13, 12)],
    )
    (entity,) = text.entities(chains)
    assert (entity.name, entity.representative.text) == ("Ada King", "Ada King, a poet")
    assert with_names(text, chains) == "Ada  saw Ada King's dog.\r\nAda King, a poet, hid herself"


def test_a_name_is_fitted_to_the_pronouns_place():
    text, chains = placed(
        "The dogs saw a cat. It hid, but they're its foes",
        "The/DT dogs/NNS saw/VBD a/DT cat/NN ./. It/PRP hid/VBD ,/, but/CC they/PRP "
        "'re/VBP its/PRP$ foes/NNS",
        [(0, 2, 1), (10, 11, 10)],
        [(3, 5, 4), (6, 7, 6), (12, 13, 12)],
    )
    expected = "The dogs saw a cat. The cat hid, but the dogs are the cat's foes"
    assert with_names(text, chains) == expected


def test_tags_nest():
    text, chains = placed("her dog", "her/PRP$ dog/NN", [(0, 1, 0)], [(0, 2, 1)])
    assert with_tags(text.text, text.entities(chains)) == "[[her]#1 dog]#2"


def test_a_name_in_apposition_names_the_entity():
    text, chains = placed(
        "Her coach, Bo Li, said he won",
        "Her/PRP$ coach/NN ,/, Bo/NNP Li/NNP ,/, said/VBD he/PRP won/VBD",
        [(0, 5, 1), (7, 8, 7)],
    )
    assert with_names(text, chains) == "Her coach, Bo Li, said Bo Li won"
