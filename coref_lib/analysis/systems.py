"""The systems that an analysis compares."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from coref_lib.runtime.errors import InputError, as_text


class System(NamedTuple):
    """A name, and the paths of what is known of its work."""

    name: str
    response: str
    antecedents: str | None = None
    model: str | None = None


def name_systems(
    responses: Sequence[str], antecedents: Sequence[str], models: Sequence[str]
) -> list[System]:
    """Antecedent files go with the responses in order, and `-` skips one.

    So do models, except that a short list of them first serves the responses without antecedents.
    """
    if max(len(antecedents), len(models)) > len(responses):
        raise InputError("there are more --antecedents or --model flags than responses")
    links = {n: path for n, path in enumerate(antecedents) if path != "-"}
    order = list(range(len(responses)))
    if len(models) < len(responses) and "-" not in models:
        order.sort(key=lambda n: n in links)
    model_of = {n: path for n, path in zip(order, models, strict=False) if path != "-"}
    names = [os.path.basename(response.rstrip("/")) or response for response in responses]
    if len(set(names)) < len(names):
        names = list(responses)
    if len(set(names)) < len(names):
        names = [f"{name} ({n})" for n, name in enumerate(names, 1)]
    return [
        System(as_text(names[n]), r, links.get(n), model_of.get(n)) for n, r in enumerate(responses)
    ]
