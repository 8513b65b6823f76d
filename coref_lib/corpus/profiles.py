"""What the documents say of one corpus entity. Profiles add up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from coref_lib.entities.results import CorpusEntity
from coref_lib.entities.summaries import Summary

_MOST_ALIASES, _MOST_DESCRIPTIONS = 10, 5
_MANY = 5  # documents


class Profile(NamedTuple):
    documents: int
    mentions: int
    names: Mapping[str, int]  # these count summaries
    aliases: Mapping[str, int]
    types: Mapping[str, int]
    descriptions: Mapping[str, int]


def profiles_in(
    documents: Iterable[Iterable[Summary]], ids: Mapping[str, str]
) -> dict[str, Profile]:
    found, counts = defaultdict[str, list[Summary]](list), Counter[str]()
    for summaries in documents:
        own = set()
        for summary in summaries:
            own.add(id := ids.get(summary.id, summary.id))
            found[id].append(summary)
        counts.update(own)
    return {id: _profile(counts[id], own) for id, own in found.items()}


def _profile(documents: int, own: list[Summary]) -> Profile:
    _, names, types, _, mentions, aliases, descriptions, _ = zip(*own, strict=True)
    counted = names, chain(*aliases), types, chain(*descriptions)
    return Profile(documents, sum(mentions), *map(Counter, counted))


def added(profiles: Iterable[Profile]) -> Profile:
    documents, mentions, *counted = zip(*profiles, strict=True)
    return Profile(sum(documents), sum(mentions), *map(_summed, counted))


def _summed(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: dict[str, int] = {}
    for part in parts:
        for word, count in part.items():
            total[word] = total.get(word, 0) + count
    return total


def _commonest(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))


def corpus_entity(id: str, profile: Profile) -> CorpusEntity:
    """Its name is the commonest, unless that is a surname or an acronym and there is a full one."""
    names, type = _commonest(profile.names), _commonest(profile.types)[0]
    is_short = type == "person" or names[0].isupper()
    name = max(names, key=lambda name: " " in name) if is_short else names[0]
    aliases = [a for a in _commonest(_summed([profile.names, profile.aliases])) if a != name]
    least = 1 + (profile.documents >= _MANY)  # among many, a single use is likely a slip
    nouns = (
        noun for noun in _commonest(profile.descriptions) if profile.descriptions[noun] >= least
    )
    descriptions = [f"the {noun}" for noun in nouns]
    shown = aliases[:_MOST_ALIASES], descriptions[:_MOST_DESCRIPTIONS]
    return CorpusEntity(id, name, type, *shown, *profile[:2])
