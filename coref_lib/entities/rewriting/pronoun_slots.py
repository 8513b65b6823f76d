"""The place that a pronoun would leave for a name, or none where it must stay as it is."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import OffsetMap
from coref_lib.mentions import lexicon

# "I" and "you" stay, since a name in their place would not agree with its verb.
REPLACED = frozenset("he him his she her hers it its they them their theirs".split())
_POSSESSIVE = frozenset("his hers its their theirs".split())
_CONTRACTION = re.compile(r"(?i)['’]?(s|d|re|ve|ll)")
_IN_FULL = {"re": "are", "ve": "have", "ll": "will"}
_OPENS_NO_NOUN_PHRASE = "DT", "PRP", "IN", "TO", "CC", "RP", "W", ".", ",", ":", "-RRB-", "''"
# After these, a tagger cannot tell "gave her books" from "read her books".
_TAKE_TWO_COMPLEMENTS = frozenset(
    """give gives gave given giving send sends sent show shows showed shown tell tells told teach
    taught offer offered hand handed bring brought bought owe owed paid lent cost wish wished call
    calls called named make makes made let lets help helps helped saw hear heard watch watched
    drive drove driven walked""".split()
)
_ONLY_AFTER_A_PRONOUN = frozenset(
    """who whom two three majesty majesties highness excellency grace honor honour lordship
    ladyship holiness eminence royal""".split()
)
_CODE = re.compile(r"(?s)(?<!`)(```+|~~~+).*?(?:\1|\Z)|`[^`\n]+`|<(code|pre)\b.*?(?:</\2>|\Z)")
_MARKS_OF_CODE = frozenset(["=", "==", "{", "}"])
# Part of an address, a compound or a list of pronouns, or a word that is only talked of.
_JOINED_BEFORE = re.compile(r"(?:[/|] ?|[\\@#$&=:_]|\w[-.(]|\[\w?)\Z")
_JOINED_AFTER = re.compile(r" ?[/|]|[\\@=_(]|[-.:]\w|\[(?!\^?\d)")
_OWN = re.compile(r"(?i)\s+(?:very\s+)?own\b")
_QUOTED = re.compile(r"""["“'‘]\w+[,.]?["”'’](?!\w)""")
_LINKING = lexicon.BE | frozenset(
    """s seem seems seemed appear appears appeared look looks looked sound sounds sounded feel feels
    felt become becomes became get gets got getting grew turn turns turned take takes took taken
    happen happens happened matter matters mattered help helps helped follows remains occurred
    makes hurts pays depends""".split()
)
_LEADS_ON = _LINKING | frozenset(
    "has had have going to start starts started began begun stopped".split()
)
_OF_WEATHER_AND_TIME = frozenset(
    """rain rains rained raining rainy snow snows snowed snowing drizzled drizzling hailed hailing
    poured pouring freezing thundered sunny cloudy windy foggy stormy chilly humid cold hot warm
    dark light late early time noon midnight dawn dusk morning afternoon evening night day past
    half spring summer autumn winter depends ok okay fine me you us""".split()
)
_OPENS_A_CLAUSE = frozenset("that to whether if like as how what who why when where which".split())
_IN_IDIOMS = frozenset(
    """make makes made making damn darn worth face faced beat blew hit rough roughed wing winged
    lost mean meant get got call called put take takes took taking nailed s
    's ’s is was""".split()
)
_REACH = 9  # words in which to look for the clause that it stands in for


class Slot(NamedTuple):
    end: int  # in words; past any contraction
    owns: bool = False
    verb: str = ""  # that contraction in full
    takes_a_name: bool = True  # false if one can only be added in brackets


class Slots:
    def __init__(self, offsets: OffsetMap) -> None:
        self._offsets, self._document = offsets, offsets.document
        self._words, self._tags = offsets.document.words, offsets.document.tags or []

    @cached_property
    def _code(self) -> list[int]:
        """Starts and ends in turn, of what is written as code even in plain text."""
        plain = self._offsets.plain
        may_have = any(mark in plain for mark in ("`", "~~~", "<code", "<pre"))
        return [at for match in _CODE.finditer(plain) for at in match.span()] if may_have else []

    def is_code(self, word: int) -> bool:
        return bisect_right(self._code, self._offsets.plain_starts.item(word)) % 2 == 1

    def of(self, word: int) -> Slot | None:
        form, sentence = self._words[word].lower(), self._sentence(word)
        after = range(word + 1, sentence.stop)
        if not self._tags[word].startswith("PRP") or self._is_no_prose(word, sentence):
            return None
        if self._is_bound_to_its_form(word, sentence):
            return None
        if form == "it" and is_empty_it(self._document, word, after):
            return None
        if form == "her" or form in _POSSESSIVE:
            if _OWN.match(self._offsets.plain, self._offsets.plain_ends.item(word)):
                return Slot(word + 1, owns=True, takes_a_name=False)
            return self._of_possessive(word, after)
        if after and not self._offsets.follows_a_space(word + 1):
            if contraction := _CONTRACTION.fullmatch(self._words[word + 1]):
                verb = self._in_full(contraction[1].lower(), after)
                return Slot(word + 2, verb=verb or "", takes_a_name=verb is not None)
            if self._words[word + 1][:1].isalnum():
                return None
        return Slot(word + 1)

    def _sentence(self, word: int) -> range:
        starts = self._document.sentence_starts
        number = bisect_right(starts, word)
        return range(starts[number - 1], (*starts[number : number + 1], len(self._words))[0])

    def _is_no_prose(self, word: int, sentence: range) -> bool:
        plain, (start, end) = self._offsets.plain, self._offsets.plain_bounds(word, word + 1)
        return bool(
            self._words[word].isupper()
            or (self._words[word].istitle() and not self._offsets.opens_a_sentence(word))
            or _JOINED_BEFORE.search(plain, max(start - 2, 0), start)
            or _JOINED_AFTER.match(plain, end)
            or (start and _QUOTED.match(plain, start - 1))
            or self.is_code(word)
            or not _MARKS_OF_CODE.isdisjoint(self._words[sentence.start : sentence.stop])
        )

    def _is_bound_to_its_form(self, word: int, sentence: range) -> bool:
        """As in "he or she", "he who laughs", "the two of them" and "…, isn't it?"."""

        def at(offset: int) -> str:
            return self._words[word + offset].lower() if word + offset in sentence else ""

        if any(at(side) == "or" and at(2 * side) in REPLACED for side in (-1, 1)):
            return True
        is_a_share = at(-1) == "of" and at(-3) == "the" and self._tags[word - 2] == "CD"
        is_asked = at(1) == "?" or (at(1), at(2)) == ("not", "?")
        follows_a_verb = at(-1) in ("n't", "n’t") or at(-1) in lexicon.BE or at(-2) == ","
        return (is_asked and follows_a_verb) or at(1) in _ONLY_AFTER_A_PRONOUN or is_a_share

    def _of_possessive(self, word: int, after: range) -> Slot | None:
        form, following = self._words[word].lower(), self._tags[after[0]] if after else "."
        has_no_noun = following.startswith(_OPENS_NO_NOUN_PHRASE)
        if form in ("its", "their"):  # or else they are misspelt contractions
            is_misspelt = has_no_noun or self._words[after[0]].lower() in ("not", "been", "going")
            is_misspelt |= not any(self._tags[w].startswith(("NN", "VBG")) for w in after[:5])
            return None if is_misspelt else Slot(word + 1, owns=True)
        if form != "her":
            return Slot(word + 1, owns=True)
        if self._tags[word] == "PRP":
            return Slot(word + 1) if has_no_noun else None
        could_be_an_object = has_no_noun or self._words[word - 1].lower() in _TAKE_TWO_COMPLEMENTS
        return None if could_be_an_object else Slot(word + 1, owns=True)

    def _in_full(self, contraction: str, after: range) -> str | None:
        """None if it could be either of two verbs."""
        if contraction in _IN_FULL:
            return _IN_FULL[contraction]
        rest = ((self._words[w].lower(), self._tags[w]) for w in after[1:] if self._tags[w] != "RB")
        (form, tag), (_, next_tag) = next(rest, ("", "")), next(rest, ("", ""))
        if contraction == "d":
            is_modal = self._tags[after[0]] == "MD"
            if form in ("better", "been") or form.endswith("ed") or tag in ("VBN", "VBD"):
                return None if is_modal and form not in ("better", "been") else "had"
            return "would" if is_modal and tag == "VB" else None
        if tag not in ("VBN", "VBD") and not form.endswith("ed"):
            return "is"
        has_an_object = next_tag.startswith(("DT", "PRP")) and not form.endswith(
            ("called", "named")
        )
        return "has" if form in ("been", "got", "had") or has_an_object else None


def is_empty_it(document: Document, word: int, after: range) -> bool:
    """`after` is the rest of its sentence."""
    words, tags = document.words, document.tags or []
    if document.relations and document.relations[word] == "expl":
        return True
    ahead = [(words[w].lower(), tags[w]) for w in after[:_REACH] if tags[w] not in ("RB", "MD")]
    if word and words[word - 1].lower() in _IN_IDIOMS:
        return True
    leading = next((n for n, (form, _) in enumerate(ahead) if form not in _LEADS_ON), len(ahead))
    predicate = [(form, tag) for form, tag in ahead[leading:] if tag != "DT"]
    if predicate and (predicate[0][0] in _OF_WEATHER_AND_TIME or predicate[0][1] == "CD"):
        return True
    is_linked = any(form in _LINKING for form, _ in ahead[:leading])
    is_described = bool(ahead) and ahead[0][1].startswith("JJ")  # "found it hard to…"
    clause = next((n for n, (_, tag) in enumerate(ahead) if tag in (",", ":", "CC")), len(ahead))
    return (is_linked or is_described) and any(
        form in _OPENS_A_CLAUSE or (tag == "PRP" and ahead[n - 1][1] != "IN")
        for n, (form, tag) in enumerate(ahead[:clause])
    )
