import html
import json
import re

import pytest

from coref_lib.formats.raw_text.transcripts import conversation_in
from coref_lib.resolver import Resolver
from tests.consolidation.talks import TURNS, as_lines, as_srt, as_webvtt

FORMS = {
    "times before.txt": as_lines(TURNS, "[{at}] {who}: {said}\n"),
    "times after.txt": as_lines(TURNS, "{who} ({at}): {said}\n\n"),
    "times above.txt": as_lines(TURNS, "{at}\n{who}: {said}\n\n"),
    "names above.txt": as_lines(TURNS, "{who}  {at}\n{said}\n\n"),
    "chat.txt": as_lines(TURNS, "12/03/2024, 10:32 - {who}: {said}\n"),
    "pasted.txt": as_lines(TURNS).replace("Maria Lopez: ", "Maria\xa0Lopez:\xa0", 1),
    "pasted.vtt": as_webvtt(TURNS).replace("<v Maria Lopez", "<v\xa0Maria\xa0Lopez", 1),
    "zoom.txt": as_lines(TURNS, "[{who}] {at}\n{said}\n\n"),
    "zoom chat.txt": as_lines(TURNS, "{at} From {who} to Everyone:\n\t{said}\n"),
    "bold.md": as_lines(TURNS, "**{who}:** {said}\n\n"),
    "page.html": as_lines([(w, html.escape(s)) for w, s in TURNS], "<p><b>{who}:</b> {said}</p>"),
    "voices.vtt": as_webvtt(TURNS),
    "names.vtt": re.sub("<v (.*?)>", r"\1: ", as_webvtt(TURNS)),
    "cut.srt": as_srt(TURNS),
}


def words_of(mention):
    """Its text is that of the file, and so has any cue's number and times that fall inside it."""
    return re.sub(r"\s+\d+\s+\S+ --> \S+\s+", " ", html.unescape(mention["text"]))


def entities_in(result):
    return [(e["name"], list(map(words_of, e["mentions"]))) for e in result["entities"]]


def resolved(coref, path, text, *options):
    path.write_bytes(text.encode())
    done = coref("predict", path, "--out", "-", *options)
    assert done.status == 0, done.err
    return json.loads(done.out)


