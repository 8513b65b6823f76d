"""Which forms name one organisation, place or other thing."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from coref_lib.names.forms import NameForm, Usage
from coref_lib.names.titles import LEGAL_FORMS

Key = tuple[str, ...]

_SMALL_WORDS = frozenset(["of", "for", "the", "&"])


@lru_cache(maxsize=1 << 14)
def _key(form: NameForm) -> Key:
    words = *form.titles, *form.words, *form.generation.split()
    is_a_firm = len(words) > 1 and words[-1] in LEGAL_FORMS and words[-2] not in _SMALL_WORDS
    return words[:-1] if is_a_firm else words


def firms_among(usages: Collection[Usage]) -> set[NameForm]:
    """Those with a legal form, and their short forms, which a parser may take for people."""
    legal = [u.form for u in usages if u.form.words[1:] and u.form.words[-1] in LEGAL_FORMS]
    if not legal:
        return set()
    names = {form.words[:length] for form in legal for length in (1, -1, None)}
    short = (u for u in usages if u.form.words in names and not u.form.titles)
    return {
        u.form
        for u in short
        if u.form.words[-1] in LEGAL_FORMS or not (u.form.gender_by_name and u.gender)
    }


def things_named(usages: Sequence[Usage]) -> dict[NameForm, Key]:
    """A short form joins a longer one if that is the only one that it could stand for."""
    keys = {usage.form: _key(usage.form) for usage in usages}
    if not any(u.written[0].isupper() or u.form.words[-1] in LEGAL_FORMS for u in usages):
        return keys
    acronyms: dict[Key, set[Key]] = {}
    firms: dict[Key, set[Key]] = {}
    for form, key in keys.items():
        if len(key) > 1:
            initials = "".join(word[:1] for word in key if word not in _SMALL_WORDS)
            for letters in (initials, "".join(word[:1] for word in form.words)):
                acronyms.setdefault((letters,), set()).add(key)
            if form.words[-1] in LEGAL_FORMS:
                firms.setdefault(key[:1], set()).add(key)
    for usage in usages:
        key = keys[usage.form]
        meant = (acronyms if usage.written[0].isupper() else {}).get(key) or firms.get(key, set())
        if len(meant) == 1:
            (keys[usage.form],) = meant
    return keys
