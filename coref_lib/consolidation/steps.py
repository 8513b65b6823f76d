"""Entity consolidation: names first, then the model's links that agree with them, then speech."""

from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coref_lib.approaches.approach import Arcs, LinkedMentions
from coref_lib.consolidation.cast import with_tags_moved, with_we_by_scene, with_whole_speakers
from coref_lib.consolidation.i_and_you import (
    exchange_in,
    give_voices,
    is_plainly_said_to,
    is_vague,
    note_hearers,
    voiced_in,
)
from coref_lib.consolidation.joining import UNLABELLED, Known, Voiced, easy_first, join, relinked
from coref_lib.consolidation.named_mentions import Named, with_names
from coref_lib.documents.antecedent_scores import Rulings
from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Document, KnownName, Record
from coref_lib.documents.rules import Rule, Ruled
from coref_lib.mentions.attributes import FINE_TYPES
from coref_lib.mentions.columns import NONE, Text, text_of
from coref_lib.mentions.extraction import with_dependencies
from coref_lib.names.forms import fits_pronoun
from coref_lib.names.gazetteer import Gazetteer
from coref_lib.names.occurrences import find_names
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.speech.attribution import Attributor, bundled_attributor
from coref_lib.speech.quotations import find_quotations, quotations_at, speeches_among
from coref_lib.speech.scene import FIRST_PERSON, SECOND_PERSON, Scene, mentions_of, scene_of

_A_STORY = 10  # speeches


class Consolidation(NamedTuple):
    """The entities so far, and what speech attribution needs to go on from them."""

    text: Text
    named: Named
    voiced: Voiced
    quotations: NDArray[Any]
    paragraphs: Integers  # of each word
    entities: Integers  # for each mention
    ruled: Ruled


class Linked(NamedTuple):
    """A document between the model and its chains. People are given by one of their mentions."""

    record: Record
    mentions: LinkedMentions  # with only those arcs that make the model's entities
    text: Text | None = None  # if the model's features were made from one
    consolidation: Consolidation | None = None
    speeches: list[tuple[int, int, int, float]] | None = None  # start, end, speaker and chance


def consolidate_entities(
    batch: Batch[Linked], is_asked_for: bool, gazetteer: Gazetteer | None
) -> Batch[Linked]:
    """Unless it is asked for, only in what we parsed: a corpus is judged by its own mentions."""
    return batch.map(
        lambda it: consolidated(it, gazetteer) if is_asked_for or it.record.document.parser else it
    )


def consolidated(item: Linked, gazetteer: Gazetteer | None = None) -> Linked:
    document, linked = item.record.document, item.mentions
    text = item.text or text_of(with_dependencies(document))
    names, (quotations, paragraphs) = find_names(document, text), find_quotations(document)
    names, candidates = gazetteer.among(document, names) if gazetteer else (names, [])
    has_work = len(linked.heads) and (len(names) > 1 or len(quotations) or document.speakers)
    if not (has_work or any(candidates)):
        return item._replace(speeches=[])
    linked = linked._replace(heads=linked.heads.astype(int))
    named = with_names(document, text, linked, names, quotations, candidates, gazetteer)
    if not len(named.linked.heads):
        return item._replace(speeches=[])
    has_speakers = bool(named.about.of_speaker)
    voiced = Voiced(*voiced_in(text.words, quotations, named.linked.heads, has_speakers))
    are_known = named.about.are_people | named.about.are_declared
    ruled = Ruled.by_the_model(len(named.clusters))
    ruled.note(named.are_tied & are_known[named.clusters], Rule.NAME)
    ruled.note(voiced.are_narrators, Rule.NARRATOR)
    if has_speakers:
        entities = _joined_in_turns(document, named, voiced, ruled)
    else:
        entities = _joined(named, voiced)
    found = Consolidation(text, named, voiced, quotations, paragraphs, entities, ruled)
    return Linked(item.record, named.linked, text, found, [])


def attribute_speech(batch: Batch[Linked]) -> Batch[Linked]:
    """Who says each quotation, and so who its I and you are."""
    return batch.map(partial(attributed, attributor=bundled_attributor()))


def scene_in(found: Consolidation) -> Scene:
    text, named, _, quotations, paragraphs, entities, _ = found
    by_name = named.about.are_people[named.clusters], named.about.genders[named.clusters]
    mentions = mentions_of(text, named.linked.heads, entities, *by_name, _repeats(named))
    return scene_of(text, quotations, paragraphs, mentions)


def _repeats(named: Named) -> Mask:
    """The mentions of a name that has a better one."""
    heads, occurrences = named.linked.heads, named.occurrences
    names = np.searchsorted(occurrences["start"], heads, "right") - 1
    names[heads >= np.append(occurrences["end"], 0)[names]] = NONE
    are_named = (named.clusters != NONE) & ~named.are_parts
    return named.are_parts | (~are_named & np.isin(names, names[are_named & (names != NONE)]))


def with_speeches(found: Consolidation, are_speech: Mask) -> Consolidation:
    """With whole speeches in place of its quotations, and in a story with whole speakers."""
    found = found._replace(quotations=speeches_among(found.quotations, are_speech))
    if len(found.quotations) < _A_STORY:
        return found
    return found._replace(entities=with_whole_speakers(scene_in(found), found.named.clusters))


