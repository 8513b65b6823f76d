"""Name clusters: who or what each occurrence of a name stands for."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.documents.document import KnownName
from coref_lib.mentions.columns import NONE
from coref_lib.mentions.lexicon import LEGAL_FORMS
from coref_lib.mentions.titles import TITLES
from coref_lib.names.forms import SMALL_WORDS, NameForm, Usage, form_of, gender_of_known
from coref_lib.names.gazetteer import Gazetteer
from coref_lib.names.known_bearers import settled
from coref_lib.names.people import MINOR, People, Person
from coref_lib.names.surroundings import Candidates, Key
from coref_lib.runtime.arrays import Integers, Mask

# In words: how long someone must go unnamed for a namesake to take over their short name, and how
# long the namesake may keep it, for each time that the text gives their own in full.
_ABSENCE, _TENURE, _LONGEST_TENURE = 500, 200, 3000
_A_DESCRIPTION = 40  # words
_HABIT = 20  # uses of a short name, after which its usual owner keeps it for longer


class NameClusters(NamedTuple):
    of_occurrence: Integers
    of_speaker: dict[str, int]
    genders: Integers  # these five have an entry for each cluster, and a last one for NONE
    are_people: Mask
    are_speakers: Mask
    are_declared: Mask  # as speakers, by a defined term, or in the user's table
    known: list[KnownName | None]

    @property
    def are_known(self) -> Mask:
        return np.array(list(map(bool, self.known)))


class Occurrences(NamedTuple):
    """With an entry for each."""

    found: NDArray[Any]
    are_quoted: Mask
    pronouns: Integers  # how many he, she and it a model links to it
    leads_to: Integers  # the one that the model links it to
    candidates: Sequence[Candidates]  # in the user's table


class _Cluster(NamedTuple):
    bearer: Hashable
    known: KnownName | None = None


def cluster_names(
    words: Sequence[str],
    occurrences: Occurrences,
    turns: Sequence[str],
    gazetteer: Gazetteer | None = None,
) -> NameClusters:
    """`turns` are a transcript's speakers."""
    labels = [label for label in dict.fromkeys(turns) if label.replace("_", " ").strip()]
    written = [(*words[row[0] : row[1]],) for row in occurrences.found.tolist()]
    written += [(label.replace("_", " "),) for label in labels]
    cluster = partial(_bearers, occurrences, labels, turns)
    used, bearers = cluster(written, {})
    found = list(map(_Cluster, bearers))
    if gazetteer and any(own := [*occurrences.candidates, *map(gazetteer.of_speaker, labels)]):
        places = [*occurrences.found["start"].tolist(), *[0] * len(labels)]
        own = settled(own, used, bearers, places)
        # Again, as if the text gave each in full: then "Mr Marsh" can join a Bob.
        known = {number: each[0] for number, each in enumerate(own) if len(each) == 1}
        in_full = [(known[n].name,) if n in known else it for n, it in enumerate(written)]
        bearers = cluster(in_full, known)[1]
        # A thing that spells a known name and was not taken for it is another: the Who, say.
        keys = {_key(used[number].form) for number in known}
        for number, usage in enumerate(used):
            if _key(usage.form) in keys and not (
                own[number] or isinstance(bearers[number], Person)
            ):
                bearers[number] = usage.form
        found = _by_known_names(bearers, own, known)
    numbers: dict[_Cluster, int] = {}
    of_each = np.array([numbers.setdefault(each, len(numbers)) for each in found], int)
    of_occurrence, of_label = of_each[: len(occurrences.found)], of_each[len(occurrences.found) :]
    people = [*(it.bearer if isinstance(it.bearer, Person) else None for it in numbers), None]
    rows = [*(it.known for it in numbers), None]
    genders = [
        gender_of_known(row) if row and row.pronouns else person.gender if person else 0
        for person, row in zip(people, rows, strict=True)
    ]
    are_speakers = np.zeros(len(rows), np.bool_)
    are_speakers[of_label] = True
    are_declared = are_speakers | np.array(list(map(bool, rows)))
    are_declared[of_occurrence[occurrences.found["defines"] != 0]] = True
    columns = np.array(genders), np.array(list(map(bool, people))), are_speakers, are_declared
    of_speaker = dict(zip(labels, of_label.tolist(), strict=True))
    return NameClusters(of_occurrence, of_speaker, *columns, rows)


