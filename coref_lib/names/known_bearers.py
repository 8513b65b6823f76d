"""Which of the user's known names each occurrence means, where the text leaves no doubt."""

from collections.abc import Hashable, Mapping, Sequence

from coref_lib.documents.document import KnownName
from coref_lib.names.forms import NameForm, Usage, fits_pronoun
from coref_lib.names.people import Person
from coref_lib.names.surroundings import Candidates

_NEAR = 100  # words


def settled(
    candidates: Sequence[Candidates],
    used: Sequence[Usage],
    clusters: Sequence[Hashable],
    places: Sequence[int],
) -> list[Candidates]:
    """Those that are left for each occurrence. `clusters` were made without the table."""
    named = [*zip(candidates, used, clusters, strict=True)]
    fuller = {cluster for own, usage, cluster in named if not own and usage.form.words[1:]}
    fuller -= {cluster for own, usage, cluster in named if own and usage.form.words[1:]}
    meant = {usage.form: own for own, usage, _ in named}
    left = [
        () if cluster in fuller and _gives_way(own, usage, cluster, meant) else own
        for own, usage, cluster in named
    ]
    present = {own[0] for own in left if len(own) == 1}
    seen_at: dict[KnownName, int] = {}
    for number, (own, usage, place) in enumerate(zip(left, used, places, strict=True)):
        if len(own) > 1:
            own = _by_pronouns(own, usage)
            own = tuple(known for known in own if known in present) or own
            own = tuple(it for it in own if place - seen_at.get(it, -_NEAR) < _NEAR) or own
            left[number] = own
        if len(own) == 1:
            seen_at[own[0]] = place
    return left


def _gives_way(
    own: Candidates, usage: Usage, cluster: Hashable, meant: Mapping[NameForm, Candidates]
) -> bool:
    """To the text's own longer name, as Bob does to Bob Dylan. A bare WHO may be spelt out."""
    if usage.introduced_as and {*own} & {*meant.get(usage.introduced_as, ())}:  # by the model
        return False
    is_another = isinstance(cluster, Person) or any(" " in known.name for known in own)
    return is_another and not usage.form.words[1:]


def _by_pronouns(own: Candidates, usage: Usage) -> Candidates:
    linked = [p for p, count in zip(("he", "she", "it"), usage.pronouns, strict=True) if count]
    return tuple(known for known in own if all(fits_pronoun(known, p) for p in linked)) or own
