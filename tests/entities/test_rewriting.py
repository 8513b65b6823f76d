"""The rules of rewriting, on chains that are given, so that no unsure model hides a fault."""

import json
import re

import pytest

from coref_lib.entities.results import Bounds, with_tags
from coref_lib.resolver import Resolver
from tests.entities.given_chains import resolution


@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("{A cat} came in. {It} sat down.", "The cat sat down."),
        ("{The dogs} barked. We fed {them}.", "We fed the dogs."),
        ("{Farmers} complain. {Their} costs rose.", "Farmers' costs rose."),
        ("{French farmers} met. We know {their} costs.", "know French farmers' costs."),
        ("{The women} left. We bought {their} shop.", "bought the women's shop."),
        ("{Quakers} met. We know {their} rules.", "know Quakers' rules."),
        ("{My father} refused. We left {him}.", "We left my father."),
        ("{Inflation} rose. {It} is high.", ". Inflation is high."),
        ("{Two pilots} landed. We met {them}.", "We met the pilots."),
        ("More than {fifty workers} left. {They} sang.", "The workers sang."),
        ("{Louis XIV} died. {He} was old.", "Louis XIV was old."),
        ("{A man in a hat} came. We saw {his} head.", "saw the man's head."),
        ("{Pupils with asthma} came. {They} sat.", "The pupils sat."),
        ("{Older pupils} came. {They} sat.", "Older pupils sat."),
        ("{James} left. We found {his} hat.", "found James's hat."),
        ("I don’t know {Tom}. We found {his} hat.", "found Tom’s hat."),
        ("We ate at {Wendy's}. {Its} food was hot.", "Wendy's food was hot."),
        ("We like {iTunes}. {It} plays music.", "iTunes plays music."),
        ("{Acme Inc.} failed in May. We bought {it}.", "We bought Acme Inc."),
        ("{Anna} left. {She}'s a nurse.", "Anna is a nurse."),
        ("{Anna} left. {She}'s been ill.", "Anna has been ill."),
        ("{Anna} left. {She}'d like some tea.", "Anna would like some tea."),
        ("{The twins} left. {They}'ll call.", "The twins will call."),
        ("{Anna} left. We waved to {her}.", "We waved to Anna."),
        ("{1Tom} met {2{1his} cousin}. We liked {2him}.", "We liked Tom's cousin."),
        ("I called {my lawyer}. {He} laughed.", "The lawyer laughed."),
        ("{Her coach, Bo Li,} spoke. {He} won.", ". Bo Li won."),
        ("{My dear Eliza} has come. {She} is well.", "come. Eliza is well."),
        ("{Ada King, who wrote it,} was 27. {She} died young.", "Ada King died young."),
        ("{Ann, Bob and Carl} met. {They} ate.", "Ann, Bob and Carl ate."),
        ("{Hillary Clinton} won. {She} spoke.", ". Hillary Clinton spoke."),
        ("{Mayor Quigley} won. {She} spoke.", ". Mayor Quigley spoke."),
        ("{Acme Inc.} failed in May. {They} have no staff.", " Acme Inc. has no staff."),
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
        "{The Mayor of Lower Zorb Ann Lee} left. {She} ran.",
        "{Zorbex} opened a plant. Ms. Voss hired us. {She} was glad.",
        "Anna Smith founded {Zorbex} in May. {She} designs pumps.",
        "{Most visitors} came. {They} paid.",
        "{Tom and his wife} left. {They} were tired.",
        '"{My father} refused," we read. {He} left.',
        "{Large numbers of crabs} came. We ate {their} claws.",
        "{Ann} resigned. We liked {her} own plan.",
        "{Ann} opened. In {her} reply, Joan Tully thanked us.",
        "{A visitor} rang. {They} need a map.",
        "{Every pilot} trains. We check {his} plane.",
        "{Somebody} left. We have {his} coat.",
        "None of {the guests} paid. We have {their} bills.",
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
        "{The cook} sang. The waiter danced. {He} fell.",
        "{Workers who like {their} jobs} stay.",
    ],
)
def test_a_pronoun_stays_where_a_name_would_do_harm(marked):
    assert resolution(marked).edits == []