def _bearers(
    occurrences: Occurrences,
    labels: Sequence[str],
    turns: Sequence[str],
    written: Sequence[Key],
    known: Mapping[int, KnownName],
) -> tuple[list[Usage], list[Hashable]]:
    """Of each occurrence, and then of each speaker's label."""
    usages: dict[NameForm, Usage] = {}
    found, are_quoted, pronouns, leads_to, _ = occurrences
    used = _used(usages, written, found)
    for usage, is_quoted, other in zip(used, are_quoted.tolist(), leads_to.tolist(), strict=True):
        usage.narrated += not is_quoted
        if other != NONE and usage.introduced_as is None and used[other] is not usage:
            usage.introduced_as = used[other].form
    for name, family in zip(*(each.tolist() for each in pronouns.nonzero()), strict=True):
        used[name].pronouns[family] += pronouns.item(name, family)
    speakers = [_usage(usages, label) for label in written[len(used) :]]
    _note_turns(dict(zip(labels, speakers, strict=True)), turns)
    every = [*used, *speakers]
    for number, row in known.items():
        every[number].known = row
    people = _people_among(usages.values(), speakers)
    things = things_named([usage for usage in usages.values() if usage.form not in people])
    bearers = _in_turn(used, found["start"].tolist(), people, things)
    if terms := found["defines"].nonzero()[0].tolist():
        meant = {used[t].form: bearers[_defined_by(t, used, found)] for t in reversed(terms)}
        bearers = [meant.get(usage.form, it) for usage, it in zip(used, bearers, strict=True)]
    return every, [*bearers, *(things.get(it.form) or people[it.form][0] for it in speakers)]


def _by_known_names(
    bearers: Sequence[Hashable], candidates: Sequence[Candidates], known: Mapping[int, KnownName]
) -> list[_Cluster]:
    """Other names go with their cluster, if that has one known name. A shared alias stays apart."""
    clusters: dict[KnownName, _Cluster] = {}
    in_bearer = defaultdict[Hashable, set[_Cluster]](set)
    for number, row in known.items():
        in_bearer[bearers[number]].add(clusters.setdefault(row, _Cluster(bearers[number], row)))

    def cluster_of(bearer: Hashable, own: Candidates) -> _Cluster:
        if len(own) == 1:
            return clusters[own[0]]
        others = in_bearer[bearer]
        return next(iter(others)) if len(others) == 1 and not own else _Cluster(bearer)

    return list(map(cluster_of, bearers, candidates))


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
    usages: dict[NameForm, Usage], wordings: Sequence[Key], occurrences: NDArray[Any]
) -> list[Usage]:
    """That of each occurrence."""
    used: list[Usage] = []
    by_spelling: dict[tuple[str, ...], Usage] = {}
    rows = zip(occurrences.tolist(), wordings, strict=False)
    for (start, _, is_person, is_paired, _), written in rows:
        if (usage := by_spelling.get(written)) is None:
            usage = by_spelling[written] = _usage(usages, written)
        usage.places.append(start)
        usage.as_person += is_person
        if is_paired and used:
            _keep_apart(usage, used[-1])
        used.append(usage)
    return used


def _usage(usages: dict[NameForm, Usage], written: tuple[str, ...]) -> Usage:
    form = form_of(written)
    return usages.get(form) or usages.setdefault(form, Usage(form, written))


def _keep_apart(first: Usage, second: Usage) -> None:
    first.apart_from.add(second.form)
    second.apart_from.add(first.form)


def _note_turns(speakers: Mapping[str, Usage], turns: Sequence[str]) -> None:
    """Two who answer each other are two, however alike their names."""
    for usage in speakers.values():
        usage.places.insert(0, 0)
        usage.as_person = len(usage.places)
    for label in filter(speakers.__contains__, turns):
        speakers[label].turns += 1
    for first, second in {*pairwise(turns)}:
        if first in speakers and second in speakers:
            _keep_apart(speakers[first], speakers[second])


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
    is_a_firm = len(words) > 1 and words[-1] in LEGAL_FORMS and words[-2] not in SMALL_WORDS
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
            initials = "".join(word[:1] for word in key if word not in SMALL_WORDS)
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
