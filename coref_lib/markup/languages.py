"""The markup languages: the files that are in them, how to read them and how to write in them."""

import html
import re

import webencodings

from coref_lib.markup.prose import HTML, IN_HTML, IN_MARKDOWN, IN_PLAIN, MARKDOWN, Prose

MARKUP_OF_ENDING = {
    **dict.fromkeys([".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"], MARKDOWN),
    **dict.fromkeys([".html", ".htm", ".xhtml", ".shtml"], HTML),
}
PLAIN = "plain"  # to be read as it stands, even if it looks like a transcript
MARKUPS = MARKDOWN, HTML

_MEANS_MORE_IN_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=\d)[.)](?=\s|$)")
_CHARSET = re.compile(
    r"""(?i)<!--(?s:.*?)(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=["'\s]*([\w:.-]+)"""
)


def declared_encoding(page: str) -> webencodings.Encoding | None:
    """As browsers take it. A page whose declaration can be read is in no UTF-16."""
    label = next((found[1] for found in _CHARSET.finditer(page, 0, 1 << 14) if found[1]), "")
    encoding = webencodings.lookup(label)
    return webencodings.UTF8 if encoding and encoding.name.startswith("utf-16") else encoding


def prose_of(given: str, markup: str | None) -> Prose | None:
    if markup not in MARKUPS:
        return None
    from coref_lib.markup.html_prose import prose_of_html
    from coref_lib.markup.markdown_prose import prose_of_markdown

    return prose_of_html(given) if markup == HTML else prose_of_markdown(given)


def escaped(words: str, prose: Prose, offset: int) -> str:
    """So that they read as they are, at that offset in the prose."""
    if prose.kinds[offset] == IN_PLAIN:
        return words
    if prose.kinds[offset] == IN_HTML:
        return html.escape(words, quote=False)
    return _MEANS_MORE_IN_MARKDOWN.sub(r"\\\g<0>", words)


def bracketed(words: str, prose: Prose, offset: int) -> str:
    """To follow the character at that offset. In Markdown, brackets could make a link."""
    following = prose.given[prose.ends[offset] : prose.ends[offset] + 1]
    could_link = following in ("(", "[") or words.casefold() in prose.labels
    words = escaped(words, prose, offset)
    return rf"\[{words}\]" if could_link and prose.kinds[offset] == IN_MARKDOWN else f"[{words}]"