@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("{Acme} says {it} will shut {its} mill.", "Acme says it will shut its mill."),
        ("{Tom} left. {He} said {he} had lost {his} hat.", ". Tom said he had lost his hat."),
        ("{Tom} left. When {he} came back, {Tom} slept.", "When he came back, Tom slept."),
        ("{Tom Reed} left. Reed said {he} was ill.", "Reed said he was ill."),
        ("{Tom} left. {He} met Insp. Ray, and {he} ran.", "Tom met Insp. Ray, and he ran."),
        ("{Tom} left. {He} joined Yahoo! and {he} stayed.", "Tom joined Yahoo! and he stayed."),
        ("{1Tom} met {2Ann}. {1He} thanked {2her}.", ". Tom thanked Ann."),
    ],
)
def test_a_sentence_names_an_entity_once(marked, ending):
    assert resolution(marked).resolved_text.endswith(ending)


QUOTED = [
    *((f"{a}{{She}} was late,{b} we said.", None) for a, b in ('""', "“”", "''", "‘’", "«»", "„“")),
    ('We said, "It rained. {She} was late.\n\n"{She} was wet."', None),
    ("We said, “It rained. {She} was late.", None),
    ("“He said ‘no’ and {she} was late.”", None),
    ('We called it "the day {she} left".', None),
    ("— {She} was late, said the porter.", None),
    ("> It rained.\n> {She} was late.", None),
    ("It was blunt.\n\n    {She} was late.\n\nWe left.", None),
    ("It was:\n  Blunt.\n\n  {She} was late.", None),
    ("[quote, Bo]\n____\n{She} was late.\n____", None),
    ("[quote=Bo]{She} was late.[/quote]", None),
    ("[QUOTE=Bo]{She} was late.[/QUOTE]", None),
    ("-----Original Message-----\nFrom: Bo\n\n{She} was late.", None),
    ("From: Bo\nSent: Monday\n\n{She} was late.", None),
    ("Bo told the court: {She} was late.", None),
    ('!!! quote "Bo"\n\n    {She} was late.', "markdown"),
    (":::quote\n{She} was late.\n:::", "markdown"),
    ("<Quote>\n\n{She} was late.\n\n</Quote>", "markdown"),
    ('<div class="gmail_quote"><div>Hi.</div><div>{She} was late.</div></div>', "html"),
    ("> It rained.\n{She} was late.", "markdown"),
    ("> - {She} was late.", "markdown"),
    ("<blockquote><p>{She} was late.</p></blockquote>", "html"),
    ("<q>{She} was late.</q>", "html"),
    ("&ldquo;{She} was late.&rdquo;", "html"),
]


@pytest.mark.parametrize(("quoted", "markup"), QUOTED)
def test_nothing_quoted_is_replaced(quoted, markup):
    result = resolution(f"{{Ann Lee}} came. {{She}} sat.\n\n{quoted}", markup)
    assert [edit.start for edit in result.edits] == [len("Ann Lee came. ")]


def test_a_templates_quotation_ends_where_it_is_closed():
    text = "Ann Lee came.\n\n{% blockquote %}\nShe was late.\n{% endblockquote %}\n\nShe sat."
    (edit,) = Resolver.load(markup="markdown", min_confidence=0).resolve(text).edits
    assert edit.start == text.rindex("She")


def test_an_indent_on_every_paragraph_is_no_quotation():
    result = resolution("  {Ann} came.\n\n  {She} sat down by the fire.\n\n  {She} ate her supper.")
    assert len(result.edits) == 2


def test_an_apostrophe_opens_no_quotation():
    result = resolution("In the '90s {Ann} ran the boys' club. {She} didn't like the 6\" nails.")
    assert [edit.replacement for edit in result.edits] == ["Ann"]


@pytest.mark.parametrize("stage", [True, False])
def test_a_quoted_he_is_not_named_as_its_speaker(coref, tmp_path, stage):
    (path := tmp_path / "a.txt").write_text('Ivan Roos testified. "He broke the lock," Roos said.')
    flags = (
        "--style",
        "annotate",
        "--min-confidence",
        0,
        f"--{'no-' * (not stage)}consolidate-entities",
    )
    assert json.loads(coref("predict", path, *flags, "--out", "-").out)["edits"] == []


