"""From universal tags to those of the Penn Treebank, and back."""

from collections import Counter
from collections.abc import Sequence

from coref_lib.mentions.head_rules import PENN_NAMES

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


def penn_tags(upos: Sequence[str], xpos: Sequence[str], feats: Sequence[str]) -> Sequence[str]:
    if _PENN.issuperset(xpos):
        return xpos
    return [
        own if own in _PENN else _from_universal(universal, features)
        for universal, own, features in zip(upos, xpos, feats, strict=True)
    ]


def _from_universal(universal: str, features: str) -> str:
    tag = PENN_NAMES.get(universal, "_")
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
