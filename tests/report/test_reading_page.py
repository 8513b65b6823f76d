"""The reading page in a browser, against the results that the same job wrote as JSON."""

import json
from math import floor

import pytest
from playwright.sync_api import expect

from coref_lib.report import reading, reading_data
from coref_pipelines.io.outputs import reading_page
from tests.consolidation.talks import TURNS, as_webvtt

SCENE = 'Clara Voss met Mr. Hale. "I am late," said Clara. She smiled at him.\n\nMr. Hale left.'
TALK = f"""{SCENE} Anna saw Mary in Lisbon, and she waved at her. They liked it.

"Are you well?" asked Mr. Hale.

"Quite well."

"Then we go."

Anna and Mary watched them. "Wait!" It was dark. "Good night," said Clara."""
HOSTILE = "</script><img src=x onerror=alert(1)> <!-- Tom\u2028said {{ 1 }} & he left. Tom ran."
NEWS = {
    "pumps": "Mara Voss founded Veltrix Inc. in Lisbon. She designs pumps.",
    "rain": "It rained all day.",
    "band": "Tom Reed sings in Glasgow. He has a new band.",
    "prize": "Tom Reed met the engineer Mara Voss. Mara Voss won a prize. Voss thanked him.",
}
MARKDOWN = """# The voyage

Clara Voss met *Mr. Hale*.
She smiled.

## Luggage

- A map
  - It was old
- A compass

  She lost it.

3. Clara sailed.
3. She landed.

```sh
echo "<b>"
```

> Hale left.

| Who | Where |
| --- | --- |
| Clara | Lisbon |
"""
PHONE = {"width": 390, "height": 780}


@pytest.fixture
def opened(coref, page, tmp_path, monkeypatch):
    """Opens the page of some texts, and gives their results."""
    monkeypatch.chdir(tmp_path)

    def open_page(texts, *flags):
        rows, out, html = (tmp_path / name for name in ("in.jsonl", "out.jsonl", "a #1.html"))
        rows.write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in texts.items()))
        done = coref("predict", rows, "--model", "fast", "--html", html, "--out", out, *flags)
        assert done.status == 0, done.err
        page.goto(html.as_uri())
        expect(page.locator("h1")).to_have_text(next(iter(texts)))
        return [json.loads(line) for line in out.read_bytes().splitlines()]

    return open_page


@pytest.fixture(params=["one file", "a folder"])
def in_parts(request, monkeypatch):
    monkeypatch.setattr(reading, "PART_BYTES", 900)
    monkeypatch.setattr(reading_page, "_MOST_PARTS", 1 if request.param == "a folder" else 1000)


def test_each_paragraph_runs_in_its_own_direction(opened, page):
    arabic, hebrew = "BBC: وصل أحمد إلى القاهرة يوم الاثنين.", "דנה הגיעה לחיפה."
    text = f"# {hebrew}\n\n{arabic}\n\nThey call Cairo القاهرة there.\n\n他去了北京。\n\n- {hebrew}"
    opened({"mixed": text}, "--markup", "markdown")
    blocks = page.locator("#text > *")
    expect(blocks).to_have_count(5)
    directions = blocks.evaluate_all("all => all.map(it => getComputedStyle(it).direction)")
    assert directions == ["rtl", "rtl", "ltr", "ltr", "rtl"]


def cast(page):
    return page.locator("#cast .entry b")


def expect_current(page, result, claim, is_the_name=False):
    """The page shows this mention or quotation, with its confidence."""
    current, confidence = page.locator("#text .current"), result["confidence"]
    expect(current).to_have_text(result["text"])
    is_doubtful = confidence < reading_data.DOUBTFUL
    said = f"{'Doubtful: ' * is_doubtful}{floor(round(100 * confidence, 6))}% sure that {claim}."
    expect(page.locator("#sureness")).to_have_text(
        "This mention gives the entity its name." if is_the_name else said
    )
    expect(current).to_have_css("outline-style", "dashed" if is_doubtful else "solid")


def counted(results, noun):
    doubtful = sum(result["confidence"] < 0.5 for result in results)
    plural = "s" * (len(results) != 1)
    return f"{len(results)} {noun}{plural}" + f" ({doubtful} doubtful)" * bool(doubtful)


def test_the_cast_lights_one_entity_at_a_time(opened, page):
    opened({"scene": SCENE})
    expect(page.locator("#text p")).to_have_text(SCENE.split("\n\n"))
    expect(cast(page)).to_have_text(["Clara Voss", "Mr. Hale"])
    expect(page.locator(".aliases")).to_have_text(["Clara", ""])
    cast(page).first.click()
    expect(page.locator("#text .lit")).to_have_text(["Clara Voss", "I", "Clara", "She"])
    expect(page.locator("#text .said")).to_have_text(['"I am late,"'])
    page.keyboard.press("k")
    expect(page.locator("#mentions span")).to_have_text("mention 4 of 4")
    page.locator("#text .referring", has_text="him").click()
    expect(page.locator("#mentions span")).to_have_text("mention 2 of 3")
    expect(page.locator("#text .lit")).to_have_text(["Mr. Hale", "him", "Mr. Hale"])
    page.locator("#text .speech").click()
    expect(page.locator("#chosen")).to_have_text("Clara Voss")
    expect(page.locator("#quotations span")).to_have_text("quotation 1 of 1")


