"""What the parser can say of a word. A parser's file relies on the order of each list."""

TAGS = tuple(
    """NNP NNPS CD HYPH ADD NFP NN NNS CC DT EX FW IN JJ JJR JJS LS MD PDT POS PRP PRP$ RB RBR RBS
    RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : `` '' $ -LRB- -RRB- AFX""".split()
)
NNP, NNPS, CD, HYPH, ADD, NFP = range(6)

RELATIONS = tuple(
    """root dep parataxis nsubj nsubj:pass obj iobj csubj ccomp xcomp obl obl:unmarked obl:agent
    vocative expl dislocated advcl advmod discourse aux aux:pass cop mark nmod nmod:poss nmod:desc
    nmod:unmarked appos nummod acl acl:relcl amod det det:predet clf case conj cc fixed flat
    compound compound:prt list orphan goeswith reparandum punct dep:aside""".split()
)
ROOT, DEP, PARATAXIS = range(3)
APPOS, CONJ = RELATIONS.index("appos"), RELATIONS.index("conj")
SET_ASIDE = len(RELATIONS) - 1  # no part of its head's phrase

# From GUM's types of entity to the labels of OntoNotes, which other syntax has too.
NAME_TYPES = {
    **{"": "", "person": "PERSON", "place": "GPE", "organization": "ORG", "time": "DATE"},
    **{"event": "EVENT", "object": "PRODUCT", "abstract": "WORK_OF_ART", "other": "MISC"},
}
NAMES = tuple(NAME_TYPES.values())
DATE, PERSON = NAMES.index("DATE"), NAMES.index("PERSON")

UNKNOWN = -1  # where a treebank does not say
