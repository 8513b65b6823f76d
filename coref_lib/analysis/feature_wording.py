"""The value of each feature in words. An empty phrase is one that would say nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from coref_lib.analysis.shown_text import as_shown
from coref_lib.features import classic_pairs, pair_features

_BINS = (*"01234", "5 to 7", "8 to 15", "16 to 31", "32 to 63", "64 or more")
_RECURRING = "has no modifiers", *(f"shares {n} of its modifiers" for n in ("none", "some", "all"))
RELATIONS = dict(
    zip(
        classic_pairs.NAMES,
        (
            *("same words", "same head word", "one name is a form of the other"),
            *("one has all of the other's words", "one has the other's head"),
            *("anaphor adds no modifier", "one inside the other", "same speaker"),
        ),
        strict=True,
    )
)
# By which features are grouped: for each topic, the features of pairs that belong to it.
_TOPICS = {
    "distance": ("sentences", "nearness", "mentions", "rank", "repeats", "turns"),
    "likeness of the words": (
        *("match", "overlap", "mismatch", "kinship", "string_match", "head_match", "alias"),
        *("tokens_contained", "head_contained", "modifiers_contained"),
    ),
    "agreement": ("agree",),
    "sentence structure": ("binding", "same_governor", "embedded"),
    "speakers and quotations": ("speakers", "quotes", "same_speaker"),
}
TOPIC_OF = {name: topic for topic, names in _TOPICS.items() for name in names}
ANY_LINK = "linking at all", "any link of these types of mention"
_TIMES = (*_BINS[:6], "8 or more")
_SAME_AS = {"preceding": "before", "following": "after", "relation": "role"}
_DETERMINERS = {"bare": "has no determiner", "owned": "has an owner", "counted": "is counted"}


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


def _counts(none: str, one: str, more: str, bins: Sequence[str] = _BINS) -> tuple[str, ...]:
    return none, one, *map(more.format, bins[2:])


def _differing(things: str) -> tuple[str, ...]:
    only = (f"only the {role} has {things}" for role in ("anaphor", "antecedent"))
    return "", *only, f"different {things}"


def _both(first: Sequence[str], second: Sequence[str]) -> list[str]:
    return [", ".join(filter(None, (a, b))) for a in first for b in second]


_DISTANCES = _counts("same sentence", "one sentence back", "{} sentences back")
_PAIR_FEATURES: dict[str, Sequence[str]] = {
    **pair_features.MEANINGS,
    "sentences": _DISTANCES,
    "nearness": (*_DISTANCES[:2], "2 to 5 sentences back", "over 5 sentences back"),
    "mentions": _counts("no mention between", "one mention between", "{} mentions between"),
    "overlap": _both(*([f"{r} {it}" for it in _RECURRING] for r in ("anaphor", "antecedent"))),
    "mismatch": _both(_differing("numbers"), _differing("names as modifiers")),
    "agree": (
        *("disagree in gender, number or class", "may agree"),
        *("disagree in gender or class", "agree"),
    ),
    "rank": _counts("", "one suitable mention this near", "{} suitable mentions this near"),
    "same_governor": ("", "both depend on a like word", "same role under a like word"),
    "repeats": (
        *("", "the latest with that head", "the second latest with that head"),
        *("the third latest with that head", "three or more with that head between"),
    ),
}

# What follows "anaphor" or "antecedent", for the features whose values are small numbers.
_NUMBERED: dict[str, Sequence[str]] = {
    "source": (
        *("is a whole phrase", "is a coordination", "is a modifier"),
        *("is a verb", "is part of a name"),
    ),
    "shape": (
        *("has a head in lower case", "has a capitalised head", "has a head in capitals"),
        *("is a year", "is a number", "is a symbol"),
    ),
    "length": _counts("", "is one word", "is {} words"),
    "modifiers": (
        *("has no modifiers", "has modifiers before its head", "has modifiers after its head"),
        "has modifiers on both sides",
    ),
    "noun_class": (
        *("is of no known class", "is male", "is female", "is a person"),
        *("is an amount", "is a thing"),
    ),
    "number": ("is of unknown number", "is singular", "is plural"),
    "function": ("is no subject, object or owner", "is a subject", "is an object", "is an owner"),
    "is_reflexive": ("", "is reflexive"),
    "is_predicate": ("", "is a predicate"),
    "is_apposition": ("", "is an apposition"),
    "in_quote": ("is not quoted", "is quoted"),
    "dialogue": (
        *("is in plain prose", "is in a text with turns", "is in a conversation"),
        *(
            f"is in {length} paragraphs, {share} with “I” or “you”"
            for length in ("long", "short")
            for share in ("few", "most")
        ),
    ),
    "depth": _counts(
        "heads its sentence", "is one level deep", "is {} levels deep", (*"01234", "5+")
    ),
    "position": _counts("is in the first sentence", "follows one sentence", "follows {} sentences"),
    "in_sentence": tuple(
        f"is its sentence's {n} mention" for n in ("first", "second", "third", "fourth or later")
    ),
    "head_before": _counts(
        "has a new head", "has a head seen once before", "has a head seen {} times before", _TIMES
    ),
    "head_after": _counts(
        "has a head not seen later",
        "has a head seen once later",
        "has a head seen {} times later",
        _TIMES,
    ),
    "head_gap": ("has a new head", *(f"has a head last seen: {gap}" for gap in _DISTANCES)),
    "core_before": ("has new words", "repeats earlier words", "repeats words used several times"),
    "core_after": ("is not repeated later", "is repeated once", "is repeated several times"),
}


def _quoted(word: str) -> str:
    return f"“{as_shown(word)}”"


# For those whose values are strings: a phrase, how to put the string, and what its absence means.
_SPELLED: dict[str, tuple[str, Callable[[str], str], str]] = {
    "lemma": ("has the head {}", _quoted, "is a list of things"),
    "head": ("has the head {}", _quoted, ""),
    "field": ("is a word like {}", _quoted, "is no word of a known class"),
    "parent": ("is a word much like {}", _quoted, "is no word of a known class"),
    "first": ("begins with {}", _quoted, ""),
    "last": ("ends with {}", _quoted, ""),
    "before": ("follows {}", _quoted, "opens its sentence"),
    "after": ("comes before {}", _quoted, "ends its sentence"),
    "after_next": ("then {}", _quoted, ""),
    "governor": ("depends on {}", _quoted, "depends on no word"),
    "clause": ("has a clause after it that opens with {}", _quoted, ""),
    "determiner": ("opens with a word like {}", _quoted, "is a coordination"),
    "first_tag": ("begins with {}", tag_in_words, ""),
    "head_tag": ("is headed by {}", tag_in_words, ""),
    "before_tag": ("follows {}", tag_in_words, "opens its sentence"),
    "after_tag": ("comes before {}", tag_in_words, "ends its sentence"),
    "after_next_tag": ("then {}", tag_in_words, ""),
    "governor_tag": ("depends on {}", tag_in_words, "depends on no word"),
    "role": ("is {}", relation_in_words, ""),
    "governor_role": ("depends on a word that is {}", relation_in_words, ""),
    "name_type": ("names {}", name_type_in_words, "is no name of a known type"),
    "syntax": ("", str, ""),
    # The classic features.
    "length": ("has a length of {}", str, ""),
    "number": ("is of {} number", str, ""),
    "gender": ("is of {} gender", str, ""),
    "semantic_class": ("is of the class {}", _quoted, ""),
    "fine_type": ("is of the type {}", _quoted, ""),
    "ancestry": ("has the tags {} above it", _quoted, ""),
}


def pair_feature_in_words(name: str, value: int) -> str:
    return _PAIR_FEATURES[name][value]


def mention_feature_in_words(name: str, value: int | str, spellings: dict[int, str]) -> str:
    """A number is one of a few, or else stands for a string."""
    if isinstance(value, int):
        if name in _NUMBERED:
            return _NUMBERED[name][value]
        value = spellings.get(value, "")
    if name == "determiner" and value in _DETERMINERS:
        return _DETERMINERS[value]
    plugged = "has " + name.replace("{", "").replace("}", "") + " {}", _quoted, f"has no {name}"
    phrase, put, absent = _SPELLED.get(_SAME_AS.get(name, name), plugged)
    return phrase.format(put(value)) if value else absent


def _listed(phrases: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, phrases)))


def label(
    of_pair: Mapping[str, str], of_anaphor: Sequence[str], of_antecedent: Sequence[str]
) -> tuple[str, str]:
    """The topic and the words of a conjunction. `of_pair` is by the features' names."""
    own = {"anaphor": _listed(of_anaphor), "antecedent": _listed(of_antecedent)}
    roles = [role for role in own if own[role]]
    parts = _listed(of_pair.values()), *(f"{role} {own[role]}" for role in roles)
    if not any(parts):
        return ANY_LINK
    topic = "the two together" if roles[1:] else "".join(f"the {role} itself" for role in roles)
    topics = (TOPIC_OF[name] for name, words in of_pair.items() if words)
    return next(topics, topic), "; ".join(filter(None, parts))
