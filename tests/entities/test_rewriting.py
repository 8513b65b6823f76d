"""The rules of rewriting, on chains that are given, so that no model's doubt hides a fault."""

import re

import pytest

from coref_lib.documents.document import NODE_STEP, Coreference, Record, Source, Span
from coref_lib.entities.placing import Placed
from coref_lib.entities.resolution import Resolution
from coref_lib.entities.rewriting.edits import Rewriting
from coref_lib.entities.tagging import with_tags
from coref_lib.formats.rows import unparsed
from coref_lib.mentions.heads import head_of
from coref_lib.syntax.parser import find_parser, with_syntax


def resolution(marked, markup=None, **options):
    """Mentions are in braces, and a digit after the first brace says of which entity."""
    text, opened, bounds = "", [], {}
    for part in re.split(r"(\{\d?|\})", marked):
        if part.startswith("{"):
            opened.append((part[1:], len(text)))
        elif part == "}":
            entity, start = opened.pop()
            bounds.setdefault(entity, []).append((start, len(text)))
        else:
            text += part
    (document,) = with_syntax([unparsed("d", text, markup, {})], find_parser(None))
    placed = Placed(document)

    def span(start, end):
        return Span(int((placed.ends <= start).sum()), int((placed.starts < end).sum()))

    chains = sorted(sorted(span(*each) for each in chain) for chain in bounds.values())
    heads = {s: head_of(s, document.heads, document.tags) * NODE_STEP for c in chains for s in c}
    record = Record(document, Coreference(chains, heads), Source("", "text", text))
    return Resolution(record, Rewriting(True, **options))


@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("{A cat} came in. {It} sat down.", "The cat sat down."),
        ("{The dogs} barked, so we fed {them}.", "so we fed the dogs."),
        ("{Farmers} say that {their} costs rose.", "that farmers' costs rose."),
        ("{French farmers} say that {their} costs rose.", "that French farmers' costs rose."),
        ("{The women} sold {their} shop.", "sold the women's shop."),
        ("{Two pilots} landed. We met {them}.", "We met the pilots."),
        ("More than {fifty workers} left. {They} sang.", "The workers sang."),
        ("{Louis XIV} died. {He} was old.", "Louis XIV was old."),
        ("{A man in a hat} shook {his} head.", "shook the man's head."),
        ("{Pupils with asthma} came. {They} sat.", "The pupils sat."),
        ("{Older pupils} came. {They} sat.", "Older pupils sat."),
        ("{James} lost {his} hat.", "lost James's hat."),
        ("I don’t know if {Tom} lost {his} hat.", "lost Tom’s hat."),
        ("We ate at {Wendy's}. {Its} food was hot.", "Wendy's food was hot."),
        ("We like {iTunes}. {It} plays music.", "iTunes plays music."),
        ("{Acme Inc.} failed, so we bought {it}.", "we bought Acme Inc."),
        ("{Anna} left. {She}'s a nurse.", "Anna is a nurse."),
        ("{Anna} left. {She}'s been ill.", "Anna has been ill."),
        ("{Anna} left. {She}'d like some tea.", "Anna would like some tea."),
        ("{The twins} left. {They}'ll call.", "The twins will call."),
        ("{Anna} left. We waved to {her}.", "We waved to Anna."),
        ("{1Tom} met {2{1his} cousin}. We liked {2him}.", "We liked Tom's cousin."),
        ("I called {my lawyer}. {He} laughed.", "The lawyer laughed."),
        ("{Her coach, Bo Li,} said {he} won.", "said Bo Li won."),
        ("{My dear Eliza} has come. {She} is well.", "come. Eliza is well."),
        ("{Ada King, who wrote it,} was 27. {She} died young.", "Ada King died young."),
        ("{Ann, Bob and Carl} met. {They} ate.", "Ann, Bob and Carl ate."),
    ],
)
def test_a_name_is_fitted_to_the_pronouns_place(marked, ending):
    result = resolution(marked)
    assert result.resolved_text.endswith(ending)


