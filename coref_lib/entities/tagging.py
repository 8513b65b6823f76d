"""A text with its mentions marked: for a terminal, or in colour for a notebook."""

from collections.abc import Callable, Iterator, Sequence
from html import escape

from coref_lib.entities.entity import Entity, Mention

_GOLDEN_ANGLE = 137.5  # hues this far apart stay distinct for longest


def _marked(
    text: str,
    entities: Sequence[Entity],
    marks_of: Callable[[int, Mention], tuple[str, str]],
    quote: Callable[[str], str],
) -> Iterator[str]:
    marks, done = [], 0
    for number, entity in enumerate(entities):
        for mention in entity.mentions:
            opening, closing = marks_of(number, mention)
            start, end = mention.start, mention.end
            marks += [(start, 1, -end, opening), (end, 0, -start, closing)]
    for at, _, _, mark in sorted(marks):
        yield quote(text[done:at]) + mark
        done = at
    yield quote(text[done:])


def with_tags(text: str, entities: Sequence[Entity]) -> str:
    """Each mention as [text]#N, where N numbers its entity from 1."""
    return "".join(_marked(text, entities, lambda number, _: ("[", f"]#{number + 1}"), str))


def in_colour(text: str, entities: Sequence[Entity]) -> str:
    """HTML with a colour and a number for each entity. A tooltip has its name and confidence."""

    def marks_of(number: int, mention: Mention) -> tuple[str, str]:
        about = f"{entities[number].name} ({entities[number].type})"
        if mention.confidence is not None:
            about += f", {mention.confidence:.0%} sure"
        style = f"background:hsl({number * _GOLDEN_ANGLE % 360:.0f} 80% 55% / .3);color:inherit"
        return f'<mark style="{style}" title="{escape(about)}">', f"<sub>{number + 1}</sub></mark>"

    # The classes keep a notebook from reading dollar signs as mathematics.
    opening = '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">'
    return "".join([opening, *_marked(text, entities, marks_of, escape), "</div>"])
