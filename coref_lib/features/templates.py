"""The extended, lean and universal feature sets, as conjunctions. A released set never changes.

`a.` is a feature of the anaphor, `b.` one of the antecedent, and a bare name is a feature of the
pair. A template of the anaphor alone weighs it against having no antecedent. Each is also
conjoined with the mention types.
"""

VERSION = 1

_EXTENDED = {
    "distance": [
        "sentences",
        "mentions",
        "rank agree b.function",
        "nearness a.function b.function",
    ],
    "matching": [
        "match nearness agree",
        "match a.determiner b.determiner",
        "match overlap",
        "match mismatch",
        "match repeats",
        "match a.source b.source",
        "match a.name_type b.name_type",
        "match a.noun_class b.noun_class",
        "match a.determiner a.modifiers b.modifiers",
        "match a.is_apposition b.is_apposition",
    ],
    "syntax": ["binding a.function b.function a.is_reflexive", "same_governor match"],
    "speakers": [
        "speakers",
        "speakers match",
        "speakers a.core_before",
        "speakers a.dialogue nearness",
        "quotes",
        "quotes match",
    ],
    "wordnet": [
        "kinship a.determiner",
        "a.field b.field",
        "b.field b.number",
        "a.field a.determiner",
    ],
    "lexical": [
        "match a.lemma",
        "a.lemma b.lemma",
        "a.lemma b.name_type",
        "a.governor a.function b.noun_class",
        *("b.lemma", "b.first", "b.before", "b.after", "b.governor b.function"),
    ],
    "antecedent": [
        "b.determiner b.modifiers",
        "b.role b.is_predicate b.source",
        "b.depth b.in_sentence",
        "b.name_type b.head_tag",
        "b.length",
        "b.before_tag b.after_tag",
    ],
    "recurrence": [
        "b.head_before b.head_after",
        "b.core_before b.core_after b.source",
        "a.head_before a.determiner",
        "a.core_before a.core_after a.source",
        "a.head_gap a.determiner",
    ],
    "no antecedent": [
        *("a.lemma", "a.first", "a.last", "a.before", "a.after", "a.length", "a.position"),
        "a.after a.after_next",
        "a.after a.after_next_tag",
        "a.before a.after",
        "a.before_tag a.after_tag",
        "a.governor a.function",
        "a.governor_tag a.clause a.function",
        "a.role a.is_predicate a.source",
        "a.role a.governor_role",
        "a.role a.syntax",
        "a.determiner a.modifiers a.number",
        "a.determiner a.function",
        "a.first_tag a.head_tag a.shape",
        "a.name_type a.source",
        "a.in_quote a.dialogue",
    ],
}
_LEAN = {name: group for name, group in _EXTENDED.items() if name not in ("wordnet", "recurrence")}
_LEAN["classes"] = [
    "b.field b.number",
    "b.parent",
    "a.parent a.determiner",
    "a.field b.field",
    "match a.field",
]
_LEAN["turns"] = [
    "turns a.dialogue",
    "turns a.dialogue a.in_quote b.in_quote",
    "turns match nearness",
]
# Here `field` is what a word agrees in, and `parent` is all of its morphology.
_UNIVERSAL = {name: group for name, group in _LEAN.items() if name != "classes"}
_UNIVERSAL["morphology"] = ["a.field b.field", "a.lemma b.field", "a.parent", "b.parent"]
GROUPS = {"extended": _EXTENDED, "lean": _LEAN, "universal": _UNIVERSAL}

# The share of the step size with which a group learns, where that is not all of it.
RATES = {"extended": {"lexical": 0.3, "no antecedent": 0.4}, "lean": {}, "universal": {}}

# Each is also conjoined with the side: start or end.
BOUNDARY = [
    "is_usual source syntax",
    "is_usual head_tag is_predicate",
    "kept_role syntax is_predicate",
    "left_role syntax is_predicate",
    "kept_role left_role source",
    "kept_role kept_tag kept_opening_tag",
    "kept_role kept_opening head_tag",
    "kept_role head_tag name_type",
    "left_role left_tag outer_tag",
    "left_role outer_word head_tag",
    "inner_tag outer_tag source",
    "outer_tag beyond_tag head_tag",
    "outer_tag role syntax",
    *("inner_word", "outer_word", "balance", "length kept_role", "head_word outer_word"),
    "to_name name_type cuts_a_name source",
]
