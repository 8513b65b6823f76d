"""Plain words for the tags and relations of treebanks."""


def _named(groups: dict[str, str]) -> dict[str, str]:
    return {code: name for name, codes in groups.items() for code in codes.split()}


_TAGS = _named(
    {
        "a singular noun": "NN",
        "a plural noun": "NNS",
        "a proper noun": "NNP NNPS",
        "a pronoun": "PRP",
        "a possessive pronoun": "PRP$",
        "a possessive ending": "POS",
        "a determiner": "DT PDT",
        "a number": "CD",
        "an adjective": "JJ JJR JJS AFX",
        "an adverb": "RB RBR RBS",
        "a verb's base form": "VB",
        "a verb in the past tense": "VBD",
        "a verb in the present tense": "VBP VBZ",
        "a participle": "VBG VBN",
        "a modal verb": "MD",
        "a preposition": "IN",
        "“to”": "TO",
        "“there”": "EX",
        "a particle": "RP",
        "a conjunction": "CC",
        "a word like “which”": "WDT WP WP$ WRB",
        "an interjection": "UH",
        "a foreign word": "FW",
        "a comma": ",",
        "a closing stop": ".",
        "a colon or dash": ": HYPH",
        "an opening quotation mark": "``",
        "a closing quotation mark": "''",
        "an opening bracket": "-LRB-",
        "a closing bracket": "-RRB-",
        "a symbol": "SYM $ # NFP LS",
    }
)
_RELATIONS = _named(
    {
        "a subject": "nsubj nsubjpass csubj",
        "an empty subject": "expl",
        "an object": "obj dobj",
        "an indirect object": "iobj dative",
        "an owner": "nmod:poss poss",
        "a verb's modifier": "obl advmod",
        "a noun's modifier": "nmod amod nummod",
        "a preposition's object": "pobj",
        "the sentence's main word": "root ROOT",
        "one of a list": "conj list",
        "an apposition": "appos",
        "part of a compound": "compound flat fixed goeswith",
        "a determiner": "det",
        "a form of address": "vocative",
        "a complement": "ccomp xcomp attr",
        "an adverbial clause": "advcl",
        "a noun's clause": "acl acl:relcl relcl",
        "loosely attached": "dep parataxis discourse dislocated orphan reparandum",
    }
)
_NAME_TYPES = _named(
    {
        "a person": "PERSON",
        "an organisation": "ORG",
        "a place": "GPE LOC FAC",
        "a nation or group": "NORP",
        "a time": "DATE TIME",
        "an amount": "QUANTITY CARDINAL ORDINAL MONEY PERCENT",
        "a work": "WORK_OF_ART",
    }
)


def tag_in_words(tag: str) -> str:
    return _TAGS.get(tag, f"a word tagged {tag}")


def relation_in_words(relation: str) -> str:
    plain = _RELATIONS.get(relation.partition(":")[0], f"attached as {relation}")
    return _RELATIONS.get(relation, plain)


def name_type_in_words(name_type: str) -> str:
    return _NAME_TYPES.get(name_type, f"something of the type {name_type.lower()}")
