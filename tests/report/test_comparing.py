"""The report on three systems whose errors are known."""

import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from coref_lib.report.error_report import page_path
from coref_lib.report.pages import labels_of
from tests.report.counts import Rows, check_linked_counts
from tests.report.reports import (
    DOCUMENTS,
    HIM,
    NEW,
    OLD,
    PHONE,
    SAME,
    SHE,
    WIDE,
    known_report,
    marked,
    visit,
)

PAGE, FIRST_ERROR = page_path("d0"), f"error=recall-{SHE}-{SHE + 1}"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return known_report(tmp_path_factory.mktemp("known"))


def listed(page, column=1):
    return set(page.locator(f"tbody td:nth-child({column})").all_inner_texts())


def test_every_count_is_that_of_the_parquet_rows(page, report):
    rows = Rows(report, [OLD, NEW, SAME], lambda name: "ab"[int(name[1:]) % 2])
    visit(page, report / "index.html")
    assert check_linked_counts(page, rows) > 50


@pytest.mark.parametrize(("change", "word"), [("fixed", "She"), ("changed", "him"), ("new", "his")])
def test_fixed_changed_and_newly_wrong_are_told_apart(page, report, change, word):
    visit(page, report / "index.html")
    page.locator(f"#changes a[href*='change={change}']").first.click()
    expect(page.locator("#count")).to_have_text(f"{DOCUMENTS} errors")
    assert listed(page) == {word}


def test_the_overview_says_which_systems_differ_and_no_p_is_zero(page, report):
    visit(page, report / "index.html")
    differing, alike, _ = page.locator("#significance li").all_inner_texts()
    assert ", significant (p < 0.001)" in differing
    assert "+0.00 CoNLL F1, not significant (p = 1.000)" in alike


def test_the_overview_says_what_mending_a_class_would_give(page, report, coref):
    visit(page, report / "index.html")
    best = page.locator(".priorities").first.locator("tr").nth(1).locator("td").all_inner_texts()
    scored = coref("score", report.with_name("key.jsonl"), report.with_name(OLD), "--json")
    gain = 100 - 100 * json.loads(scored.out)["conll_f1"]
    assert best == ["recall: he/she", str(2 * DOCUMENTS), "100.00", f"+{gain:.2f}"]


def test_without_decisions_every_arrow_is_drawn_and_named_as_a_guess(page, report):
    visit(page, report / PAGE, urlencode({"system": NEW, "arrows": "decisions"}))
    expect(page.locator("#arrows .guess.head")).to_have_count(3)
    expect(page.locator("#arrows .decision")).to_have_count(0)
    expect(page.locator("[name=arrows] :checked")).to_have_text("guesses")
    expect(page.locator("#guessing")).to_be_visible()
    page.locator("#errors button:has(.precision)").first.click()
    expect(page.locator("#arrows .current.guess.head")).to_have_count(1)
    expect(page.locator("#detail")).to_contain_text("The antecedent is guessed")


def test_brackets_are_shown_as_brackets(page, report):
    visit(page, report / PAGE)
    assert marked(page, "#text p:first-child") == "Ada ( a cook(s) ) met Bo ."


@pytest.mark.parametrize("path", [PAGE, "errors.html"])
def test_an_unknown_system_in_the_address_is_named(page, report, path):
    visit(page, report / path, f"system=gone&{FIRST_ERROR}")
    expect(page.locator("#complaints")).to_contain_text("There is no system “gone” here")
    expect(page.locator(".anaphor")).to_have_count(0)


@pytest.mark.parametrize("screen", [WIDE, PHONE])
def test_the_text_between_two_mentions_is_folded_and_can_be_opened(page, report, screen):
    page.set_viewport_size(screen)
    visit(page, report / PAGE, FIRST_ERROR)
    for role in ".anaphor", ".antecedent":
        page.locator(role).hover(trial=True)  # so nothing lies over it
        expect(page.locator(".anaphor")).to_be_in_viewport(ratio=1)
        expect(page.locator(".antecedent")).to_be_in_viewport(ratio=1)
    page.click(".fold")
    expect(page.locator("#text [hidden]")).to_have_count(0)


