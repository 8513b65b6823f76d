"""Noticing spans whose ends count otherwise than their format has it, and so are all one off."""

import re

from coref_lib.runtime.errors import InputError, quoted

_STAND_ALONE = frozenset("i me you he him she it we us they them".split())
_MAY_FOLLOW_THEM = re.compile(r"all|both|each|two|three|guys|people|folks|and|or|who|\w+sel(f|ves)")
_ENDS_NO_MENTION = frozenset(".,;:?!")
_LEAST_SHARE = 0.2
_ONE_LETTER_SHORT = re.compile(r"(?<=[A-Za-z])[a-z](?!\w)")

Clusters = list[list[list[int]]]


def require_included_ends(words: list[str], clusters: Clusters, field: str) -> None:
    """Of offsets in words. Real chains have mentions of one word, whose ends are then equal."""
    spans = [span for cluster in clusters for span in cluster]
    if not all(len(span) == 2 and span[0] < span[1] <= len(words) for span in spans):
        return
    odd = [span for cluster in clusters for span in _one_too_long(words, cluster)]
    if odd and len(odd) >= _LEAST_SHARE * len(spans):
        start, end = odd[0]
        raise InputError(
            f"the spans in '{field}' seem to exclude their ends: {odd[0]} would be "
            f"{quoted(' '.join(words[start : end + 1]))}. An end is the offset of the last word, "
            "so take 1 from each"
        )


def _one_too_long(words: list[str], cluster: list[list[int]]) -> list[list[int]]:
    followers: dict[str, set[str]] = {}  # of each name; they differ if they are no part of it
    for _, end in cluster:
        if end < len(words) and words[end - 1].istitle() and words[end].islower():
            followers.setdefault(words[end - 1], set()).add(words[end])
    return [
        [start, end]
        for start, end in cluster
        if end == len(words)
        or words[end] in _ENDS_NO_MENTION
        or (len(followers.get(words[end - 1], ())) > 1 and words[end - 1] not in ("The", "A"))
        or (_is_a_pronoun(words[start:end]) and not _MAY_FOLLOW_THEM.fullmatch(words[end]))
    ]


def _is_a_pronoun(words: list[str]) -> bool:
    return len(words) == 1 and words[0].lower() in _STAND_ALONE and words[0] not in ("US", "IT")


def require_excluded_ends(text: str, clusters: Clusters, field: str) -> None:
    """Of offsets in characters."""
    spans = [span for cluster in clusters for span in cluster]
    short = [span for span in spans if span and _ONE_LETTER_SHORT.match(text, span[-1])]
    if len(short) > max(len(spans) / 2, 1):
        raise InputError(
            f"the spans in '{field}' seem to include their ends: {short[0]} would be "
            f"{quoted(text[short[0][0] : short[0][-1]])}. An end is the offset after the last "
            "character, so add 1 to each"
        )
