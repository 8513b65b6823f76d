import pytest

from coref_lib.resolver import InputError, Resolver
from tests.entities.given_chains import resolution

FILLER = "The rain fell all day on the quiet little town."  # ten words


def chunks(marked, markup=None, **options):
    return resolution(marked, markup, **options).chunks


def texts(marked, markup=None, **options):
    return [chunk.text for chunk in chunks(marked, markup, **options)]


def apart(first, second, **options):
    """The chunk of the second passage."""
    return chunks(f"{first} {FILLER}\n\n# B\n\n{second} {FILLER}", "markdown", **options)[1]


@pytest.mark.parametrize(
    ("first", "second", "resolved"),
    [
        ("{Ada} left.", "**{She}** wrote. {She} read.", "**Ada** wrote. She read."),
        ("{Ada} left.", "{Ada} wrote. {She} read.", "Ada wrote. She read."),
        ("{Acme Ltd} grew.", "{The firm} hired. {It} won.", "The firm [Acme Ltd] hired. It won."),
        ("We met {the Zorb Board}.", "{The zorb board} sat.", "The zorb board sat."),
        ("{Acme Ltd} grew.", "{The firm} hired Acme staff.", "The firm hired Acme staff."),
        ("{Acme Ltd} grew.", "We saw {the firm}'s van.", "We saw the firm's [Acme Ltd] van."),
        ("{Acme Ltd} grew.", "{The firm in York} won.", "The firm [Acme Ltd] in York won."),
        ("{Acme Ltd} grew.", "Today {we}'ve hired.", "Today we've [Acme Ltd] hired."),
        ("{Acme Ltd} grew.", 'Bo said: "{It} won."', 'Bo said: "It [Acme Ltd] won."'),
        ("{A firm} grew.", "{The company} hired.", "The company hired."),
        ("{Ada Byron} left.", "{The sisters} wrote.", "The sisters wrote."),
    ],
)
def test_the_first_reference_gains_a_name_that_the_chunk_lacks(first, second, resolved):
    assert apart(first, second).resolved_text == f"# B\n\n{resolved} {FILLER}"


def test_a_name_in_brackets_spans_its_mention_and_counts_in_the_document():
    chunk = apart("{Acme Ltd} grew.", "{The firm in York} won.")
    (edit,) = chunk.edits
    assert chunk.text[edit.start - chunk.start : edit.end - chunk.start] == "The firm in York"
    assert edit.source.to_dict() == {"start": 0, "end": 8}


def test_annotate_replaces_nothing():
    chunk = apart("{Ada} left.", "{She} wrote.", style="annotate")
    assert [edit.replacement for edit in chunk.edits] == ["She [Ada]"]


def test_entities_are_names_even_if_they_come_once():
    second = "{1She} met Charles Babbage in London. {2We} like {3the following}. {2We} see {3it}."
    assert apart("{1Ada} left.", second).entities == ["Ada", "Charles Babbage", "London"]


@pytest.mark.parametrize(
    ("markup", "parts"),
    [
        (None, ["We ate well.\r\n\r\n", "Later days\r\n\r\nWe slept well."]),
        (None, ["One two three four. Five six seven. ", "Eight nine ten eleven."]),
        (None, ["We ate very well:\n\n", "- We had soup. It was hot.\n", "- We had fish too."]),
        ("html", ["<p>We ate well.</p>\n", "  <div><h2>Later</h2><p>We slept.</p></div>"]),
        ("html", ["<p>We ate very well.</p>", "<ul><li>We had soup. It was hot.</li></ul>"]),
        ("markdown", ["> One two three four five six.\n>\n", "> *Seven* eight nine ten."]),
        ("markdown", ["We ate well.\n\n", '## <a id="a"></a> Later\n\nWe slept.']),
        ("markdown", ["We ate very well.\n\n", "- We had soup. It was hot.\n"]),
        ("markdown", ["We ran this code.\n\n", "```\na = 1\nb = 2\n```\n\n", "It ran well."]),
        ("markdown", ["```\na = 1\nb = 2\n", "c = 3\nd = 4\n```\n"]),
        ("markdown", ["One two three four five six seven eight. Yes."]),
    ],
)
def test_where_chunks_are_cut(markup, parts):
    assert texts("".join(parts), markup, chunk_words=8) == parts


@pytest.mark.parametrize(
    ("markup", "layout"),
    [(None, "{}"), ("markdown", "```\n{}\n```"), ("markdown", "| a |\n| - |\n| {} |")],
)
def test_no_chunk_is_far_over_the_limit(markup, layout):
    sizes = [len(text.split()) for text in texts(layout.format("very " * 900), markup)]
    assert len(sizes) >= 5 and max(sizes) <= 210


def test_a_few_words_join_the_section_after_them():
    found = chunks(f"# A\n\nSee below.\n\n## B\n\n{FILLER}\n\n## C\n\n{FILLER}", "markdown")
    assert [chunk.headings for chunk in found] == [["A", "B"], ["A", "C"]]


