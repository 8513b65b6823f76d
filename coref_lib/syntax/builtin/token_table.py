"""A text as one table, with a row for each word: its spelling, and what each step fills in."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.treebank_notation import AS_WRITTEN, unbroken
from coref_lib.mentions import lexicon
from coref_lib.mentions.vocabulary import Table, number_of
from coref_lib.mentions.word_classes import NO_CLASSES, listed_words
from coref_lib.runtime.kernels import kernel_inner
from coref_lib.syntax.builtin.words import ADDRESS, GOES_ON, PARAGRAPH, kind_of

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
NOWHERE = -1  # the last row, which is no word's
TokenTable = NDArray[Any]
Cells = NDArray[np.int32]  # the same memory, as rows and columns


def _case(word: str) -> int:
    if word.islower():
        return LOWER
    return UPPER if word.isupper() and len(word) > 1 else CAPITALISED * word[0].isupper()


def _describe(given: str) -> dict[str, int]:
    kind = kind_of(given)
    word = "www.example.org" if kind == ADDRESS else _PLAIN.get(given, given)
    word = unbroken(word).replace("’", "'") or "_"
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


_SPELLING = SPELLING.dtype.names or ()
COLUMNS = (
    *_SPELLING,
    *("spaced", "opens", "tag", "second_tag", "head", "relation", "name"),
    *("left", "second_left", "right", "second_right"),  # its outermost dependents so far
    *("lefts", "rights"),  # their relations, as a set
    *("first", "distance", "below"),  # of its phrase; to the next word; on the stack
)
ROW = np.dtype([(name, np.int32) for name in COLUMNS])


def cells_of(tokens: TokenTable) -> Cells:
    return tokens.view(np.int32).reshape(len(tokens), len(COLUMNS))


def new_token_table(
    spelled: NDArray[Any], spaced: NDArray[Any] | None, opens: NDArray[Any]
) -> TokenTable:
    """`spaced` says which words follow a space; words that were given do not say."""
    tokens = np.zeros(len(spelled) + 1, ROW)
    cells_of(tokens)[:-1, : len(_SPELLING)] = spelled.view(np.int32).reshape(-1, len(_SPELLING))
    tokens["opens"][:-1] = opens
    tokens["spaced"][:-1] = -1 if spaced is None else spaced
    _complete(tokens)
    return tokens


@kernel_inner
def _complete(tokens: TokenTable) -> None:
    tokens[0].opens = tokens[NOWHERE].opens = PARAGRAPH
    start, clings, in_a_quote = 0, 0, False
    for word in range(len(tokens)):
        it = tokens[word]
        it.head = it.left = it.second_left = it.right = it.second_right = it.below = NOWHERE
        it.first = word
        if it.opens == PARAGRAPH:
            _ignore_uniform_case(tokens[start:word])
            start, in_a_quote = word, False
        if it.mark == QUOTE:
            it.clings = it.clings or (LEFT if in_a_quote else RIGHT)
            in_a_quote = it.clings == RIGHT
        if it.spaced < 0:
            it.spaced = not (clings & RIGHT or it.clings & LEFT)
        # A line may be wrapped at a dash, so the spaces there must not matter.
        is_long_dash = it.mark == DASH and it.clings != LEFT | RIGHT
        if it.opens == PARAGRAPH or tokens[word - 1].mark == DASH or is_long_dash:
            it.spaced = 1
        clings = it.clings
    tokens[NOWHERE].first = NOWHERE
    tokens[NOWHERE].tag = tokens[NOWHERE].second_tag = tokens[NOWHERE].relation = -1


@kernel_inner
def _ignore_uniform_case(paragraph: TokenTable) -> None:
    """Where no word has a capital, or none lacks one, the case of a word says nothing."""
    lower = upper = others = 0
    for it in paragraph:
        lower += it.case == LOWER
        upper += it.case == UPPER
        others += it.case == CAPITALISED
    if upper + others == 0 or (lower == 0 and upper > others):
        for it in paragraph:
            it.case = CASELESS
            it.coarse, it.middle, it.fine = it.usual_coarse, it.usual_middle, it.usual_fine


@kernel_inner
def end_of_sentence(tokens: TokenTable, start: int) -> int:
    end = start + 1
    while tokens[end].opens == GOES_ON:
        end += 1
    return end
