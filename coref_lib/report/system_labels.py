"""Short labels for systems, which stay distinct however long and alike their names are."""

import re
from collections.abc import Sequence
from itertools import takewhile

_LONGEST = 20


def _shared_start(names: Sequence[Sequence[str]]) -> int:
    columns = zip(*names, strict=False) if names[1:] else ()
    return len(list(takewhile(lambda words: len({*words}) == 1, columns)))


def labels_of(names: Sequence[str]) -> dict[str, str]:
    """A long name loses the words that all the long ones share, and then its middle."""
    long = [re.findall(r"[^\W_]+|.", name, re.DOTALL) for name in names if len(name) > _LONGEST]
    before = _shared_start(long)
    after = _shared_start([words[before:][::-1] for words in long])
    labels = {name: name for name in names}
    for words in long:
        own = "".join(words[before : len(words) - after])
        label = "…" * bool(before) + own + "…" * bool(after) if own else "".join(words)
        half = _LONGEST // 2
        labels["".join(words)] = (
            f"{label[:half]}…{label[-half:]}" if label[_LONGEST + 1 :] else label
        )
    if len({*labels.values()}) < len(names):
        return {name: f"{number}: {labels[name]}" for number, name in enumerate(names, 1)}
    return labels
