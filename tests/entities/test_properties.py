"""What holds for any text, with the bundled model rewriting all that it can."""

import re
from functools import cache

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_lib.resolver import Resolver

SENTENCES = [
    "Marie Curie moved to Paris.",
    "She studied physics, and her work won prizes.",
    "Procter & Gamble sold its plant.",
    "It hired Zoë O'Neil 😀.",
    "The kids said they're late.",
    "He’d seen them.",
]
ADDRESSES = ["https://example.org/her/it?his=them", "her@example.org", "/home/her/it.txt"]
CODE = ["she = it(them)", "her"]
INLINE = {
    None: ["{}", "({})", '"{}"'],
    "markdown": ["{}", "*{}*", "**{}**", "[{}](https://example.org/his 'her')", "<b>{}</b>"],
    "html": ["{}", "<em>{}</em>", '<a href="/her" title="She > it">{}</a>', "{}<!-- She -->"],
}
INLINE_CODE = {None: "`{}`", "markdown": "`{}`", "html": "<code>{}</code>"}
BLOCKS = {
    None: ["{}\n\n", "{}\r\n", "- {}\n"],
    "markdown": [
        "{}\n\n",
        "# {}\n",
        "> {}\r\n\r\n",
        "- {}\n\n",
        "|a|\n|-|\n|{}|\n\n",
        "<div>\n{}\n</div>\n\n",
    ],
    "html": ["<p>{}</p>\n", "<h2>{}</h2>", "<li>{}", "<td>{}</td>\r\n"],
}
CODE_BLOCKS = {
    None: "\n```\n{}\n```\n",
    "markdown": "```\n{}\n```\n\n",
    "html": "<pre>{0}</pre><script>{0}</script>",
}
KEPT = re.compile(
    r"(?s)```.*?```|`.*?`|<(code|pre|script)>.*?</\1>|<!--.*?-->|<a .*?it\">|</?\w+>|\]\(.*?\)|"
    + "|".join(map(re.escape, ADDRESSES))
    + r"|[*#|>\r\n]"
)
MARKUPS, STYLES = list(BLOCKS), ["replace", "annotate"]


@cache
def resolver(markup, style):
    return Resolver.load(markup=markup, style=style, min_confidence=0, chunk_words=12)


def texts(markup):
    one_of = st.sampled_from
    prose = st.builds(str.format, one_of(INLINE[markup]), one_of(SENTENCES))
    others = one_of([*ADDRESSES, *map(INLINE_CODE[markup].format, CODE)])
    line = st.lists(prose | prose | others, min_size=1, max_size=4).map(" ".join)
    block = st.builds(str.format, one_of(BLOCKS[markup]), line)
    code = one_of(SENTENCES).map(CODE_BLOCKS[markup].format)
    return st.lists(block | block | code, max_size=5).map("".join)


def debris():
    parts = [
        *SENTENCES,
        *"<>&[]()`*_#|\\\n\r\ufeff\x85 ",
        "<p>",
        "<![",
        "<code>",
        "&amp",
        "<!--",
        "\n\n",
    ]
    return st.lists(st.sampled_from(parts) | st.text(max_size=2), max_size=25).map("".join)


def applied(text, edits):
    for edit in reversed(edits):
        assert text[edit.start : edit.end] == edit.text
        text = text[: edit.start] + edit.replacement + text[edit.end :]
    return text


@pytest.mark.parametrize("markup", MARKUPS)
@given(data=st.data(), style=st.sampled_from(STYLES))
def test_the_edits_give_the_resolved_text_and_the_chunks_cover_the_text(markup, data, style):
    text = data.draw(texts(markup) | debris())
    result = resolver(markup, style).resolve(text)
    assert result.text == text and applied(text, result.edits) == result.resolved_text
    assert "".join(chunk.text for chunk in result.chunks) == text
    assert all(chunk.text == text[chunk.start : chunk.end] != "" for chunk in result.chunks)
    for chunk in result.chunks:
        bounds = [chunk.start, *(at for e in chunk.edits for at in (e.start, e.end)), chunk.end]
        assert bounds == sorted(bounds) and applied(text, chunk.edits)
    assert all(m.text == text[m.start : m.end] != "" for e in result.entities for m in e.mentions)


@pytest.mark.parametrize("markup", MARKUPS)
@given(data=st.data(), style=st.sampled_from(STYLES))
def test_markup_code_and_addresses_keep_their_bytes(markup, data, style):
    opening = BLOCKS[markup][0].format(" ".join(SENTENCES[:2]))
    result = resolver(markup, style).resolve(text := opening + data.draw(texts(markup)))
    assert result.edits
    assert [m[0] for m in KEPT.finditer(result.resolved_text)] == [
        m[0] for m in KEPT.finditer(text)
    ]
    if markup == "markdown":
        before, after = (
            re.findall("<.*?>", pyromark.html(t)) for t in (text, result.resolved_text)
        )
        assert before == after
