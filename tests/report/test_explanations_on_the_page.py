"""What a page says of each error, against the Parquet rows and the links that `predict` wrote."""

import re

import pytest
from playwright.sync_api import expect

from coref_lib.error_sets import ErrorSet
from coref_pipelines.cli.main import execute
from tests.corpora import SAMPLE
from tests.report.reports import PHONE, WIDE, data_in, page_of, visit

MODELS = "fast", "balanced"
_SEEN = """async (address) => {
    location.hash = address;
    await new Promise(done => addEventListener("hashchange", done, {once: true}));
    const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
    const cells = (row) => [...row.children].map(cell => cell.textContent);
    const isSeen = ([line]) => line?.top >= 0 && line.bottom <= roomForText();
    const seen = (name) => all(`#text .${name}`, b => isSeen(b.getClientRects()) && b.dataset.span);
    const lit = (name) => [...new Set(seen(name))].filter(Boolean);
    const letters = all("#text [data-letter]", box => [box.dataset.letter, box.dataset.span]);
    return {
        anaphor: lit("anaphor"), antecedent: lit("antecedent"), rivals: lit("rival"),
        letters: Object.fromEntries(letters),
        verdict: byId("verdict").textContent,
        rows: all("#candidates tr:has(td)", cells),
        headings: all("#weights b .letter", letter => letter.textContent),
        features: all("#weights details div.line", cells),
        scores: all("#weights .total > :not(:first-child)", cell => cell.textContent),
    };
}"""


def analysed(key, folder):
    for model in MODELS:
        assert execute(["predict", str(key), "--model", model, "--out", str(folder / model)]) == 0
    flags = [it for model in MODELS for it in ("--model", model)]
    responses = (str(folder / model) for model in MODELS)
    assert execute(["analyze", str(key), *responses, *flags, "--out", str(folder / "report")]) == 0
    return folder / "report"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return analysed(SAMPLE / "dev.conll", tmp_path_factory.mktemp("explained"))


def number(text):
    return float(text.replace("−", "-") or 0)


def each_error_as_seen(page, report, system):
    for name, errors in ErrorSet.read(report).filter(system=system).group_by("document").items():
        visit(page, path := page_of(report, name))
        listed = next(it for it in data_in(path)["systems"] if it["name"] == system)["errors"]
        for error, row in zip(errors, listed, strict=True):
            yield error, page.evaluate(_SEEN, f"system={system}&error={row['id']}")


def check_mentions(error, seen):
    """The error's antecedent is lit, named and listed, and what rivals it is on the screen too."""
    antecedent = f"{error.antecedent_start}-{error.antecedent_end}"
    assert seen["anaphor"] == [f"{error.anaphor_start}-{error.anaphor_end}"]
    assert seen["antecedent"] == [antecedent]
    if not seen["rows"]:
        assert error.cause == "not extracted"
        return
    assert seen["letters"].keys() == {row[0] for row in seen["rows"]} - {""}
    named = [seen["letters"][letter] for letter in re.findall(r"” \(([A-I])\)", seen["verdict"])]
    assert antecedent in named and {*named} - {antecedent} == {*seen["rivals"]}
    marks = {seen["letters"].get(letter): marks.split() for letter, _, marks, _ in seen["rows"]}
    assert ("right" in marks[antecedent]) == (error.kind == "recall")
    assert ("chosen" in marks[antecedent]) == (error.kind == "precision")


def check_numbers(error, seen):
    chances = [int(row[3].strip("<> %")) for row in seen["rows"] if row[3].endswith("%")]
    assert chances == sorted(chances, reverse=True) and sum(chances) <= 100 + len(chances)
    assert not seen["rows"] or "chosen" in seen["rows"][0][2]
    assert len({words for words, *_ in seen["features"]}) == len(seen["features"])
    for column, (letter, score) in enumerate(zip(seen["headings"], seen["scores"], strict=True), 1):
        weights = [number(line[column]) for line in seen["features"]]
        assert sum(weights) == pytest.approx(number(score), abs=0.05 * len(weights))
        if seen["letters"][letter] == seen["antecedent"][0]:
            assert number(score) == pytest.approx(error.score, abs=0.06)


@pytest.mark.parametrize(("system", "screen"), [("fast", PHONE), ("balanced", WIDE)])
def test_each_error_is_explained_by_the_mentions_that_are_lit(page, report, system, screen):
    page.set_viewport_size(screen)
    found = list(each_error_as_seen(page, report, system))
    for error, seen in found:
        check_mentions(error, seen)
        check_numbers(error, seen)
    assert any(seen["rivals"] for _, seen in found)
    assert any(seen["features"] for _, seen in found) == (system == "fast")


def test_the_keyboard_finds_each_candidate_and_opens_the_features(page, report):
    path = page_of(report, "news/library_flood_0")
    errors = data_in(path)["systems"][0]["errors"]
    error = max(errors, key=lambda error: len(error["explanation"]["candidates"]))
    letters = [letter for letter, *_ in error["explanation"]["candidates"] if letter]
    page.set_viewport_size(PHONE)
    visit(page, path, f"error={error['id']}")
    page.locator("#weights summary").first.press("Enter")
    for letter in letters:
        page.keyboard.press("c")
        expect(page.locator("#candidates [aria-pressed=true]")).to_have_attribute("value", letter)
        expect(page.locator(f"[data-letter={letter}]:is(.rival, .antecedent)")).to_be_in_viewport()
    expect(page.locator("#weights details div.line").first).to_be_visible()
    assert len(letters) > 1