@pytest.mark.parametrize(
    ("markup", "header", "row"),
    [
        ("markdown", "| Town | Weather |\n| --- | --- |\n", "| York | {} |\n"),
        ("html", "<table><tr><th>Town<th>Weather</tr>", "<tr><td>York<td>{}</tr>"),
    ],
)
def test_a_table_is_cut_between_rows_and_keeps_its_header(markup, header, row):
    row, end = row.format(FILLER), "</table>" * (markup == "html")
    found = chunks(header + row * 4 + end, markup, chunk_words=25)
    assert [chunk.resolved_text for chunk in found] == [header + row * 2, header + row * 2 + end]
    assert found[1].text == row * 2 + end


@pytest.mark.parametrize(
    ("markup", "opening", "title"),
    [
        ("markdown", "---\r\ntitle: 'On: 1984'\r\n---\r\n# Rain\n\n", "On: 1984"),
        ("markdown", '+++\ntitle = "Wet"\n+++\n# Rain\n\n', "Wet"),
        ("markdown", "---\ntitle: [broken\n---\n# Rain\n\n", "Rain"),
        ("markdown", "# The `rain` in C#\n\n", "The rain in C#"),
        ("html", "<title>Wind &amp; rain</title><h1>Rain</h1>", "Wind & rain"),
        ("html", '<h1>Rain<a href="#rain">¶</a></h1>', "Rain"),
        (None, "Rain in York\n\n", "Rain in York"),
        (None, "", None),
    ],
)
def test_the_title(markup, opening, title):
    assert [chunk.title for chunk in chunks(opening + FILLER, markup)] == [title]


@pytest.mark.parametrize(
    ("markup", "heading"),
    [("markdown", "{2} {1}\n\n"), (None, "{2} {1}\n\n"), ("html", "<h{0}>{1}</h{0}>")],
)
def test_headings_nest(markup, heading):
    levels = (1, "Spring"), (2, "March"), (3, "Monday"), (2, "April"), (1, "Summer")
    text = "".join(f"{heading.format(n, name, '#' * n)}{FILLER}\n\n" for n, name in levels)
    assert [" ".join(chunk.headings) for chunk in chunks(text, markup)] == [
        *("Spring", "Spring March", "Spring March Monday", "Spring April", "Summer")
    ]


@pytest.mark.parametrize(
    "titles", [["Spring", "Summer", "Winter"], ["1.1. Spring", "1.2 Why?", "2.1. Winter"]]
)
def test_running_heads_and_page_numbers_are_no_headings(titles):
    pages = (f"Report\n\n{title}\n\n{FILLER}\n\n{n}\n\n\f" for n, title in enumerate(titles))
    assert [chunk.headings for chunk in chunks("".join(pages))] == [[each] for each in titles]


@pytest.mark.parametrize("markup", [None, "markdown"])
@pytest.mark.parametrize(
    ("heading", "is_named"),
    [("Priya Raman", False), ("Dr. Chen", False), ("Early Life", True), ("Back in Oslo", True)],
)
def test_no_name_is_carried_past_a_heading_that_is_another_name(markup, heading, is_named):
    text = f"{{Ann Lee}} left. {FILLER}\n\n## {heading}\n\n{{She}} won. {{The poet}} ran. {FILLER}"
    chunk = chunks(text, markup)[1]
    assert ("Ann Lee" in chunk.resolved_text) == ("Ann Lee" in chunk.entities) == is_named


def test_a_suspect_link_adds_no_name_to_the_entities():
    assert apart("Anna Smith founded {Zorbex} in May.", "{She} designs pumps.").entities == []


def test_scripts_styles_and_comments_are_not_indexed():
    (chunk,) = chunks(
        f"<style>p a</style><p>{FILLER}</p><script>go()</script><!-- todo -->", "html"
    )
    assert chunk.resolved_text == f"<p>{FILLER}</p>"


@pytest.mark.parametrize(("overlap", "repeated"), [(1, "C"), (12, "C"), (20, "BC")])
def test_an_overlap_repeats_whole_sentences_of_the_same_section(overlap, repeated):
    def passage(letters):
        return "".join(FILLER.replace("rain", f"rain{letter}") + " " for letter in letters)

    text = f"{passage('ABCD')}\n\n# Later\n\n{passage('E')}"
    first, second, third = texts(text, "markdown", chunk_words=30, chunk_overlap=overlap)
    assert (first, second) == (passage("ABC"), passage(f"{repeated}D") + "\n\n")
    assert third.startswith("# Later")


def test_an_overlap_must_leave_room(coref):
    refused = coref("predict", "a.txt", "--chunks", "c.csv", "--chunk-overlap", 200)
    assert refused.status == 2 and "error: chunk_overlap" in refused.err
    with pytest.raises(InputError, match=r"^chunk_overlap"):
        Resolver.load("fast", chunk_words=20, chunk_overlap=20)


def test_ids_are_stable_and_distinct():
    def ids(text):
        return [chunk.id for chunk in chunks(text, chunk_words=10)]

    twice, thrice = ids(f"{FILLER} " * 2), ids(f"{FILLER} " * 3)
    assert twice == ids(f"{FILLER} " * 2) and len({*twice, *thrice}) == 5
