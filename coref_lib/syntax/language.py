"""Noticing text that the English models cannot serve."""

from coref_lib.documents.document import Document

_ENGLISH = frozenset(
    """the of and to is that it for was with he she they you his her this are be have has had not
    from by at or were been their we its which who what will would can there but my your""".split()
)


def is_plainly_not_english(document: Document) -> bool:
    """Most letters are not Latin, or the commonest English words are all but absent."""
    words = [word for word in document.words[:1000] if word.isalpha()]
    letters = "".join(words)
    if len(letters) >= 10 and 2 * sum(letter > "ɏ" for letter in letters) > len(letters):
        return True
    return len(words) >= 15 and sum(w.lower() in _ENGLISH for w in words) < 0.04 * len(words)
