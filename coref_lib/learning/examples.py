"""A prepared document with its gold labels and costs."""

import numpy as np

from coref_lib import plugins
from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Example
from coref_lib.document import Chains, Document
from coref_lib.errors import InputError, quoted
from coref_lib.features.candidates import find_candidates
from coref_lib.features.layout import Features
from coref_lib.mentions.labels import label
from coref_lib.mentions.mention import Mention
from schemas.settings import ModelSettings


def make_example(
    document: Document,
    mentions: list[Mention],
    features: Features,
    chains: Chains,
    settings: ModelSettings,
) -> Example:
    cost, count = settings.cost, len(features.rows)
    costs = np.tile(np.array(approach_for(settings).costs, np.float64), (count, 1))
    if cost.function and count:
        costs = np.array([plugins.load(cost.function)(document, m) for m in mentions], np.float64)
        if costs.shape != (count, 3) or not (np.isfinite(costs) & (costs >= 0)).all():
            raise InputError(f"the cost {quoted(cost.function)} must give three numbers, 0 or more")
    entities, spans = label(features, chains)
    candidates = find_candidates(features, settings.candidate_window)
    return Example(features, candidates, entities, costs, spans)
