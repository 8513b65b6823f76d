"""What the documents say of one corpus entity. Profiles add up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from coref_lib.entities.results import CorpusEntity
from coref_lib.entities.summaries import Summary

# Counts, each under a mark of its sort and its words. All but the first two count summaries.
Profile = dict[str, int]
_DOCUMENTS, _MENTIONS, _NAME, _ALIAS, _TYPE, _DESCRIPTION, _KNOWN_NAME, _KNOWN_TYPE = "dmnatDNT"
_MOST_ALIASES, _MOST_DESCRIPTIONS = 10, 5
_MANY = 5  # documents


def profiles_in(
    documents: Iterable[Iterable[Summary]], ids: Mapping[str, str]
) -> dict[str, Profile]:
    found = defaultdict[str, Profile](lambda: {_DOCUMENTS: 0, _MENTIONS: 0})
    for summaries in documents:
        seen = set[str]()
        for it in (summary for summary in summaries if summary.is_counted):
            profile = found[id := ids.get(it.id, it.id)]
            profile[_DOCUMENTS] += id not in seen
            profile[_MENTIONS] += it.mentions
            seen.add(id)
            name, type = (_KNOWN_NAME, _KNOWN_TYPE) if it.known else (_NAME, _TYPE)
            keys = [name + it.name, type + it.type, *map(_ALIAS.__add__, it.aliases)]
            for key in (*keys, *map(_DESCRIPTION.__add__, it.descriptions)):
                profile[key] = profile.get(key, 0) + 1
    return dict(found)


def added(profiles: Iterable[Profile]) -> Profile:
    total: Profile = {}
    for profile in profiles:
        for key, count in profile.items():
            total[key] = total.get(key, 0) + count
    return total


def corpus_entity(id: str, profile: Profile) -> CorpusEntity:
    """Its name is the commonest, unless that is a surname or an acronym and there is a full one."""
    of = defaultdict[str, list[str]](list)  # the commonest first
    for key in sorted(sorted(profile), key=profile.__getitem__, reverse=True):
        of[key[0]].append(key[1:])
    names, type = of[_KNOWN_NAME] or of[_NAME], (of[_KNOWN_TYPE] or of[_TYPE])[0]
    is_short = type == "person" or names[0].isupper()
    name = max(names, key=lambda name: " " in name) if is_short else names[0]

    def rank(alias: str) -> tuple[int, str]:
        return -profile.get(_NAME + alias, 0) - profile.get(_ALIAS + alias, 0), alias

    aliases = sorted({*of[_NAME], *of[_ALIAS]} - {name}, key=rank)[:_MOST_ALIASES]
    least = 1 + (profile[_DOCUMENTS] >= _MANY)  # among many, a single use is likely a slip
    nouns = (noun for noun in of[_DESCRIPTION] if profile[_DESCRIPTION + noun] >= least)
    descriptions = [f"the {noun}" for noun in nouns][:_MOST_DESCRIPTIONS]
    counts = profile[_DOCUMENTS], profile[_MENTIONS]
    return CorpusEntity(id, name, type, aliases, descriptions, *counts)