@pytest.mark.parametrize(
    "marked",
    [
        "{Paul} and Mary left. {They} were tired.",
        "{The boys} and the girls left. {They} were tired.",
        "The seller and its {agents} left. {They} were tired.",
        "{Farmers} came. Some of {them} left.",
        "{The king} came. {His} Majesty sat.",
        "We like {C}++. {It} has templates.",
        '{Bill} "Buzz" Miller left. {He} ran.',
        "{Most visitors} said that {they} paid.",
        "{Tea or coffee} is served. {They} are hot.",
        "{A visitor} rang. {They} need a map.",
        "{Every pilot} knows {his} plane.",
        "{Somebody} left {his} coat.",
        "None of {the guests} paid {their} bills.",
        "{Mrs. Gray} left. {He} was tired.",
        "{The king} left. {She} was tired.",
        "{The table} broke. {He} was tired.",
        "{Alex Gray} (they/them) left. {He} was tired.",
        "{Alex Gray}, she/her, left. {He} was tired.",
        "{The game} ended. {It} had started to snow.",
        "{The game} ended. {It} is hard to say why.",
        "{The game} ended. {It} was Ann who won.",
        "{The game} ended. We made {it}.",
        "{The game} ended, didn't {it}?",
        "{The judge} may speak if {he} or she wishes.",
        "{Tom} wrote `x = {he} + 1` there.",
        "{The list} is long. Run {it}() again.",
        '{The list} is long. Avoid the word "{it}" there.',
        "{The server} is down. Call {IT} now.",
        "{Anna} came. We gave {her} flowers.",
        "{Anna} came. {She}'s finished.",
        "{Cooks} wash pans to keep {them} clean.",
        "{The cook} sang. The waiter danced. {He} fell.",
        "{Workers who like {their} jobs} stay.",
    ],
)
def test_a_pronoun_stays_where_a_name_would_do_harm(marked):
    assert resolution(marked).edits == []


def test_annotating_keeps_the_pronoun_and_its_contraction():
    result = resolution("{Ada King} came. {She}'s finished {her} book.", style="annotate")
    assert result.resolved_text.endswith("She's [Ada King] finished her [Ada King] book.")
    assert {edit.source for edit in result.edits} == {(0, 8)}


@pytest.mark.parametrize(
    ("markup", "marked", "style", "ending"),
    [
        ("html", "{Bell &amp; Howell} grew. {It} won.", "replace", ". Bell &amp; Howell won."),
        ("html", "<p>{The kids} left. {They}&#39;re out.", "replace", "The kids are out."),
        ("html", "<p>{The kids} left. <b>{They}</b>'re out.", "replace", "<b>They</b>'re out."),
        ("markdown", "{Ada **King**} left. *{She}* ran.", "replace", "*Ada King* ran."),
        ("markdown", "{Ada} kept [{her} notes](a/her).", "replace", "[Ada's notes](a/her)."),
        ("markdown", "[her notes]: a\n\n{Ada} kept [{her} notes].", "replace", "[her notes]."),
        ("markdown", "{Ada} left.\n\n# How {she} ran", "replace", "# How she ran"),
        ("markdown", "{Ada} left. {She} ran.", "annotate", "She [Ada] ran."),
        ("markdown", "[ada]: a\n\n{Ada} left. {She} ran.", "annotate", r"She \[Ada\] ran."),
        ("markdown", "{The `sort` tool} is old. {It} works.", "replace", "It works."),
    ],
)  # fmt: skip
def test_markup_is_respected(markup, marked, style, ending):
    assert resolution(marked, markup, style=style).resolved_text.endswith(ending)


@pytest.mark.parametrize(
    ("marked", "name", "type"),
    [
        ("{Ada} left. {Ada King, a poet,} hid.", "Ada King", "person"),
        ("{The Russian pianist Anna Petrova} played. {She} bowed.", "Anna Petrova", "person"),
        ("We saw {the Bank of England}. {It} was shut.", "the Bank of England", "organization"),
        ("{The bridge that we crossed} fell. {It} was old.", "The bridge", "object"),
        ("We flew to {Lisbon}. {The city} was warm.", "Lisbon", "place"),
        ("{Otto[1] Brandt[2]} left. {He} ran.", "Otto Brandt", "person"),
    ],
)
def test_an_entity_has_a_plain_name_and_a_type(marked, name, type):
    (entity,) = resolution(marked).cast.entities
    assert (entity.name, entity.type) == (name, type)


def test_tags_nest():
    cast = resolution("{1{2her} dog}").cast
    assert with_tags(cast.placed.text, cast.entities) == "[[her]#1 dog]#2"


def test_a_chunk_names_an_entity_once_and_only_if_it_has_not():
    marked = "# Life\n\n{Ada} left. {She} ran.\n\n## Work\n\n**{She}** wrote. {She} read.\n"
    first, second = resolution(marked, "markdown").chunks
    assert first.text == first.resolved_text == "# Life\n\nAda left. She ran.\n\n"
    assert second.resolved_text == "## Work\n\n**Ada** wrote. She read.\n"
    assert first.entities == second.entities == ["Ada"]


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        (None, ["We ate well.\r\n\r\n", "Later days\r\n\r\nWe slept well."]),
        (None, ["One two three four. Five six seven. ", "Eight nine ten eleven."]),
        ("html", ["<p>We ate well.</p>\n", "  <div><h2>Later</h2><p>We slept.</p></div>"]),
        ("markdown", ["> One two three four five six.\n>\n", "> *Seven* eight nine ten."]),
    ],
)
def test_chunks_are_cut_at_sentences_and_headings(markup, texts):
    chunks = resolution("".join(texts), markup, chunk_words=8).chunks
    assert [chunk.text for chunk in chunks] == texts
