"""Name clusters: who or what each occurrence of a name stands for."""

from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.mentions.columns import NONE
from coref_lib.mentions.lexicon import LEGAL_FORMS
from coref_lib.mentions.titles import TITLES
from coref_lib.names.forms import NameForm, Usage, form_of
from coref_lib.names.people import MINOR, People, Person
from coref_lib.runtime.arrays import Integers, Mask

# In words: how long someone must go unnamed for a namesake to take over their short name, and how
# long the namesake may keep it, for each time that the text gives their own in full.
_ABSENCE, _TENURE, _LONGEST_TENURE = 500, 200, 3000
_A_DESCRIPTION = 40  # words
_HABIT = 20  # uses of a short name, after which its usual owner keeps it for longer
Key = tuple[str, ...]
_SMALL_WORDS = frozenset(["of", "for", "the", "&"])


class NameClusters(NamedTuple):
    of_occurrence: Integers
    of_speaker: dict[str, int]
    genders: Integers  # these four have an entry for each cluster, and a last one for NONE
    are_people: Mask
    are_speakers: Mask
    are_declared: Mask  # as speakers, or by a defined term


def cluster_names(
    words: Sequence[str],
    occurrences: NDArray[Any],
    are_quoted: Mask,
    pronouns: Integers,
    leads_to: Integers,
    turns: Sequence[str],
) -> NameClusters:
    """For each occurrence, `pronouns` counts the he, she and it that a model links to it, and
    `leads_to` is the one that the model links it to. `turns` are a transcript's speakers."""
    usages: dict[NameForm, Usage] = {}
    used = _used(usages, words, occurrences)
    for usage, is_quoted, other in zip(used, are_quoted.tolist(), leads_to.tolist(), strict=True):
        usage.narrated += not is_quoted
        if other != NONE and usage.introduced_as is None and used[other] is not usage:
            usage.introduced_as = used[other].form
    for name, family in zip(*(each.tolist() for each in pronouns.nonzero()), strict=True):
        used[name].pronouns[family] += pronouns.item(name, family)
    speakers = _speakers(usages, turns) if turns else {}
    people = _people_among(usages.values(), speakers.values())
    things = things_named([usage for usage in usages.values() if usage.form not in people])
    found = _in_turn(used, occurrences["start"].tolist(), people, things)
    if terms := occurrences["defines"].nonzero()[0].tolist():
        meant = {used[t].form: found[_defined_by(t, used, occurrences)] for t in reversed(terms)}
        found = [meant.get(usage.form, cluster) for usage, cluster in zip(used, found, strict=True)]
    numbers: dict[Hashable, int] = {}
    of_occurrence = np.array([numbers.setdefault(cluster, len(numbers)) for cluster in found], int)
    of_speaker = {
        label: numbers.setdefault(people[usage.form][0], len(numbers))
        for label, usage in speakers.items()
    }
    genders = [cluster.gender if isinstance(cluster, Person) else 0 for cluster in numbers]
    are_people = [isinstance(cluster, Person) for cluster in numbers]
    are_speakers = np.zeros(len(numbers) + 1, np.bool_)
    are_speakers[[*of_speaker.values()]] = True
    are_declared = are_speakers.copy()
    are_declared[of_occurrence[terms]] = True
    columns = np.array([*genders, 0]), np.array([*are_people, False]), are_speakers, are_declared
    return NameClusters(of_occurrence, of_speaker, *columns)


def _defined_by(term: int, used: list[Usage], occurrences: NDArray[Any]) -> int:
    """The firm that is being described, as in: Acme Inc., a Delaware corporation (the "Buyer").
    Or else the name just before the term, or the term itself."""
    for other in range(term - 1, -1, -1):
        it = occurrences[other]
        if it["defines"] or occurrences[term]["start"] - it["end"] > _A_DESCRIPTION:
            break
        if used[other].form.words[-1] in LEGAL_FORMS:
            return other
    return term - (term > 0 and occurrences[term]["start"] - occurrences[term - 1]["end"] <= 4)


