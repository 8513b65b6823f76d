"""Each word of a document is read once, or lies in a construct that the docs list as left out.

In a pattern, R stands for a word that must be read, and X for one that must not be.
"""

import re
from itertools import count, product
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_lib.formats.raw_text.rows import unparsed
from tests.corpora import ROOT

# By the names that docs/reference/input.md gives them.
LEFT_OUT = {
    "markdown": {
        "front matter": [],
        "fenced code": ["```X\nX = X\n```", "~~~\nX X\n~~~"],
        "indented code": ["R.\n\n    X(X) = X[0];"],
        "inline code": ["R `X` R", "R <code>X X</code> R"],
        "mathematics": ["R $X^2$ R", "$$\n\\X + 1\n$$"],
        "comments": ["<!-- X X -->", "R <!-- X --> R"],
        "attributes": ['<div class="X">R R</div>', "# R {#X}"],
        "addresses": ['[R](https://X.org "X")', "[X]: https://X.org"],
        "image descriptions": ["R ![X X](X.png) R"],
        "footnote marks": ["R<sup>X</sup> R"],
        "template tags": ["{% include X.html %}", "{% if X %}R R{% endif %}", "R {{ X }} R"],
        "`<script>`": ["<script>\nX()\n</script>"],
    },
    "html": {
        "inline code": ["<p>R <code>X</code> <kbd>X</kbd> R</p>"],
        "`<pre>`": ["<pre><code>X X X.</code></pre>", "<pre>X(X);</pre>"],
        "comments": ["<!-- X -->"],
        "attributes": ['<a href="X" title="X > X">R</a>', "<img alt='X'>"],
        "footnote marks": ["<p>R<sup>X</sup> R</p>"],
        "template tags": ["{% if X %}<p>R</p>{% endif %}"],
        "`<script>`": ["<script>if (X<X) X()</script>"],
        "`<style>`": ["<style>.X {}</style>"],
        "`<svg>`": ["<svg><text>X</text></svg>"],
        "`<select>`": ["<select><option>X</select>"],
    },
    "subtitles": {"styling tags": ['<font color="X">R</font> R', "{\\X}R R"]},
}
READ = {
    "markdown": [
        *("R R.", "# R R", "R\n===", "> R R\n> R", "- R\n- R *R* **R**", "1. R ~~R~~"),
        *("---\nR R.", "R\n\n---\nR: R\n\n---", "| R | R |\n|-|-|\n| R | R | R |"),
        *("R $5 R R R $7 R", '!!! note "R"\n    R R R.', ":::tip\nR R\n:::", "R[^1]\n\n[^1]: R"),
        *("R <script> R", "R <code> R", "R <sup> R", "R <style> R", "R <pre> R", "R <textarea> R"),
        *("R < R > R", "R <b R", "R ` R", "R [R R", "R {{ R", "R {% R", "R &amp; R", "R \\* R"),
        *("<details>\n<summary>R</summary>\n\nR R\n</details>", "R.\n\n    R R R R."),
    ],
    "html": [
        *("<p>R R.</p>", "<p>R<p>R", "<h2>R</h2>", "<ul><li>R<li>R</ul>", "R<br>R", "R &amp; R"),
        *("<table><tr><td>R<td>R</table>", "<blockquote>R <q>R</q></blockquote>", "<p>R < R</p>"),
        *("<p>R <sup>R R</p>", "<p>R <code>R</p>", "<p>R </b> R</p>", "<p>R <b R</p>"),
        *("<pre>R R R R.\nR R R.</pre>", "<noscript>R</noscript>", "<p><sup>R R R R R.</sup></p>"),
    ],
    "subtitles": ["R R.", "R\nR", "<i>R</i> R", "- R\n- R", "R\n\nR.", "R < R > R", "R &amp; R"],
}
TIMINGS = "00:00:01.000 --> 00:00:02.000", "0:0:3.9 --> 0:0:5.25", "00:00:01,000 --> 00:00:02,000"


def blocks(kind):
    left_out = [pattern for patterns in LEFT_OUT[kind].values() for pattern in patterns]
    return st.lists(st.sampled_from(READ[kind]) | st.sampled_from(left_out), min_size=1, max_size=9)


@st.composite
def pages(draw, kind):
    top = draw(st.sampled_from(["", "---\nX: X X\n---\n", '+++\nX = "X"\n+++\n']))
    ending = draw(st.sampled_from(["", "\n\n```\nR R", "\n\nR <!-- R"]))  # neither is closed
    return top + "\n\nR R.\n\n".join(["R.", *draw(blocks(kind))]) + ending * (kind == "markdown")


@st.composite
def subtitles(draw):
    is_webvtt, timing = draw(st.booleans()), draw(st.sampled_from(TIMINGS))
    before = st.sampled_from(["", "X\n", "NOTE X X\n\n"] if is_webvtt else ["1\n"])
    cues = (f"{draw(before)}{timing}\n{said}\n\n" for said in draw(blocks("subtitles")))
    return "WEBVTT X\n\n" * is_webvtt + "".join(cues)


@pytest.mark.parametrize(
    ("markup", "patterns"),
    [("markdown", pages("markdown")), ("html", pages("html")), (None, subtitles())],
    ids=["markdown", "html", "subtitles"],
)
@settings(max_examples=150)
@given(data=st.data(), line_end=st.sampled_from(["\n", "\r\n"]))
def test_each_word_is_read_or_is_in_a_construct_that_is_left_out(markup, patterns, data, line_end):
    names, numbers = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)], count()
    text = re.sub(
        r"(?<![A-Z])[RX](?![A-Z])",
        lambda it: f"{'read' if it[0] == 'R' else 'skip'}{names[next(numbers)]}",
        data.draw(patterns).replace("\n", line_end),
    )
    prose = unparsed("d", text, markup, {}).raw_text
    assert re.findall(r"(?:read|skip)[a-z]{2}", prose) == re.findall(r"read[a-z]{2}", text)


def test_the_docs_list_each_construct_that_is_left_out():
    docs = (ROOT / "docs/reference/input.md").read_text().lower()
    listed = docs.partition("### what is left out")[2].partition("\n#")[0]
    assert [name for kind in LEFT_OUT.values() for name in kind if name not in listed] == []
