"""What the reading page knows of one document. Spans count in words, and exclude their ends."""

from collections import Counter

import numpy as np

from coref_lib.analysis.shown_text import as_shown
from coref_lib.entities.clean_names import is_a_title, looks_like_a_name
from coref_lib.entities.entities import Entities
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.output.rows import corpus_field, short_id
from coref_lib.report.reading_blocks import block_starts, blocks_of
from coref_schemas.stored import Json

DOUBTFUL = 0.5  # below this, a link or a speaker is more likely wrong than right
_MANY = 20  # among more names than this, one that is used once is more often a slip than an alias
_MARKS = str.maketrans("", "", '"“”_*')


def catalogue_entry(resolution: Resolution) -> Json:
    """Linking replaces each id that follows the key `corpus_entity`, here as in the cast."""
    ids = resolution.corpus_ids if resolution.has_ids else []
    chains = resolution.entities.coreference.chains
    linked = [
        {"corpus_entity": id, "entity": entity, "mentions": len(chains[entity])}
        for entity, id in enumerate(ids)
        if id
    ]
    return {"name": short_id(resolution.record.document), "linked": linked}


def document_data(resolution: Resolution) -> Json:
    entities = resolution.entities
    document, offsets = entities.document, entities.offsets
    starts = block_starts(offsets)
    gaps = offsets.plain_starts[1:] > offsets.plain_ends[:-1]
    speeches = zip(entities.coreference.speeches or (), entities.quotations or (), strict=True)
    return {
        "words": _words(entities),
        "gaps": (gaps.astype(np.uint8) + ord("0")).tobytes().decode(),
        "sentences": starts,
        "blocks": blocks_of(entities, starts),
        "speakers": [document.speakers[start] for start in starts] if document.speakers else [],
        "doubtful": DOUBTFUL,
        "chains": [
            [(*entities.members.spans[member][:2], entities.confidences[member]) for member in own]
            for own in entities.members.of_entity
        ],
        "quotations": [
            (*speech[:2], said.confidence, said.speaker, said.speaker_name)
            for speech, said in speeches
        ],
        "cast": [
            _described(entities, entity) | corpus_field(resolution, entity)
            for entity in range(len(entities.names))
        ],
    }


def _words(entities: Entities) -> list[str]:
    offsets, words = entities.offsets, entities.document.words
    if offsets.prose:
        return [offsets.reading(n, n + 1) if w[:4] == "Code" else w for n, w in enumerate(words)]
    return words if offsets.is_exact else list(map(as_shown, words))


def _described(entities: Entities, entity: int) -> Json:
    representative, name = entities.namings[entity]
    return {
        "name": entities.names[entity],
        "type": entities.types[entity],
        "isNamed": name.kind == "name" or entity in entities.speakers,
        "representative": representative - entities.members.of_entity[entity].start,
        "aliases": other_names(entities, entity),
    }


def other_names(entities: Entities, entity: int) -> list[str]:
    """Proper names that are likely its own, the commonest first. "Her sister" is no alias."""
    members, uses = entities.members, Counter[str]()
    for member in members.of_entity[entity]:
        if members.kinds[member] == "name" and (entities.confidences[member] or 1) >= DOUBTFUL:
            name = members.name_of(member)
            if name.kind == "name" and not name.is_group:
                uses[entities.offsets.reading(name.start, name.end).translate(_MARKS)] += 1
    own = _spelling(entities.names[entity])
    found = {own: ""}
    for alias, count in uses.most_common():
        spelling = _spelling(alias)
        is_fuller = {*own} < {*spelling} and alias.istitle() and len(spelling[-1]) > 1
        is_usual = count > 1 or uses.total() <= _MANY or is_fuller
        if is_usual and looks_like_a_name(alias) and not all(map(is_a_title, spelling)):
            found.setdefault(spelling, alias.removesuffix("'s").removesuffix("’s"))
    return list(found.values())[1:]


def _spelling(name: str) -> tuple[str, ...]:
    plain = name.translate(_MARKS).casefold().replace(".", "").replace("’", "'")
    return tuple(plain.removeprefix("the ").removesuffix("'s").split())
