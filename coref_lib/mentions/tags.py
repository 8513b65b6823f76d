"""From universal tags to those of the Penn Treebank, and back."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_PENN = frozenset(
    """CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
    VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : `` '' $ # -LRB- -RRB- HYPH NFP ADD AFX GW XX
    """.split()
)
_UNIVERSAL_TAGS = {
    **dict.fromkeys("JJ JJR JJS AFX".split(), "ADJ"),
    **dict.fromkeys("IN RP".split(), "ADP"),
    **dict.fromkeys("RB RBR RBS WRB".split(), "ADV"),
    **dict.fromkeys("DT PDT WDT".split(), "DET"),
    **dict.fromkeys("NN NNS".split(), "NOUN"),
    **dict.fromkeys("POS TO".split(), "PART"),
    **dict.fromkeys("EX PRP PRP$ WP WP$".split(), "PRON"),
    **dict.fromkeys("NNP NNPS".split(), "PROPN"),
    **dict.fromkeys(". , : `` '' -LRB- -RRB- HYPH NFP".split(), "PUNCT"),
    **dict.fromkeys("$ # SYM".split(), "SYM"),
    **dict.fromkeys("VB VBD VBG VBN VBP VBZ".split(), "VERB"),
    **{"CC": "CCONJ", "CD": "NUM", "MD": "AUX", "UH": "INTJ"},
}
# For each universal tag. The mention rules know tags by these names, in any language.
PENN_NAMES = {
    **{"ADJ": "JJ", "ADP": "IN", "ADV": "RB", "AUX": "VB", "CCONJ": "CC", "DET": "DT"},
    **{"INTJ": "UH", "NOUN": "NN", "NUM": "CD", "PART": "RP", "PRON": "PRP", "PROPN": "NNP"},
    **{"PUNCT": ".", "SCONJ": "IN", "SYM": "SYM", "VERB": "VB", "X": "FW"},
}
PUNCTUATION = frozenset([".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP", "-NONE-"])
OF_VERB_FORM = {"Fin": "VBZ", "Part": "VBN", "Ger": "VBG"}
OF_CATEGORY = {"Ps": "-LRB-", "Pe": "-RRB-", "Pd": "HYPH"}
_SAMPLED = 200


def universal_tag(tag: str, word: str, relation: str) -> str:
    universal, role = _UNIVERSAL_TAGS.get(tag, "X"), relation.partition(":")[0]
    if universal == "VERB" and role in ("aux", "cop"):
        return "AUX"
    if universal == "DET" and role in ("nsubj", "obj", "obl", "nmod"):
        return "PRON"
    if tag in ("IN", "TO") and role == ("mark" if tag == "IN" else "case"):
        return "SCONJ" if tag == "IN" else "ADP"
    return "PART" if word in ("not", "n't") and tag == "RB" else universal


def foreign_tags(tags: Sequence[str]) -> list[str]:
    """The commonest of them, if most are not the Penn Treebank's."""
    unknown = Counter(tag for tag in tags[:_SAMPLED] if tag not in _PENN and tag not in "_-")
    is_most = 2 * unknown.total() > min(len(tags), _SAMPLED)
    return [tag for tag, _ in unknown.most_common(5)] if is_most else []


@lru_cache(maxsize=1 << 14)
def feats_of(features: str) -> dict[str, str]:
    """Of a possessive, the owner's number and gender count."""
    given = dict(pair.partition("=")[::2] for pair in features.split("|"))
    return given | {n.removesuffix("[psor]"): given[n] for n in given if n.endswith("[psor]")}


def is_pronoun(tag: str, feats: dict[str, str]) -> bool:
    return feats.get("PronType") != "Dem" if tag == "PRON" else tag == "DET" and "Poss" in feats


def penn_tag(word: str, tag: str, features: str, relation: str) -> str:
    """From UPOS and FEATS, with no word list. Stored models with universal features rely on it."""
    feats = feats_of(features)
    if is_pronoun(tag, feats):
        is_relative = feats.get("PronType", "").startswith(("Rel", "Int"))
        return ("WP" if is_relative else "PRP") + "$" * ("Poss" in feats)
    if tag in ("NOUN", "PROPN"):
        return PENN_NAMES[tag] + "S" * (feats.get("Number") == "Plur")
    if tag in ("VERB", "AUX"):
        return OF_VERB_FORM.get(feats.get("VerbForm", ""), "VB")
    if tag == "PUNCT" and word:
        return OF_CATEGORY.get(unicodedata.category(word[0]), "," if word in ",،、，" else ".")
    if tag == "PART" and relation == "case":
        return "POS"
    return "DT" if tag == "PRON" else PENN_NAMES.get(tag, "_")


def penn_tags(
    words: list[str], upos: list[str], xpos: list[str], feats: list[str], relations: list[str]
) -> list[str]:
    if _PENN.issuperset(xpos):
        return xpos
    guesses = map(penn_tag, words, upos, feats, relations)
    return [own if own in _PENN else guess for own, guess in zip(xpos, guesses, strict=True)]
