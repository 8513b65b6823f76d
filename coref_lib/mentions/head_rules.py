"""Head rules after Collins (1999), which turn constituents into dependencies.

They depart from his in two ways. A possessive 's is never a head. Content words head their
prepositions, auxiliaries and complementisers, as in Universal Dependencies, so that a feature
means the same whichever kind of syntax the input has.
"""

from functools import lru_cache

NOUN_PHRASES = frozenset(["NP", "NML", "NX", "NAC"])
_CLAUSES = frozenset(["S", "SINV", "SQ", "SBAR", "SBARQ"])
# For each universal tag. The mention rules know tags by these names, in any language.
PENN_NAMES = {
    **{"ADJ": "JJ", "ADP": "IN", "ADV": "RB", "AUX": "VB", "CCONJ": "CC", "DET": "DT"},
    **{"INTJ": "UH", "NOUN": "NN", "NUM": "CD", "PART": "RP", "PRON": "PRP", "PROPN": "NNP"},
    **{"PUNCT": ".", "SCONJ": "IN", "SYM": "SYM", "VERB": "VB", "X": "FW"},
}
_PUNCTUATION = frozenset([".", ",", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"])
PUNCTUATION = _PUNCTUATION | {"-NONE-"}
_NOUN_TAGS = frozenset(["NN", "NNP", "NNPS", "NNS", "NX", "NML", "JJR"])

RELATIONS = (
    *("root", "punct", "nmod:poss", "conj", "compound", "appos", "nmod", "det", "case", "amod"),
    *("nsubj", "obj", "dep", "advcl", "ccomp", "obl", "cc"),
)

_LEFT, _RIGHT = 1, -1
# From which side to search, and the labels to look for, best first.
_RULES = {
    "ADJP": (_LEFT, "NNS QP NN $ JJ VBN VBG ADJP JJR JJS ADVP NP DT FW RBR RBS SBAR RB"),
    "ADVP": (_RIGHT, "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN"),
    "CONJP": (_RIGHT, "CC RB IN"),
    "FRAG": (_LEFT, "VP NP S SBAR ADJP PP"),
    "PP": (_LEFT, "NP S SBAR PP ADJP ADVP IN TO VBG VBN RP FW"),
    "PRN": (_LEFT, "S VP NP PP"),
    "PRT": (_RIGHT, "RP"),
    "QP": (_LEFT, "$ NNS NN CD JJ RB DT IN JJR JJS"),
    "RRC": (_RIGHT, "VP NP ADVP ADJP PP"),
    "S": (_LEFT, "VP S SBAR ADJP UCP NP TO IN"),
    "SBAR": (_LEFT, "S SQ SINV SBAR FRAG WHNP WHPP WHADVP WHADJP IN DT"),
    "SBARQ": (_LEFT, "SQ S SINV SBARQ FRAG"),
    "SINV": (_LEFT, "VP VBZ VBD VBP VB MD S SINV ADJP NP"),
    "SQ": (_LEFT, "VP VBZ VBD VBP VB MD SQ"),
    "VP": (_LEFT, "VP VBD VBN VBZ VB VBG VBP MD TO ADJP NN NNS NP"),
    "WHADJP": (_LEFT, "CC WRB JJ ADJP"),
    "WHADVP": (_RIGHT, "CC WRB"),
    "WHNP": (_LEFT, "NN NNS WDT WP WP$ WHADJP WHPP WHNP"),
    "WHPP": (_LEFT, "WHNP IN TO FW"),
}
_NOUN_RULES = (
    (_RIGHT, _NOUN_TAGS),
    (_LEFT, {"NP"}),
    (_RIGHT, {"$", "ADJP", "PRN"}),
    (_RIGHT, {"CD"}),
    (_RIGHT, {"JJ", "JJS", "RB", "QP"}),
    (_LEFT, {"PRP", "DT"}),
)


def _head_child(parent: str, children: tuple[str, ...]) -> int:
    if parent in NOUN_PHRASES:
        searches, fallback = list(_NOUN_RULES), _RIGHT
    else:
        fallback, labels = _RULES.get(parent, (_LEFT, ""))
        searches = [(fallback, {label}) for label in labels.split()]
    searches.append((fallback, set(children) - PUNCTUATION - {"POS"}))
    found = (
        index
        for side, wanted in searches
        for index in range(len(children))[::side]
        if children[index] in wanted
    )
    return next(found, 0)


def _relation(parent: str, child: str, before_head: bool, siblings: tuple[str, ...]) -> str:
    if child in PUNCTUATION:
        return "punct"
    if parent in NOUN_PHRASES:
        if child == "PRP$" or (child == "NP" and before_head):
            return "nmod:poss"
        if "CC" in siblings and (child == "NP" or child in _NOUN_TAGS):
            return "conj"
        if child in _NOUN_TAGS:
            return "compound"
        return {"NP": "appos", "PP": "nmod", "DT": "det", "POS": "case"}.get(child, "amod")
    if child == "NP":
        return "nsubj" if parent in _CLAUSES else "obj" if parent == "VP" else "dep"
    if child in _CLAUSES:
        return "advcl" if before_head else "ccomp"
    return {"PP": "obl", "IN": "case", "CC": "cc", "VP": "conj"}.get(child, "dep")


@lru_cache(maxsize=1 << 16)
def attach(parent: str, children: tuple[str, ...]) -> tuple[int, list[tuple[int, str]]]:
    """Which child is the head, and each other child's relation to it."""
    head = _head_child(parent, children)
    return head, [
        (index, _relation(parent, child, index < head, children))
        for index, child in enumerate(children)
        if index != head
    ]
