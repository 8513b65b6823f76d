"""All that a word says by itself: its letters, and its classes among words that are used alike."""

import re

from coref_lib.documents.escapes import AS_WRITTEN
from coref_lib.mentions import lexicon
from coref_lib.mentions.vocabulary import Table, number_of
from coref_lib.mentions.word_classes import NO_CLASSES, listed_words
from coref_lib.syntax.builtin.words import ADDRESS, kind_of

OTHER_CASE, LOWER, CAPITALISED, UPPER, CASELESS = range(5)
STOP, DASH, QUOTE = range(1, 4)  # marks
LEFT, RIGHT = 1, 2  # the sides on which a word has no space, if the text does not say

_PLAIN = AS_WRITTEN | dict.fromkeys("“”„«»", '"')
_PLAIN |= {"‘": "'", "`": "'", "—": "--", "---": "--", "…": "..."}
_CLINGS = dict.fromkeys(["(", "[", "{", "“", "‘", "``", "`", "$", "-LRB-", "-LSB-"], RIGHT)
_CLINGS |= {"-": LEFT | RIGHT, "/": LEFT | RIGHT, '"': 0, "&": 0, "n't": LEFT, "n’t": LEFT}
_SHAPES = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "X" * 26 + "x" * 26 + "d" * 10
)
_REPEATS = re.compile(r"(.)\1+(?<!d)|(dddd)d+")
_ENDS_A_SENTENCE = re.compile(r"""[.?!:;"')\]-]$""")


def _case(word: str) -> int:
    if word.islower():
        return LOWER
    return UPPER if word.isupper() and len(word) > 1 else CAPITALISED * word[0].isupper()


def _describe(given: str) -> dict[str, int]:
    kind = kind_of(given)
    word = "www.example.org" if kind == ADDRESS else _PLAIN.get(given, given)
    word = word.replace("’", "'").replace("\xad", "") or "_"
    form, is_alphabetic = word.lower(), word.isalpha()
    known = listed_words()
    small, capital = known.get(form), known.get(form.capitalize())
    classes = known.get(word) or (capital if word[0].isupper() else small) or small or capital
    coarse, middle, fine = classes = classes or NO_CLASSES
    usual = small or capital or classes
    case = _case(word)
    shape = "" if is_alphabetic else _REPEATS.sub(r"\1\2", form[:20].translate(_SHAPES))
    mark = 0
    if not is_alphabetic and _ENDS_A_SENTENCE.search(word):
        mark = QUOTE if word == '"' else DASH if word[-1] == "-" else STOP
    return {
        "form": number_of(form),
        "prefix": number_of(form[:3]),
        "last": ord(form[-1]),
        "last_two": number_of(form[-2:]),
        "last_three": number_of(form[-3:]),
        "last_four": number_of(form[-4:]),
        "shape": number_of(shape),
        "case": case,
        "coarse": coarse,
        "middle": middle,
        "fine": fine,
        "usual_coarse": usual[0],
        "usual_middle": usual[1],
        "usual_fine": usual[2],
        "listed": bool(small) + 2 * bool(capital) + 4 * bool(lexicon.gender_of_name(form)),
        "kind": kind,
        "mark": mark,
        "clings": _CLINGS.get(given, LEFT * (not word[0].isalnum())),
    }


SPELLING = Table(_describe)
