import json
import re

import pytest
from playwright.sync_api import expect

from coref_lib.documents.antecedent_scores import TOP_CANDIDATES
from coref_lib.error_sets import ErrorSet
from coref_pipelines.cli.main import execute
from tests.corpora import SAMPLE, read
from tests.report.counts import Rows, check_linked_counts
from tests.report.reports import marked, page_of, visit

DEV = str(SAMPLE / "dev.conll")


@pytest.fixture(scope="module")
def report(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    ours, other = str(folder / "ours"), folder / "other.conll"
    other.write_text(re.sub(r"(?m)(?<=\t)\(\d+\)$", "-", (SAMPLE / "dev.conll").read_text()))
    assert execute(["predict", DEV, "--model", str(model), "--out", ours]) == 0
    out = "--out", str(folder / "report")
    assert execute(["analyze", DEV, ours, str(other), "--model", str(model), *out]) == 0
    return folder / "report"


def test_from_the_overview_to_an_error_to_its_mentions(page, report):
    page.goto((report / "index.html").as_uri())
    page.locator("#precision-categories a").first.click()
    page.wait_for_selector("#count:has-text('error')")
    anaphor, antecedent = page.locator("tbody tr").first.locator("td").all_inner_texts()[:2]
    page.locator("tbody a").first.click()
    expect(page.locator(".anaphor")).to_be_in_viewport()
    assert (marked(page, ".anaphor"), marked(page, ".antecedent")) == (anaphor, antecedent)
    expect(page.locator("#arrows .precision.current.head")).to_have_count(1)
    expect(page.locator("#detail")).to_contain_text("precision error")


def test_every_count_is_that_of_the_parquet_rows(page, report):
    rows = Rows(report, ["ours", "other.conll"], lambda name: name.split("/")[0])
    visit(page, report / "index.html")
    assert check_linked_counts(page, rows) > 50
    for record in read(DEV):
        for system in rows.systems:
            visit(page, page_of(report, record.document.id), f"system={system}")
            count = len(rows.where(system=system, document=record.document.id))
            expect(page.locator("#position")).to_have_text(re.compile(f"^{count} errors?$"))


def test_keys_step_through_filtered_errors_and_the_address_shares_the_view(page, report):
    errors = ErrorSet.read(report).filter(system="other.conll", kind="recall")
    first, second, *_, last = errors.filter(document="news/library_flood_0")
    page.goto(page_of(report, "news/library_flood_0").as_uri())
    page.select_option("[name=system]", "other.conll")
    page.select_option("[name=kind]", "recall")
    expect(page.locator("#errors li").first).to_contain_text(first.anaphor_text)
    for key, error in (("j", first), ("j", second), ("k", first), ("k", last)):
        page.keyboard.press(key)
        span = f"{error.anaphor_start}-{error.anaphor_end}"
        expect(page.locator(".anaphor")).to_have_attribute("data-span", span)
    page.reload()
    assert marked(page, ".anaphor") == last.anaphor_text


def test_a_wrong_decision_of_our_model_is_explained_in_words(page, report):
    visit(page, report / "errors.html", "system=ours&cause=wrong+antecedent")
    shown = []
    for address in page.locator("tbody a").evaluate_all("all => all.map(a => a.href)"):
        page.goto("about:blank")
        page.goto(address)
        shown.append(page.inner_text("#detail"))
    assert any("Chosen A" in text and "Right B" in text and "sentence" in text for text in shown)
    assert not any(re.search(r"\w_\w|\b[ab]\.\w", text) for text in shown)


def test_an_antecedent_that_was_never_extracted_is_named_as_the_cause(page, coref, tmp_path):
    key, ours, text = tmp_path / "key.jsonl", tmp_path / "ours", "Ada smiled sadly . She bowed ."
    row = {"id": "a", "sentences": [text.split()], "clusters": [[[2, 2], [4, 4]]]}
    key.write_text(json.dumps(row))
    assert coref("predict", key, "--model", "fast", "--out", ours).status == 0
    assert coref("analyze", key, ours, "--model", "fast", "--out", tmp_path / "r").status == 0
    visit(page, page_of(tmp_path / "r", "a"), "error=recall-4-5")
    expect(page.locator("#verdict")).to_contain_text("no correct antecedent was extracted")
    expect(page.locator("#verdict")).to_contain_text("It never extracted “sadly” (B)")
    expect(page.locator("#weights b")).to_have_text(["Features", "Chosen A"])


def test_the_decisions_in_a_folder_are_drawn_without_being_asked_for(page, report, coref):
    ours, alone = report.with_name("ours"), report.with_name("alone")
    assert coref("analyze", DEV, ours, "--out", alone).status == 0
    visit(page, page_of(alone, "news/library_flood_0"), "arrows=decisions")
    links = sum(len(chain) - 1 for chain in read(ours)[0].coreference.chains)
    expect(page.locator("#arrows .decision.head")).to_have_count(links)
    expect(page.locator("#arrows .guess")).to_have_count(0)
    expect(page.locator("#guessing")).to_be_hidden()


def test_an_encoder_shows_its_top_candidates(page, coref, accurate, tmp_path):
    model = "--model", "accurate"
    assert coref("predict", DEV, *model, "--out", tmp_path / "p").status == 0
    assert coref("analyze", DEV, tmp_path / "p", *model, "--out", tmp_path / "r").status == 0
    visit(page, tmp_path / "r/errors.html", "kind=precision")
    page.locator("tbody a").first.click()
    expect(page.locator("#candidates tr").nth(1)).to_contain_text(marked(page, ".antecedent"))
    chances = [
        int(text.strip("<> %")) for text in page.locator("#candidates td.number").all_inner_texts()
    ]
    assert chances == sorted(chances, reverse=True)
    # They add up to 100 with those left out, none of which is likelier than the fifth shown.
    left_out, rounding = (TOP_CANDIDATES + 1 - len(chances)) * chances[:5][-1], len(chances)
    assert 100 - left_out - rounding <= sum(chances) <= 105


def test_without_a_key_the_entities_are_shown_alone(page, tmp_path):
    assert execute(["analyze", DEV, "--out", str(tmp_path)]) == 0
    page.goto((tmp_path / "index.html").as_uri())
    page.locator(".documents a").first.click()
    page.locator("#response-entities button").first.click()
    expect(page.locator("#text .chosen").nth(1)).to_be_visible()
    expect(page.locator("#errors")).to_have_count(0)


def test_markup_stays_text_and_names_never_become_paths(page, tmp_path):
    name = "../../<img src=x onerror=alert(1)>"
    words = ["</script><script>alert(2)</script>", "<b>&amp;", "<!--", "x"]
    crossing = {"clusters": [[[0, 1], [3, 3]]], "predicted_clusters": [[[1, 2], [3, 3]]]}
    source = tmp_path / "a/b/<i>.jsonl"
    source.parent.mkdir(parents=True)
    source.write_text(
        json.dumps({"id": name, "genre": "<u>", "sentences": [words[:1], words[1:]]} | crossing)
    )
    out = source.with_name("report")
    assert execute(["analyze", str(source), str(source), "--out", str(out)]) == 0
    assert [p for p in tmp_path.rglob("*") if p.is_file() and out not in p.parents] == [source]
    for path in (out / "index.html", out / "errors.html", page_of(out, name)):
        page.goto(path.as_uri())
        expect(page.locator("main")).to_contain_text(name)
        expect(page.locator("main :is(img, i, u, script)")).to_have_count(0)
    assert marked(page, "#text p") == " ".join(words)
    assert marked(page, "[data-span='0-2']") == " ".join(words[:2])
    assert marked(page, "[data-span='1-3']") == " ".join(words[1:3])