def test_a_text_in_another_language_is_left_alone():
    dutch = "{Anna} woont al jaren met twee katten naast de oude molen. Morgen komt {she} niet. "
    assert (
        resolution(dutch + "Daarom blijft de winkel op de hoek deze week dicht, en " * 3).edits
        == []
    )


def test_annotating_keeps_the_pronoun_and_its_contraction():
    result = resolution("{Ada King} came. {She}'s finished {her} book.", style="annotate")
    assert result.resolved_text.endswith("She's [Ada King] finished her [Ada King] book.")
    assert {edit.source for edit in result.edits} == {Bounds(0, 8)}


@pytest.mark.parametrize(
    ("markup", "marked", "style", "ending"),
    [
        ("html", "{Bell &amp; Howell} grew. {It} won.", "replace", ". Bell &amp; Howell won."),
        ("html", "<p>{The kids} left. {They}&#39;re out.", "replace", "The kids are out."),
        ("html", "<p>{The kids} left. <b>{They}</b>'re out.", "replace", "<b>They</b>'re out."),
        ("markdown", "{Ada **King**} left. *{She}* ran.", "replace", "*Ada King* ran."),
        ("markdown", "{Ada} left. See [{her} notes](a/her).", "replace", "[Ada's notes](a/her)."),
        ("markdown", "[her notes]: a\n\n{Ada} left. See [{her} notes].", "replace", "[her notes]."),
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
        ("{Irish Health Minister Ann Lee} left. {She} ran.", "Ann Lee", "person"),
        ("{US President George W. Bush} left. {He} ran.", "George W. Bush", "person"),
        ("{Irish Prime Minister Lee} left. {She} ran.", "Irish Prime Minister Lee", "person"),
        ("{James Earl Ray Jones} left. {He} ran.", "James Earl Ray Jones", "person"),
        (
            "{General Zorb Motors Inc.} failed. {It} shut.",
            "General Zorb Motors Inc.",
            "organization",
        ),
        ("We saw {the Bank of England}. {It} was shut.", "the Bank of England", "organization"),
        ("{The bridge that we crossed} fell. {It} was old.", "The bridge", "object"),
        ("We flew to {Lisbon}. {The city} was warm.", "Lisbon", "place"),
        ("{Otto[1] Brandt[2]} left. {He} ran.", "Otto Brandt", "person"),
    ],
)
def test_an_entity_has_a_plain_name_and_a_type(marked, name, type):
    (entity,) = resolution(marked).entities.results
    assert (entity.name, entity.type) == (name, type)


def test_tags_nest():
    entities = resolution("{1{2her} dog}").entities
    assert with_tags(entities.offsets.text, entities.results) == "[[her]#1 dog]#2"


@pytest.mark.parametrize(
    ("given", "replaced", "annotated"),
    [
        ("{They} left.", "Sam Jones left.", "They [Sam Jones] left."),
        ("{They} were late.", "Sam Jones was late.", "They [Sam Jones] were late."),
        ("{They}'re late.", "Sam Jones is late.", "They're [Sam Jones] late."),
        ("{They} don't eat.", "Sam Jones doesn't eat.", "They [Sam Jones] don't eat."),
        ("We read {their} book.", "We read Sam Jones's book.", "We read their [Sam Jones] book."),
        ("{They} write books.", None, "They [Sam Jones] write books."),
        ("{They} are ill and need rest.", None, "They [Sam Jones] are ill and need rest."),
        ("Where were {they} born?", None, "Where were they [Sam Jones] born?"),
    ],
)
def test_singular_they_is_replaced_only_where_the_verbs_can_agree(given, replaced, annotated):
    text = "{Sam Jones} (they/them) is a poet. " + given
    assert resolution(text).resolved_text.endswith(replaced or re.sub("[{}]", "", given))
    assert resolution(text, style="annotate").resolved_text.endswith(annotated)


def test_they_is_one_persons_where_it_is_a_habit():
    text = "{Alex Gray} is a poet. {They} left. We met {them}."
    assert resolution(text).edits == []
    assert len(resolution(text + " {Their} book sold.").edits) == 3
    assert "Their book" in resolution(text + " {Their} book sold. {He} won.").resolved_text