def test_a_filter_holds_in_the_document_for_next_and_previous(page, report):
    visit(page, report / "errors.html", urlencode({"system": NEW, "change": "changed"}))
    page.select_option("[name=kind]", "recall")
    expect(page.locator("#count")).to_have_text(f"{DOCUMENTS} errors")
    page.locator("tbody a").first.click()
    for button in "#next", "#next", "#previous":
        page.click(button)
        expect(page.locator("#position")).to_have_text("1 of 1 in this document")
        assert marked(page, ".anaphor") == "him"
    page.click("#chips button")
    page.click("#next")
    expect(page.locator(".anaphor")).to_contain_text("his")


def test_the_list_says_whose_errors_the_fixed_ones_are(page, report):
    visit(page, report / "errors.html", urlencode({"system": NEW, "change": "fixed"}))
    expect(page.locator("#count")).to_have_text(re.compile("^0 errors. Fixed .* under .*1"))
    page.select_option("[name=system]", OLD)
    expect(page.locator("#count")).to_have_text(f"{DOCUMENTS} errors")


@pytest.mark.parametrize("way", ["back", "link"])
def test_the_way_back_leads_to_the_same_row_with_its_focus(page, report, way):
    visit(page, report / "errors.html", "kind=recall")
    row = page.locator("tbody a").nth(70)
    row.click()
    page.click("#next")
    page.go_back() if way == "back" else page.click("#to-errors")
    expect(row).to_be_focused()
    expect(row).to_be_in_viewport()
    expect(page.locator("#count")).to_have_text(f"{6 * DOCUMENTS} errors")


@pytest.mark.parametrize("marks", ["both", "key", "response"])
def test_no_choice_of_marks_hides_the_selected_mention(page, report, marks):
    visit(page, report / PAGE, FIRST_ERROR)
    page.select_option("[name=marks]", marks)
    expect(page.locator(".anaphor.key-only")).to_have_css("outline-style", "solid")
    expect(page.locator(".anaphor")).to_be_in_viewport()


@pytest.mark.parametrize("screen", [WIDE, PHONE])
def test_picking_an_entity_keeps_the_readers_place(page, report, screen):
    page.set_viewport_size(screen)
    visit(page, report / PAGE, FIRST_ERROR)
    place = page.locator(".anaphor").bounding_box()
    page.click(".anaphor")
    expect(page.locator("#entity")).to_have_text("K1 Ada 3 mentions")
    page.locator("#key-entities button").nth(1).dispatch_event("click")
    expect(page.locator("#entity")).to_have_text("K2 Bo 3 mentions")
    assert page.locator(".anaphor").bounding_box() == place
    page.click("#next-mention")
    expect(page.locator(".reached")).to_be_in_viewport()
    assert marked(page, ".reached") == "him"
    page.click("#next")
    expect(page.locator("#position")).to_have_text("2 of 2 in this document")


def test_dropping_an_error_opens_the_folds_without_a_jump(page, report):
    visit(page, report / PAGE, FIRST_ERROR)
    place = page.locator("[data-span='0-1']").bounding_box()
    page.keyboard.press("Escape")
    expect(page.locator(".fold")).to_have_count(0)
    assert page.locator("[data-span='0-1']").bounding_box() == place


def test_another_system_keeps_the_filters_and_the_anaphor(page, report):
    visit(
        page, report / "errors.html", urlencode({"system": OLD, "kind": "recall", "document": "d3"})
    )
    page.get_by_role("link", name="him").click()
    expect(page.locator("#position")).to_have_text("2 of 2 in this document")
    page.select_option("[name=category]", "he/she")
    page.select_option("[name=system]", NEW)
    expect(page.locator("#detail")).to_contain_text("also in …1…")
    expect(page.locator(".anaphor")).to_have_attribute("data-span", f"{HIM}-{HIM + 1}")
    page.click("#to-errors")
    expect(page.locator("#count")).to_have_text("2 errors")
    menus = [page.input_value(f"[name={name}]") for name in ("system", "kind", "category")]
    assert menus == [NEW, "recall", "he/she"] and listed(page, 8) == {"d3"}