def test_a_speakers_i_is_one_entity_with_their_name(coref, tmp_path):
    found = dict(entities_in(resolved(coref, tmp_path / "a.txt", as_lines(TURNS))))
    assert found["Tom Reed"] == ["you", "Tom", "I", "I"]
    assert found["Maria Lopez"] == ["Maria", "I", "my"]
    assert found["Priya"] == ["I", "I"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_entities(coref, tmp_path, name, line_end):
    wanted = resolved(coref, tmp_path / "a.txt", as_lines(TURNS))
    text = FORMS[name].replace("\n", line_end)
    found = resolved(coref, tmp_path / name, text, "--style", "annotate")
    assert entities_in(found) == entities_in(wanted)
    assert (found["text"], found["speakers"]) == (text, wanted["speakers"])
    assert re.sub(r" \[[A-Za-z][\w ]+\]", "", found["resolved_text"]) == text
    assert {text[e["source"]["start"] : e["source"]["end"]] for e in found["edits"]} >= {"Priya"}


def test_annotations_name_i_and_you_and_replacing_leaves_them(resolver):
    text = "Ann: Did you call the bank?\nBob: I did, and I'm glad.\nAnn: I owe them.\n"
    named = (
        "Ann: Did you [Bob] call the bank?\nBob: I [Bob] did, and I'm [Bob] glad.\nAnn: I [Ann] "
    )
    assert resolver.resolve(text).resolved_text.startswith(named)
    assert not {edit.text for edit in Resolver.load().resolve(text).edits} & {"I", "you", "I'm"}


def test_a_speakers_you_is_never_that_speaker(resolver):
    text = "Ann: I sent it to you.\nBob: Did you send it?\nAnn: Yes, I sent it.\nBob: I thank you."
    (ann,) = (entity for entity in resolver.resolve(text).entities if entity.name == "Ann")
    yous = [mention.start for mention in ann.mentions if mention.text == "you"]
    assert yous == [text.index("you send"), text.rindex("you")]


def speakers_in(text):
    prose = conversation_in(text)
    return prose and [label.name for label in prose.turns.values()][1:]


def test_a_heading_is_no_speaker():
    text = "Ann: I am here.\nNote: I left early.\nBob: I am too.\nBudget: the same\nAnn: I see."
    assert speakers_in(text) == ["Ann", "", "Bob", "", "Ann"]
    assert "Note: I left early." in conversation_in(text).text


@pytest.mark.parametrize(
    "text",
    [
        "Note: I wrote this.\nWarning: you may not like it.\nNote: I did say so.",
        "From: Ann Lee\nTo: Bob Ray\nSubject: Can you come?\n\nI hope so.",
        "Problem: we are late.\nSolution: we hurry.\nCost: you pay.",
        "Q: Can I pay by card?\nA: Yes, you can.\nQ: Can I return it?\nA: We think so.",
        "Question: Do I need a key?\nAnswer: You do.\nQuestion: Where is it?\nAnswer: I have it.",
        "Ann: could you book the room?\nBob: please send me your slides.\n\nThanks,\nCarol",
        "Cache: where we keep it.\nQueue: where you wait.\nWorker: what do I run?",
        "Monday: I ran. Did it help?\nTuesday: I slept.\nMonday: I ran again.\nTuesday: I read.",
        "Alice: engineer\nBob: designer\nCarol: manager",
        "Gosier: you can swim here.\nDeshaies: calm.\nMarie Galante: big.\nPetit Canal: dry.",
        "Ann: did I say so?\n\n"
        + "A long story follows, with no one talking. " * 40
        + "\n\nBob: no.",
    ],
)
def test_other_texts_with_colons_are_no_transcripts(text):
    assert speakers_in(text) is None


@pytest.mark.parametrize("markup", [None, "markdown"])
def test_a_turn_ends_at_a_heading(markup):
    text = as_lines(TURNS, "{who}: {said}\n\n") + "## Afterword\n\nI wrote this later."
    result = Resolver.load(markup=markup, style="annotate").resolve(text)
    assert result.edits and result.resolved_text.endswith("I wrote this later.")


def test_handles_roles_and_numbered_speakers_are_speakers():
    for pair in ("alice", "xk_42"), ("Agent", "Customer"), ("Speaker 1", "Speaker 2"):
        assert speakers_in(as_lines([(who, "Can I help you?") for who in pair * 2])) == [*pair * 2]


@pytest.mark.parametrize("odd", ["Bob 🎸", "+44 7700 900123", "~\u202fCarol", "Carol Diaz | Acme"])
def test_an_app_may_call_someone_anything(odd):
    turns = [("Ann", "Did you go?"), (odd, "I did."), ("Tom", "So did I."), ("Ann", "I see.")]
    chat = as_lines(turns, "3/5/24, 10:01 AM - {who}: {said}\n")
    captions = re.sub("<v (.*?)>", r"\1: ", as_webvtt(turns))
    for text in (chat, captions):
        found = [label.name.split() for label in conversation_in(text).turns.values() if label.name]
        assert found == [who.lstrip("~").split() for who, _ in turns]


def test_subtitles_tell_a_label_from_a_word_before_a_colon():
    lines = "ANN: I won.", "Listen: I am sorry.", "{\\an8}<i>BOB: I lost.</i>", "Well.", "- Who?"
    prose = conversation_in("\n".join(f"1\n00:00:01,000 --> 00:00:02,000\n{s}\n" for s in lines))
    assert [label.name for label in prose.turns.values()] == ["ANN", "ANN", "BOB", "BOB", ""]
    assert " ".join(prose.text.split()) == "I won. Listen: I am sorry. I lost. Well. Who?"


def test_an_i_without_a_speaker_is_nobodys(resolver):
    result = resolver.resolve(
        "My notes.\nAnn: I lost my key.\nBob: I see.\nNote: I shut my ticket."
    )
    assert [edit.replacement for edit in result.edits] == ["I [Ann]", "my [Ann]", "I [Bob]"]
    assert [len(e.mentions) for e in result.entities if e.name == "Ann"] == [2]


def test_speakers_with_like_names_are_two(resolver):
    text = as_lines(
        [(who, "I think that I agree.") for who in ("Dan", "Zoe", "Dan Ross", "Zoe") * 2]
    )
    assert [len(entity.mentions) for entity in resolver.resolve(text).entities] == [4, 8, 4]


def test_plain_keeps_the_labels_as_words(coref, tmp_path):
    found = resolved(coref, tmp_path / "a.txt", as_lines(TURNS), "--markup", "plain")
    assert found["sentences"][0][:3] == ["Maria", "Lopez", ":"]


@pytest.mark.parametrize("name", ["voices.vtt", "bold.md", "chat.txt"])
def test_prepared_records_give_the_same(coref, tmp_path, name):
    direct = resolved(coref, tmp_path / name, FORMS[name], "--style", "annotate")
    assert coref("prepare", tmp_path / name, "--out", tmp_path / "p").status == 0
    assert (
        json.loads(coref("predict", tmp_path / "p", "--out", "-", "--style", "annotate").out)
        == direct
    )


def test_a_key_that_has_the_labels_in_its_text_scores_a_response_without_them(coref, tmp_path):
    result = resolved(coref, tmp_path / "a.txt", as_lines(TURNS))
    chains = [[(m["start"], m["end"]) for m in e["mentions"]] for e in result["entities"]]
    key, out = tmp_path / "key.jsonl", tmp_path / "out.jsonl"
    key.write_text(json.dumps({"id": "a", "text": result["text"], "clusters": chains}))
    assert coref("predict", key, "--out", out).status == 0
    assert json.loads(coref("score", key, out, "--json").out)["conll_f1"] == 1
    done = coref("analyze", key, out, "--out", tmp_path / "report")
    assert done.status == 0, done.err


def test_fast_on_ontogums_transcripts(coref, corpora, tmp_path):
    key, out = corpora / "ontogum/dev-transcripts.jsonl", tmp_path / "out.jsonl"
    assert coref("predict", key, "--model", "fast", "--out", out).status == 0
    assert json.loads(coref("score", key, out, "--json").out)["conll_f1"] >= 0.585
