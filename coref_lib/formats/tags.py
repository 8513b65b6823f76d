"""Penn Treebank tags for treebanks that have only universal ones."""

from collections.abc import Sequence

_PENN = frozenset(
    """CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
    VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : `` '' $ # -LRB- -RRB- HYPH NFP ADD AFX GW XX
    """.split()
)
_BY_UNIVERSAL_TAG = {
    "ADJ": "JJ",
    "ADP": "IN",
    "ADV": "RB",
    "AUX": "VB",
    "CCONJ": "CC",
    "DET": "DT",
    "INTJ": "UH",
    "NOUN": "NN",
    "NUM": "CD",
    "PART": "RP",
    "PRON": "PRP",
    "PROPN": "NNP",
    "PUNCT": ".",
    "SCONJ": "IN",
    "SYM": "SYM",
    "VERB": "VB",
    "X": "FW",
}


def penn_tags(upos: Sequence[str], xpos: Sequence[str], feats: Sequence[str]) -> Sequence[str]:
    if _PENN.issuperset(xpos):
        return xpos
    return [
        own if own in _PENN else _from_universal(universal, features)
        for universal, own, features in zip(upos, xpos, feats, strict=True)
    ]


def _from_universal(universal: str, features: str) -> str:
    tag = _BY_UNIVERSAL_TAG.get(universal, "_")
    if tag in ("NN", "NNP") and "Number=Plur" in features:
        return tag + "S"
    if tag == "PRP":
        if "PronType=Rel" in features or "PronType=Int" in features:
            return "WP"
        if "PronType=Dem" in features:
            return "DT"
        if "Poss=Yes" in features:
            return "PRP$"
    return tag
