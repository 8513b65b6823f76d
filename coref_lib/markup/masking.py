"""What site generators add to Markdown and HTML, masked so that a parser takes it for no markup.

A mask is as long as what it covers, so offsets hold.
"""

import re
from typing import NamedTuple

BLANK, WORD = "\ufdd0", "\ufdd1"  # Unicode keeps these for a program's own use

_KEY = r"""(?:[\w$.-]++(?: [\w-]++)?|"[^"\n]++"|'[^'\n]++')[ \t]*+:"""
_YAML = rf"(?:[ \t]*+(?:#.*+)?\n)*+(?:{_KEY}.*+\n(?:(?:(?:{_KEY}|[ \t#\]}}]|-(?!--)).*+)?\n)*+)?"
_FRONT_MATTER = re.compile(
    rf"\ufeff?\s*+(?:---[ \t]*\n{_YAML}(?:---|\.\.\.)|\+\+\+[ \t]*\n(?:.*+\n)*?\+\+\+)[ \t]*$\n*",
    re.MULTILINE,
)


def _tag(opening: str, closing: str) -> str:
    """One that reached over code, an element's end or a blank line would be two stray marks."""
    return rf"{opening}(?:(?!{opening}|{closing}|</|\n\s*\n)[^`])*+{closing}"


_STATEMENT, _VARIABLE = _tag(r"\{%", r"%\}"), _tag(r"\{\{", r"\}\}")
_OF_TEMPLATES = (
    r"(?P<fence>^\{[%{][-<% ]*(?:end|/)?highlight\b[^\n{}]*\}\}?(?=[ \t]*$))",
    r"\{%-? *comment *-?%\}(?:(?!\{%-? *(?:end)?comment)[^`])*+\{%-? *endcomment *-?%\}",
    rf"{_STATEMENT}|(?=\{{\{{[%<]){_VARIABLE}|(?P<variable>{_VARIABLE})",
    _tag(r"\{# ", r"#\}"),
)
_OF_MARKDOWN = (
    r"""^[ \t]*+(?P<admonition>(?:(?:!!!|\?\?\?\+?)(?: +[\w-]++){1,3}|===)(?: +"|[ \t]*$))"""
    r"""(?:(?<=")(?P<title>.*)"[ \t]*$|(?<![="]))""",
    r"^[ \t]*+:{3,}+(?: ?[\w-]++(?= *$)|[\w-]*+)",
    r"""\{(?:: ?)?[#.][\w-]++(?: ++(?:[#.][\w-]++|[\w-]++=(?:"[^"\n{]*+"|[\w-]++)))*+ *\}""",
    _tag(r"\{/\*", r"\*/\}"),
    r"""^import (?:\{[\w\s,]*+\}|[\w *,{}]+) from ['"][^'"\n]++['"];?(?=[ \t]*$)""",
    r"^export (?:const \w+ =|(?:default )?function \w*\()(?:(?!\n\s*\n|\n~~~)[^`])*+",
    r"(?P<mathematics>(?<![\\$\w])(?P<dollars>\$\$|\$(?=\S))(?:(?!</|\n\s*\n)[^$`])++"
    r"(?P=dollars)(?<!\s\$)(?!\d))",
)
_IN_HTML = re.compile("|".join(_OF_TEMPLATES), re.MULTILINE)
_IN_MARKDOWN = re.compile(
    rf"(?=[{{$]|^)(?:{'|'.join((*_OF_TEMPLATES, *_OF_MARKDOWN))})", re.MULTILINE
)
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}+[.,;:?!]?(?!\S)")


class Masked(NamedTuple):
    text: str
    front_matter: int  # its length
    directives: list[tuple[int, int]]  # meant for the generator, and for no reader
    words: dict[int, int]  # from start to end of what stands in its sentence as one word


def masked(given: str, is_markdown: bool) -> Masked:
    text = re.sub(r"\r(?!\n)", "\n", given).replace("\r\n", " \n")
    at = top.end() if (top := _FRONT_MATTER.match(text)) else 0
    parts, directives, words = ["\n" * at], [(0, at)] * (at > 0), {}
    pattern, searched = _IN_MARKDOWN if is_markdown else _IN_HTML, at
    while found := pattern.search(text, searched):
        kind = found.lastgroup
        start, end = found.span("admonition" if kind in ("admonition", "title") else 0)
        if kind == "mathematics" and _is_prose(found[0]):
            searched = found.end("dollars")
            continue
        if kind in ("mathematics", "variable"):
            words[start] = end
        if kind != "mathematics":
            directives.append((start, end))
        parts += [given[at:start], _mask(text[start:end], kind, is_markdown)]
        at, searched = end, found.end()
        if kind == "title":
            parts += [found[kind], BLANK]
            directives.append((found.end(kind), at := found.end(kind) + 1))
    return Masked("".join([*parts, given[at:]]), top.end() if top else 0, directives, words)


def _is_prose(between_dollars: str) -> bool:
    """As it is from one price to the next."""
    return "\\" not in between_dollars and len(_PLAIN_WORD.findall(between_dollars)) > 1


def _mask(covered: str, kind: str | None, is_markdown: bool) -> str:
    if kind == "fence" and is_markdown:
        return "~~~".ljust(len(covered))
    # An admonition's body is indented, as that of a list's item is.
    openings = {"admonition": "- # ", "title": "- # ", "mathematics": WORD, "variable": WORD}
    opening = openings.get(kind or "", "")
    return opening + re.sub(r"[^\n]", BLANK, covered[len(opening) :])