def _people_among(
    usages: Collection[Usage], speakers: Collection[Usage]
) -> dict[NameForm, list[Person]]:
    titles = {u.form: TITLES[u.form.words[0]].name for u in usages if _is_a_title_alone(u.form)}
    if others := (firms_among(usages) | titles.keys()) - {usage.form for usage in speakers}:
        usages = [usage for usage in usages if usage.form not in others]
    people = People([usage for usage in usages if usage.is_person])
    if not titles:
        return people.candidates
    holders = {form: people.holders_of(title) for form, title in titles.items()}
    return {form: own for form, own in holders.items() if own} | people.candidates


def _is_a_title_alone(form: NameForm) -> bool:
    return form.words[0] in TITLES and len(form.words) == 1 and not form.titles


def _used(
    usages: dict[NameForm, Usage], words: Sequence[str], occurrences: NDArray[Any]
) -> list[Usage]:
    """That of each occurrence."""
    used: list[Usage] = []
    by_spelling: dict[tuple[str, ...], Usage] = {}
    for start, end, is_person, is_paired, _ in occurrences.tolist():
        if (usage := by_spelling.get(written := tuple(words[start:end]))) is None:
            usage = by_spelling[written] = _usage(usages, written)
        usage.places.append(start)
        usage.as_person += is_person
        if is_paired:
            _keep_apart(usage, used[-1])
        used.append(usage)
    return used


def _usage(usages: dict[NameForm, Usage], written: tuple[str, ...]) -> Usage:
    form = form_of(written)
    return usages.get(form) or usages.setdefault(form, Usage(form, written))


def _keep_apart(first: Usage, second: Usage) -> None:
    first.apart_from.add(second.form)
    second.apart_from.add(first.form)


def _speakers(usages: dict[NameForm, Usage], turns: Sequence[str]) -> dict[str, Usage]:
    """Two who answer each other are two, however alike their names."""
    labels = (label for label in dict.fromkeys(turns) if label.replace("_", " ").strip())
    speakers = {label: _usage(usages, (label.replace("_", " "),)) for label in labels}
    for usage in speakers.values():
        usage.places.insert(0, 0)
        usage.as_person = len(usage.places)
    for label in filter(speakers.__contains__, turns):
        speakers[label].turns += 1
    for first, second in {*pairwise(turns)}:
        if first in speakers and second in speakers:
            _keep_apart(speakers[first], speakers[second])
    return speakers


def _in_turn(
    used: list[Usage],
    places: list[int],
    people: dict[NameForm, list[Person]],
    things: dict[NameForm, Any],
) -> list[Hashable]:
    """An ambiguous name goes to whom it usually means, unless a namesake has taken it over."""
    if max(map(len, people.values()), default=0) < 2:
        return [things.get(usage.form) or people[usage.form][0] for usage in used]
    found: list[Hashable] = []
    seen_at: dict[Person, int] = {}
    on_stage_until: dict[Person, int] = {}
    for usage, place in zip(used, places, strict=True):
        if (candidates := people.get(usage.form)) is None:
            found.append(things[usage.form])
            continue
        usual = chosen = candidates[0]
        if len(candidates) == 1:
            on_stage_until[usual] = place + min(_TENURE * usual.count, _LONGEST_TENURE)
        for namesake in candidates[1:]:
            is_later = seen_at.get(namesake, -1) > seen_at.get(chosen, -1)
            if is_later and place < on_stage_until.get(namesake, 0):
                is_a_habit = len(usage.places) > max(2 * namesake.count, _HABIT)
                absence = _LONGEST_TENURE if is_a_habit else _ABSENCE
                is_absent = place - seen_at.get(usual, -absence) >= absence
                is_a_surname = usage.form.words[-1] in usual.surnames & namesake.surnames
                if is_absent or (is_a_surname and namesake.count * MINOR >= usual.count):
                    chosen = namesake
        seen_at[chosen] = place
        found.append(chosen)
    return found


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
