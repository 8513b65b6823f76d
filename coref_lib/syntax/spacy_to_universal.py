"""spaCy's English dependencies, changed to the shape and labels of Universal Dependencies."""

from coref_lib.mentions.lexicon import BE

_LABELS = {
    **{"ROOT": "root", "nsubjpass": "nsubj:pass", "csubjpass": "csubj:pass", "dobj": "obj"},
    **{"dative": "iobj", "poss": "nmod:poss", "relcl": "acl:relcl", "auxpass": "aux:pass"},
    **{"npadvmod": "obl:unmarked", "neg": "advmod", "quantmod": "advmod", "prt": "compound:prt"},
    **{"predet": "det:predet", "preconj": "cc:preconj", "intj": "discourse", "meta": "dep"},
    **{"attr": "xcomp", "acomp": "xcomp", "oprd": "xcomp", "nmod": "compound", "pobj": "obl"},
    **{"prep": "obl", "agent": "obl", "pcomp": "advcl"},
}


def to_universal(words: list[str], tags: list[str], heads: list[int], labels: list[str]) -> None:
    """Changes `heads` and `labels` in place. Words are in lower case, and a root's head is -1."""
    children: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(heads):
        if head >= 0:
            children[head].append(word)

    def move(word: int, head: int) -> None:
        if heads[word] >= 0:
            children[heads[word]].remove(word)
        heads[word] = head
        if head >= 0:
            children[head].append(word)

    def promote(word: int, label: str, label_of_head: str) -> None:
        """A content word takes the place of the function word that governed it."""
        head = heads[word]
        move(word, heads[head])
        for dependent in [*children[head], head]:
            move(dependent, word)
        labels[word], labels[head] = label, label_of_head

    for word in range(len(heads)):
        head = heads[word]
        if labels[word] in ("pobj", "pcomp") and labels[head] in ("prep", "agent", "dative"):
            of_a_noun = tags[heads[head]].startswith(("NN", "PRP", "DT", "CD", "$"))
            if labels[word] == "pobj":
                promote(word, "nmod:prep" if of_a_noun else "obl", "case")
            elif tags[word].startswith("VB"):
                promote(word, "acl" if of_a_noun else "advcl", "mark")
        elif labels[word] in ("attr", "acomp") and words[head] in BE:
            if any(labels[sibling] == "expl" for sibling in children[head]):
                labels[word] = "nsubj"
            else:
                promote(word, labels[head], "cop")
    # spaCy chains conjuncts, and hangs each conjunction on the conjunct before it.
    following = {heads[word]: word for word in range(len(heads)) if labels[word] == "conj"}
    for word, head in enumerate(heads):
        if labels[word] == "cc" and following.get(head, -1) > word:
            heads[word] = following[head]
        elif labels[word] == "conj" and head >= 0 and labels[head] == "conj":
            heads[word] = heads[head]
    labels[:] = [_LABELS.get(label, label).removesuffix(":prep") for label in labels]