def test_a_shared_error_is_not_also_called_wrong_in_another_way(page, report):
    place = f"{HIM}-{HIM + 1}"
    visit(page, report / PAGE, urlencode({"system": NEW, "error": f"recall-{place}"}))
    facts = page.locator("#detail p").first
    expect(facts).to_contain_text("also in …1…, where the anaphor has no precision error")
    expect(facts).not_to_contain_text("another way")
    page.keyboard.press("j")
    expect(facts).to_have_text(re.compile("^precision error .* wrong in another way in …1…$"))
    expect(facts).not_to_contain_text("also in")


def test_a_link_to_an_error_lasts_when_documents_are_added(page, report, coref, tmp_path):
    visit(page, report / "errors.html", urlencode({"system": OLD, "document": "d3"}))
    link = page.locator("tbody a").last.get_attribute("href")
    for name in "key.jsonl", OLD:
        rows = report.with_name(name).read_text().splitlines(keepends=True)
        (tmp_path / name).write_text(rows[0].replace('"d0"', '"added"') + "".join(rows[:4]))
    coref("analyze", tmp_path / "key.jsonl", tmp_path / OLD, "--out", tmp_path / "r")
    page.goto(f"{(tmp_path / 'r').as_uri()}/{link}")
    expect(page.locator("h1")).to_have_text("d3")
    assert marked(page, ".anaphor") == "him"


def test_a_document_can_be_read_with_the_keyboard_alone(page, report):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    visit(page, report / PAGE, "kind=recall&category=he/she&also=" + SAME)
    page.focus("#chips button")
    press("Enter")
    expect(page.locator("#chips button")).to_have_count(0)
    expect(page.locator("[name=arrows]")).to_be_focused()
    press("Tab", "Tab", "Tab", "Tab", "End", "Enter")  # two buttons, the list's heading, the list
    expect(page.locator("#position")).to_have_text("2 of 2 in this document")
    expect(page.locator("#errors button").last).to_be_focused()
    press("Tab", "Enter", "Tab", "ArrowDown")
    for is_picked in "true", "false":
        press("Enter")
        expect(page.locator("#key-entities :focus")).to_have_attribute("aria-current", is_picked)
    press("e")
    expect(page.locator("#entity")).to_have_text("K2 Bo 3 mentions")
    press("p")
    expect(page.locator("#entity")).to_have_text("K2 Bo 1 of 3")
    press("s")
    expect(page.locator("[name=system]")).to_have_value(NEW)
    page.focus("[name=marks]")
    press("k")
    expect(page.locator("#position")).to_have_text("2 of 2 in this document")
    expect(page.locator("[name=marks]")).to_have_value("both")


def test_a_key_acts_on_what_the_key_before_it_did_however_soon_it_comes(page, report):
    visit(page, report / PAGE, "error=recall-1360-1361")
    page.evaluate("""for (const key of "ep")
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}))""")
    expect(page.locator("#entity")).to_have_text("K2 Bo 1 of 3")


def test_long_names_are_short_and_distinct_on_a_phone(page, report):
    page.set_viewport_size(PHONE)
    visit(page, report / "index.html")
    assert page.locator(".cards h3").all_inner_texts()[:3] == ["…1…", "…2…", "…3…"]


@pytest.mark.parametrize(
    "names",
    [
        ["a" * 40 + n + "a" * 40 for n in "12"],
        ["out/" + "x" * 30, "out/" + "x" * 30 + "/more"],
        ["a" * 30, "a" * 10 + "…" + "a" * 10],
    ],
)
def test_labels_stay_distinct(names):
    labels = labels_of(names).values()
    assert len({*labels}) == len(names) and max(map(len, labels)) < 25


def test_like_names_keep_what_tells_them_apart_beside_an_unlike_one():
    names = ["theirs", *(f"our-nightly-candidate-{it}-2026-12-29" for it in ("fast", "accurate"))]
    assert [*labels_of(["x" * 30, *names]).values()][1:] == ["theirs", "…fast…", "…accurate…"]


@pytest.mark.parametrize("path", ["index.html", "errors.html", PAGE])
def test_pages_follow_the_colour_scheme_and_fit_a_phone(page, report, path):
    page.set_viewport_size(PHONE)
    visit(page, report / path)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for scheme, paper in ("light", "rgb(255, 255, 255)"), ("dark", "rgb(20, 24, 31)"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", paper)
