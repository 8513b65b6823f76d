import pytest

from coref_lib.markup.languages import escaped, prose_of


def blocks(text, markup):
    return [
        " ".join(block.split())
        for block in prose_of(text, markup).text.split("\n\n")
        if block.strip()
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\ntitle: He\n---\n# Tï *tle* {#id}\nOne\ntwo &amp; \\*", ["Tï tle", "One two & *"]),
        ("a\n\n    code\n\n```\ncode\n```\n> b[^1] ![c](d)\n\n[^1]: e", ["a", "b", "e"]),
        ("- [x] a\n- b `c` $d$ <kbd>e</kbd> `c`", ["a", "b Code1 Code2 Code3 Code1"]),
        ("# a\rb\r\r    code", ["a", "b"]),
        ("|a|b|\n|-|-|\n|c|d|", ["a", "b", "c", "d"]),
        ("> <div\n> title='x'>a</div>\n\n<pre>\n\nb\n</pre>\n\n<!-- c -->\nd", ["a", "d"]),
    ],
)
def test_markdown_gives_its_prose_alone(text, expected):
    assert blocks(text, "markdown") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<title>A</title><style>p{}</style><P>b<b>c</b>\r\n\r\nd<p>e", ["A", "bc d", "e"]),
        ("AT&T &lt; 3 < 4 &#233;&copy<sup>1</sup><script>if (a<b) c</script>", ["AT&T < 3 < 4 é©"]),
        ("<svg><svg/><text>a</text></svg>b<![odd[ c ]]><pre><code>d</code></pre>", ["b"]),
    ],
)
def test_html_gives_its_prose_alone(text, expected):
    assert blocks(text, "html") == expected


@pytest.mark.parametrize("markup", ["markdown", "html"])
def test_each_character_knows_its_place(markup):
    prose = prose_of("😀 <i>é</i>\r\n&amp; z", markup)
    places = zip(prose.text, prose.starts, prose.ends, strict=True)
    assert [prose.given[a:b] for c, a, b in places if c.strip()] == ["😀", "é", "&amp;", "z"]


@pytest.mark.parametrize("markup", ["markdown", "html"])
@pytest.mark.parametrize("words", ["a*b*_c_", "<b> &amp; [d](e)", "1. f|`g`", "# h", "AT&T"])
def test_escaped_words_read_as_they_are(markup, words):
    prose = prose_of("x", markup)
    assert blocks(escaped(words, prose, prose.text.index("x")), markup) == [words]
