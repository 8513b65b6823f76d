"""Emoji, footnote marks and addresses, which a network would take for parts of names."""

import re
from itertools import compress
from typing import NamedTuple

import numpy as np

from coref_lib.documents.document import Document
from coref_lib.documents.offsets import paragraph_of_each_word
from coref_lib.encoder.ranking import IMPOSSIBLE, Ranking, without_arcs
from coref_lib.runtime.arrays import Integers, Mask
from coref_lib.syntax.builtin.words import STATED_PRONOUNS


class Shown(NamedTuple):
    """A document as the network is shown it. The arrays have an entry for each of those words."""

    document: Document
    places: Integers  # among all the words
    are_asides: Mask
    are_addresses: Mask

    def restored(self, ranking: Ranking) -> Ranking:
        """Counted in all the words. An aside is no mention's edge, and an address none's head."""
        starts, lasts = ranking.bounds[:, 0], ranking.bounds[:, 1] - 1
        lasts = lasts - (self.are_asides[lasts] & (starts < lasts))
        heads = np.minimum(ranking.heads, lasts)
        bounds = np.column_stack([self.places[starts], self.places[lasts] + 1])
        # Spans that have become one are left to the likeliest.
        order = np.argsort(-ranking.logits[:, 0], kind="stable")
        are_barred = np.ones(len(order), np.bool_)
        are_barred[order[np.unique(bounds[order], return_index=True, axis=0)[1]]] = False
        are_barred |= self.are_asides[starts] | self.are_asides[lasts] | self.are_addresses[heads]
        return without_arcs(ranking, are_barred)._replace(
            bounds=bounds,
            heads=self.places[heads],
            logits=np.where(are_barred[:, None], IMPOSSIBLE, ranking.logits),
        )


def without_asides(document: Document) -> Shown:
    """Stated pronouns, as in (they/them), stay in view. So do all words of a parsed corpus."""
    count = len(document.words)
    are_asides = are_addresses = np.zeros(count, np.bool_)
    if document.parser and document.tags and document.relations:
        tags = np.array(document.tags, object)
        are_addresses, are_names = tags == "ADD", np.pad(tags == "NNP", 1)
        are_asides = (tags == "NFP") & (np.array(document.relations, object) == "dep:aside")
        are_asides |= are_addresses & (are_names[:-2] | are_names[2:])
    are_seen = ~are_asides
    for place in np.flatnonzero(are_asides):
        are_seen[place] = bool(re.fullmatch(STATED_PRONOUNS, document.words[place]))
    if len(places := np.flatnonzero(are_seen)) < count:
        sentences = np.array(document.sentence_of)[places]
        document = Document(
            document.name,
            list(compress(document.words, are_seen)),
            np.flatnonzero(np.diff(sentences, prepend=-1)).tolist(),
            speakers=document.speakers and list(compress(document.speakers, are_seen)),
            raw_text=document.raw_text,
            paragraphs=paragraph_of_each_word(document)[places] if document.raw_text else None,
        )
    return Shown(document, places, are_asides[places], are_addresses[places])