def test_each_mention_shows_its_entity_and_its_confidence(opened, page, monkeypatch):
    monkeypatch.setattr(reading_data, "DOUBTFUL", 0.8)  # a short text has few doubts
    (result,) = opened({"talk": TALK})
    mentions = [(m, entity) for entity in result["entities"] for m in entity["mentions"]]
    assert {mention["confidence"] < 0.8 for mention, _ in mentions} == {True, False}
    for mention, entity in sorted(mentions, key=lambda it: (it[0]["start"], -it[0]["end"])):
        page.keyboard.press("l")
        expect_current(
            page, mention, f"this is {entity['name']}", mention == entity["representative"]
        )


def test_quotations_are_stepped_through_all_together_or_by_speaker(opened, page):
    (result,) = opened({"talk": TALK})
    quotations = result["quotations"]
    for quotation in quotations:
        page.keyboard.press("n")
        expect_current(page, quotation, f"{quotation['speaker_name']} says this")
    number, clara = next(it for it in enumerate(result["entities"]) if "Clara" in it[1]["name"])
    hers = [quotation for quotation in quotations if quotation["speaker"] == number]
    assert 1 < len(hers) < len(quotations)
    entry = page.locator("#cast .entry", has_text="Clara")
    counts = f"{counted(clara['mentions'], 'mention')}, {counted(hers, 'quotation')}"
    expect(entry.locator(".quiet")).to_have_text(counts)
    entry.press("Enter")
    for key, at in [*(("n", at) for at in range(len(hers))), ("n", 0), ("p", len(hers) - 1)]:
        page.keyboard.press(key)
        expect(page.locator("#quotations span")).to_have_text(f"quotation {at + 1} of {len(hers)}")
        expect_current(page, hers[at], f"{clara['name']} says this")


def test_the_first_list_has_named_people_and_speaking_animals(opened, page, tmp_path):
    table = tmp_path / "names.csv"
    table.write_text("id,name,type\n1,Toto,animal\n2,Lisbon,place\n")
    text = """Clara Voss saw Toto in Lisbon. Toto liked Clara. The sailor waved his cap.

The cow slept. The cow woke. "Run," said the fox. The fox hid."""
    opened({"dog": text, "town": "Lisbon is old. Lisbon is steep."}, "--names", table)
    assert {*cast(page).all_inner_texts()} == {"Clara Voss", "Toto", "the fox"}
    page.keyboard.press("]")
    expect(cast(page)).to_have_text(["Lisbon"])  # which has no characters
    page.go_back()
    page.select_option("[name=cast]", "people")
    expect(cast(page)).to_have_count(5)
    assert {*cast(page).all_inner_texts()} > {"The sailor", "The cow"}


def test_a_strip_or_a_digit_leads_to_that_part_of_a_long_text(opened, page):
    opened({"long": "\n\n".join([SCENE] * 200)})
    strip = page.locator(".strip").first
    strip.click(position={"x": strip.bounding_box()["width"] * 0.75, "y": 5})
    for share in (0.75, 0.2):
        expect(page.locator("#text .current")).to_be_in_viewport()
        before = page.locator("#mentions span").inner_text()
        _, at, _, of = before.replace(",", "").split()
        assert int(at) / int(of) == pytest.approx(share, abs=0.02)
        page.keyboard.press("2" if share > 0.5 else "j")
        expect(page.locator("#mentions span")).not_to_have_text(before)


def test_text_stays_text_in_each_document(opened, page, in_parts):
    opened({"<b>a</b>": HOSTILE, "call": as_webvtt(TURNS), "empty": ""})
    expect(page.locator("#text")).to_have_text(" ".join(HOSTILE.split()), use_inner_text=True)
    page.fill("#search", "<img src=x onerror=alert(")
    expect(page.locator("#documents mark")).to_contain_text("<img src=x onerror=alert(")
    page.click("#later")
    expect(page.locator("#text .speaker")).to_have_text([who for who, _ in TURNS])
    page.click("#later")
    expect(page.locator("#cast ol")).to_have_text("None here.")


def test_markdown_keeps_its_structure(opened, page):
    opened({"notes": MARKDOWN}, "--markup", "markdown")
    expected = {
        "h2": ["The voyage"],
        "p:not(.quoted)": ["Clara Voss met Mr. Hale. She smiled."],
        "h3": ["Luggage"],
        "ul > li > p": ["A map", "A compass", "She lost it."],
        "ul > li:first-child > ul > li": ["It was old"],
        "ol[start='3'] > li": ["Clara sailed.", "She landed."],
        "pre": ['echo "<b>"'],
        ".quoted": ["Hale left."],
        ".row:last-child > p": ["Clara", "Lisbon"],
    }
    for selector, texts in expected.items():
        expect(page.locator(f"#text > {selector}")).to_have_text(texts)
    expect(page.locator("#text > ul > li")).to_have_count(2)


