"""An entity's name as it would be written a second time, in the middle of a sentence."""

import re

from coref_lib.documents.document import KnownName
from coref_lib.documents.offsets import OffsetMap
from coref_lib.entities.name_spans import Name
from coref_lib.entities.rewriting.pronoun_slots import Slot
from coref_lib.mentions import lexicon
from coref_lib.mentions.lexicon import PARTICLES
from coref_lib.mentions.titles import is_an_office
from coref_lib.mentions.word_classes import listed_words

_QUANTIFIERS = frozenset(
    """no none neither either each every any some all both few fewer several many much more most
    less least such another other others ones half lot lots plenty percent % only what which
    whose whatever whoever thing things dozens hundreds thousands millions majority rest
    number numbers amount amounts quantity quantities scores tons loads couple handful""".split()
) | {some + one for some in ("no", "any", "some", "every") for one in ("one", "body", "thing")}
_BECOME_THE = frozenset(["a", "an"]) | lexicon.DEMONSTRATIVES
_OF_A_NATION = ("an", "ese", "ish", "ch", "ic", "i", "iss", "ek")
# No brackets, quotations, markup or addresses: a part of one would be carried off.
_PLAIN = re.compile(r"(?:[^\W_]|[\u0300-\u036f ,&+–-]|(?<=[\w.])['’]|\.(?![a-z]{2}))+")
_MORE_OF_A_NAME = PARTICLES - {"-"} | {"&"}


def wording_of(offsets: OffsetMap, name: Name, owner: str | None) -> str | None:
    """None if it cannot be used. `owner` takes the place of a pronoun that opens it."""
    words, tags = offsets.document.words, offsets.document.tags or []
    if not _refers_alone(offsets, name) or _is_cut_short(offsets, name):
        return None
    if any(map(is_an_office, words[name.start : max(name.end - 3, 0)])) and name.kind == "name":
        return None  # no reader wants "the Secretary of State Ann Lee" twice
    own = [_is_a_pronoun(words[word], tags[word]) for word in range(name.start, name.end)]
    if any(own[1:]):  # to name it would give "Tom and Tom's wife"
        return None
    text = offsets.reading(name.start, name.end)
    if own[0]:
        is_possessive = tags[name.start] == "PRP$" and name.head > name.start
        if not (owner and is_possessive) or words[name.start + 1] == "own":
            return None
        text = f"{owner} {offsets.reading(name.start + 1, name.end)}"
    return _definite(offsets, name, text) if _PLAIN.fullmatch(text) else None


def known_wording(offsets: OffsetMap, name: Name, known: KnownName) -> str:
    """With the article that the text gives the same name."""
    return "the " * (offsets.reading(*name[:2]).lower() == f"the {known.name.lower()}") + known.name


def _definite(offsets: OffsetMap, name: Name, text: str) -> str | None:
    words, tags = offsets.document.words, offsets.document.tags or []
    first, before = words[name.start], tags[name.start : name.head]
    if first.lower() in _BECOME_THE and tags[name.start] == "DT":
        return "the" + text[len(first) :]
    if _is_capital_by_place(offsets, name.start):
        text = text[0].lower() + text[1:]
    if name.kind == "name" or name.is_group or not {"DT", "PRP$", "POS"}.isdisjoint(before):
        return text
    if "CD" in before:  # it may have been "more than" so many
        return "the " + offsets.reading(name.head - before[::-1].index("CD"), name.end)
    # Without the phrase that followed it, a bare noun would say something of its whole kind.
    was_narrowed = "".join(tags[name.end : name.end + 1]).startswith(("IN", "W", "VBG", "VBN"))
    head = words[name.head].lower()
    if tags[name.head] != "NN":
        return f"the {text}" if was_narrowed else text
    if lexicon.noun_class(head, False) in lexicon.OF_PEOPLE:  # as in notes and headlines
        return f"the {text}"
    return None if was_narrowed else text  # a mass noun, which takes no article


def _is_cut_short(offsets: OffsetMap, name: Name) -> bool:
    """What stands beside it may be more of the name, as in C++ or Bill "Buzz" Miller."""
    words, tags = offsets.document.words, offsets.document.tags or []
    if name.start and words[name.start - 1] in _MORE_OF_A_NAME:
        return True
    if name.end == len(words) or name.end in offsets.sentence_starts:
        return False
    following, (tag, next_tag, *_) = words[name.end], (*tags[name.end : name.end + 2], "")
    is_joined = not offsets.follows_a_space(name.end) and following[0] in "+#-/"
    is_capitalised = following.istitle() and tag[:2] == "NN"
    goes_on = following in _MORE_OF_A_NAME or is_capitalised or tag == "``"
    is_a_shop = tag == "POS" and next_tag in ("VBD", "VBN")
    is_proper = tags[name.end - 1].startswith("NNP")
    return is_joined or (is_proper and (goes_on or is_a_shop))


def _is_a_pronoun(word: str, tag: str) -> bool:
    is_spelt_so = word.lower() in lexicon.PRONOUNS and word.isalpha() and not word.isupper()
    return is_spelt_so or tag.startswith("PRP")


def _refers_alone(offsets: OffsetMap, name: Name) -> bool:
    words, tags = offsets.document.words, offsets.document.tags or []
    if name.kind not in ("name", "noun"):
        return False
    if offsets.prose and offsets.prose.has_code(*offsets.plain_bounds(name.start, name.end)):
        return False
    last = name.end if name.is_group else name.head + 1
    common = (words[w].lower() for w in range(name.start, last) if not tags[w].startswith("NNP"))
    before = {word.lower() for word in words[max(name.start - 2, 0) : name.start]}
    is_counted = "CD" in tags[max(name.start - 2, 0) : name.start]
    is_a_share = "of" in before and (is_counted or not _QUANTIFIERS.isdisjoint(before))
    is_nominal = tags[name.head].startswith(("NN", "CC")) and words[name.head].lower() != "one"
    return is_nominal and _QUANTIFIERS.isdisjoint(common) and not is_a_share


def _is_capital_by_place(offsets: OffsetMap, word: int) -> bool:
    form, tag = offsets.document.words[word], (offsets.document.tags or [])[word]
    if tag.startswith(("NNP", "PRP")) or not form.istitle():
        return False
    if not offsets.opens_a_sentence(word) or (tag == "JJ" and form.endswith(_OF_A_NATION)):
        return False
    small = form.lower()
    is_common = not {small, lexicon.singular_of(small)}.isdisjoint(listed_words())
    return is_common or tag != "NNS" or lexicon.noun_class(small, True) == "object"  # not Quakers


def as_owner(offsets: OffsetMap, words: str, pronoun: int, is_one: bool) -> str:
    if words.endswith(("'s", "’s", "s'", "s’")):
        return words
    is_plural = offsets.document.words[pronoun].lower().startswith("their") and not is_one
    is_plural |= offsets.document.words[pronoun].lower() == "its" and words.split()[-1].istitle()
    return words + offsets.apostrophe + ("" if is_plural and words.endswith("s") else "s")


def fitted(offsets: OffsetMap, words: str, pronoun: int, slot: Slot, is_one: bool) -> str:
    """To take the pronoun's place. A name such as iTunes keeps its own capitals."""
    given, is_plain = offsets.document.words, re.split("[ -]", words)[0].islower()
    if is_plain and given[pronoun][0].isupper():
        words = words[0].upper() + words[1:]
    if slot.owns:
        return as_owner(offsets, words, pronoun, is_one)
    if slot.verb:
        return f"{words} {slot.verb}"
    return words.removesuffix(".") if given[slot.end : slot.end + 1] == ["."] else words