def attributed(item: Linked, attributor: Attributor) -> Linked:
    if not (found := item.consolidation) or not len(found.quotations):
        return item
    if not len(spoken := found.quotations[are_speech := attributor.are_speech(scene_in(found))]):
        return item
    found, ruled = with_speeches(found, are_speech), deepcopy(found.ruled)
    said = attributor.attribute(scene := scene_in(found))
    scene = scene._replace(entities=with_tags_moved(scene, said, ruled))
    entities = give_voices(scene, found.voiced, said, ruled)
    if len(found.quotations) >= _A_STORY:
        entities = with_we_by_scene(scene.heads, found.voiced.families, entities)
    own = quotations_at(found.quotations, spoken["start"].astype(int))
    columns = spoken["start"], spoken["end"], said.speakers[own], said.chances[own]
    speeches = list(zip(*(column.tolist() for column in columns), strict=True))
    found = found._replace(entities=entities, ruled=ruled)
    return item._replace(consolidation=found, speeches=speeches)


def revised_arcs(found: Consolidation) -> tuple[Arcs, Rulings]:
    linked, ruled = found.named.linked, found.ruled
    assert linked.top is not None
    are_fixed = (ruled.rules >= Rule.NAME) & (ruled.rules <= Rule.OWN_I)
    left_out = found.named.are_parts
    return relinked(found.entities, linked.arcs, linked.top, ruled, are_fixed, left_out)


def _pronoun_bits(known: KnownName | None) -> tuple[int, int]:
    """Of the families that it refuses, and of those that it states."""
    if known is None:
        return 0, 0
    refused = (p for p in ("he", "she", "it", "they") if not fits_pronoun(known, p))
    ruled_out, given = (
        sum(1 << FINE_TYPES.index(p) for p in it) for it in (refused, known.pronouns)
    )
    return ruled_out, given


def _joined(named: Named, voiced: Voiced) -> Integers:
    clusters, (anaphors, antecedents, _) = named.clusters, named.linked.arcs
    # Past 63 speakers some share a bit, which only keeps a few yous from them.
    bits = named.about.are_speakers << np.cumsum(named.about.are_speakers) % 63
    are_yous = (voiced.families == SECOND_PERSON) & (voiced.said_by >= 0)
    refused, stated = np.array(list(map(_pronoun_bits, named.about.known))).T
    known = Known(
        clusters.copy(),
        named.about.genders[clusters],
        named.about.are_people[clusters],
        bits[clusters],
        bits[np.where(are_yous, voiced.said_by, NONE)],
        np.zeros(len(clusters), np.int64),
        refused[clusters],
        stated[clusters],
        named.about.are_known[clusters],
        np.arange(len(clusters)),
    )
    top = named.linked.top
    assert top is not None
    order = easy_first(voiced.families[anaphors], top.scores[anaphors, 0])
    tied = np.where(named.are_tied, clusters, NONE)
    return join(known, voiced, tied, anaphors[order], antecedents[order], *top)


def _joined_in_turns(document: Document, named: Named, voiced: Voiced, ruled: Ruled) -> Integers:
    """An I is as good as its speaker's name. So is the you of a short turn between two."""
    heads, are_own_words = named.linked.heads, voiced.voices == NONE
    exchange = exchange_in(document, named.about.of_speaker, heads)
    are_said = are_own_words & (exchange.said_by != NONE)
    selves = np.flatnonzero(are_said & (voiced.families == FIRST_PERSON))
    yous = np.flatnonzero(are_said & (voiced.families == SECOND_PERSON))
    heard = yous[exchange.is_short[yous] & (exchange.heard_by[yous] != NONE)]
    heard = heard[[not is_vague(document, you) for you in heads[heard].tolist()]]
    named.clusters[selves] = exchange.said_by[selves]
    named.clusters[heard] = exchange.heard_by[heard]
    named.are_tied[selves] = named.are_tied[heard] = True
    voiced.said_by[are_own_words] = np.where(are_said, exchange.said_by, UNLABELLED)[are_own_words]
    entities = _joined(named, voiced)
    own_clusters = np.full(len(entities), NONE)
    np.maximum.at(own_clusters, entities, named.clusters)
    note_hearers(ruled, exchange, yous, own_clusters[entities[yous]])
    ruled.note(selves, Rule.OWN_I)
    ruled.note(heard[[is_plainly_said_to(document, you) for you in heads[heard]]], Rule.PLAIN_YOU)
    return entities


def known_mentions(named: Named) -> dict[int, KnownName]:
    """Those by a name in the user's table, and the I of a speaker who is in it."""
    are_known = named.about.are_known[named.clusters] & named.are_tied & ~named.are_parts
    rows = ((m, named.about.known[named.clusters[m]]) for m in np.flatnonzero(are_known).tolist())
    return {mention: row for mention, row in rows if row}


def speaker_labels(named: Named) -> dict[int, str]:
    """For a mention of each speaker in a transcript."""
    if not named.about.of_speaker:
        return {}
    mentions = np.flatnonzero(named.are_tied & ~named.are_parts)
    of_cluster = dict(zip(named.clusters[mentions].tolist(), mentions.tolist(), strict=True))
    labels = sorted(named.about.of_speaker.items(), key=lambda each: len(each[0]))  # the fullest
    return {of_cluster[cluster]: label for label, cluster in labels if cluster in of_cluster}