def test_a_search_finds_the_cast_passages_and_documents(opened, page, in_parts):
    opened(NEWS)
    page.keyboard.type("/VOSS")
    expect(cast(page)).to_have_text(["Mara Voss"])
    expect(page.locator("#tabs button")).to_have_text(["Cast 1", "Passages 1", "Documents 2"])
    page.locator("#tabs [value=documents]").press("Enter")
    expect(page.locator("#documents .entry .quiet")).to_have_text(["1 passage", "3 passages"])
    page.locator("#documents .entry:visible").last.press("Enter")
    expect(page.locator("h1")).to_have_text("prize")
    page.locator("#tabs [value=passages]").press("Enter")
    page.locator("#passages .entry:visible").last.press("Enter")
    expect(page.locator("#passages .entry").last).to_have_attribute("aria-current", "true")
    expect(page.locator("#text .found")).to_have_text("Voss")
    after = page.locator("#text .found").evaluate("box => box.nextSibling.textContent")
    assert after.startswith(" thanked")
    page.fill("#search", "prize.")  # as it stands, and no pattern
    expect(page.locator("#passages mark")).to_have_text(["prize."])


def test_a_name_leads_to_the_other_documents_that_have_it(opened, page, in_parts):
    results = opened(NEWS, "--corpus-entities", "c.csv")
    id = results[0]["entities"][0]["corpus_entity"]
    own = {it["id"]: [e for e in it["entities"] if e["corpus_entity"] == id] for it in results}
    counts = {name: sum(len(e["mentions"]) for e in found) for name, found in own.items()}
    cast(page).first.click()
    expect(page.locator("#elsewhere")).to_have_text("In 1 other document")
    page.keyboard.press("o")
    expect(page.locator("#sharing span")).to_have_text(f"With Mara Voss ({id})")
    entries = page.locator("#documents .entry")
    expect(entries).to_have_text([f"{n}{counts[n]} mentions" for n in ("prize", "pumps")])
    entries.first.press("Enter")
    expect(page.locator("h1")).to_have_text("prize")
    expect(page.locator("#text .lit")).to_have_text(
        [m["text"] for m in own["prize"][0]["mentions"]]
    )
    page.click("#unshare")
    expect(entries).to_have_text([*NEWS])


def test_a_phone_goes_back_and_forth_between_cast_and_text(opened, page):
    page.set_viewport_size(PHONE)
    opened({"long": "\n\n".join([SCENE] * 40)})
    current = page.locator("#text .current")
    cast(page).first.click()
    page.get_by_label("Previous mention").click()
    expect(current).to_be_in_viewport()
    expect(cast(page).first).to_be_hidden()
    page.get_by_role("button", name="Cast").click()
    expect(cast(page).first).to_be_in_viewport()
    expect(current).to_be_hidden()
    page.get_by_role("button", name="Text", exact=True).click()
    expect(current).to_be_visible()
    expect(current).to_be_in_viewport()
    page.keyboard.press("c")
    expect(page.locator("#tabs [value=cast]")).to_be_focused()
    page.keyboard.press("t")
    expect(page.locator("#text")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_no_document_is_left_out(opened, page, monkeypatch):
    monkeypatch.setattr(reading, "PART_BYTES", 20_000)
    opened({f"d{n}": f"Room {n} is free." for n in range(1, 1102)})
    page.click("#tabs [value=documents]")
    page.get_by_text("Show more").press("Enter")
    expect(page.locator("#documents .entry")).to_have_text([f"d{n}" for n in range(1, 101)])
    expect(page.locator("#documents .entry").nth(50)).to_be_focused()
    page.keyboard.press("[")
    expect(page.locator("#which")).to_have_text("Document 1,101 of 1,101")
    expect(page.locator("#text")).to_have_text("Room 1101 is free.")
    page.fill("#search", "d1077")
    page.locator("#documents .entry", has_text="d1077").click()
    expect(page.locator("#text")).to_have_text("Room 1077 is free.")


def test_the_page_says_what_it_cannot_find(opened, page, monkeypatch, tmp_path):
    monkeypatch.setattr(reading, "PART_BYTES", 1)
    monkeypatch.setattr(reading_page, "_MOST_PARTS", 1)
    opened(NEWS)
    page.evaluate("location.hash = 'document=9&entity=1'")
    expect(page.get_by_role("alert")).to_contain_text("There is no document “9”")
    (tmp_path / "a #1.html.files/documents-1.js").write_text("")
    page.evaluate("location.hash = 'document=2'")
    expect(page.get_by_role("alert")).to_contain_text("Cannot read a #1.html.files/documents-1.js")
