import json

import pytest
from playwright.sync_api import expect

from coref_lib.report import reading
from tests.consolidation.talks import TURNS, as_webvtt

SCENE = 'Clara Voss met Mr. Hale. "I am late," said Clara. She smiled at him.\n\nMr. Hale left.'
HOSTILE = "</script><img src=x onerror=alert(1)> <!-- Tom\u2028said {{ 1 }} & he left. Tom ran."


@pytest.fixture
def opened(coref, page, tmp_path):
    def open_page(texts):
        rows, out = tmp_path / "rows.jsonl", tmp_path / "alone/page.html"
        rows.write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in texts.items()))
        done = coref("predict", rows, "--html", out)
        assert done.status == 0, done.err
        assert list(out.parent.iterdir()) == [out]
        page.goto(out.as_uri())
        return done

    return open_page


def paragraphs(page):
    without_numbers = """lines => lines.map(line => {
        const copy = line.cloneNode(true);
        copy.querySelectorAll('sub').forEach(label => label.remove());
        return copy.textContent.trim();
    })"""
    return page.locator("#text p").evaluate_all(without_numbers)


def lit(page, selector="#text .chosen:not(.speech)"):
    return page.locator(selector).evaluate_all("boxes => boxes.map(b => b.firstChild.textContent)")


def test_the_cast_lights_one_entity_at_a_time(opened, page):
    opened({"scene": SCENE})
    assert paragraphs(page) == SCENE.split("\n\n")
    expect(page.locator("#cast button")).to_have_text(
        ["Clara Voss 4 mentions, 1 quotationClara", "Mr. Hale 3 mentions"]
    )
    page.locator("#cast button").first.click()
    expect(page.locator("#position")).to_have_text("1 of 4")
    assert lit(page) == ["Clara Voss", "I", "Clara", "She"]
    expect(page.locator("#text .speech.chosen")).to_have_count(1)
    page.keyboard.press("k")
    expect(page.locator("#position")).to_have_text("4 of 4")
    assert lit(page, "#text .current") == ["She"]
    page.locator("#text .mention", has_text="him").click()
    expect(page.locator("#position")).to_have_text("2 of 3")
    assert lit(page) == ["Mr. Hale", "him", "Mr. Hale"]


def test_a_strip_leads_to_that_part_of_a_long_text(opened, page):
    opened({"long": "\n\n".join([SCENE] * 300)})
    strip = page.locator(".strip").first
    strip.click(position={"x": strip.bounding_box()["width"] * 0.75, "y": 5})
    expect(page.locator("#text .current")).to_be_in_viewport()
    at, of = map(int, page.locator("#position").inner_text().split(" of "))
    assert at / of == pytest.approx(0.75, abs=0.02)


def test_text_stays_text_in_each_document(opened, page):
    opened({"<b>a</b>": HOSTILE, "call": as_webvtt(TURNS), "empty": ""})
    assert " ".join(paragraphs(page)) == " ".join(HOSTILE.split())
    expect(page.locator("h1")).to_have_text("<b>a</b>")
    page.select_option("[name=document]", label="call")
    expect(page.locator("#text .speaker")).to_have_text([who for who, _ in TURNS])
    page.select_option("[name=document]", label="empty")
    expect(page.locator("#cast")).to_have_text("None here.")


def test_documents_past_the_limit_are_counted(opened, page, monkeypatch):
    monkeypatch.setattr(reading, "MOST_DOCUMENTS", 2)
    assert "not the other 3" in opened(dict.fromkeys("abcde", SCENE)).err
    expect(page.locator("[name=document] option")).to_have_text(["a", "b"])
    expect(page.locator(".note")).to_contain_text("3 more")
