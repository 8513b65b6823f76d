import shutil
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.corpora import FIXTURES, ROOT
from tests.nightly.nights import set_up, write
from tests.report.counts import Rows, check_linked_counts
from tests.report.reports import marked, visit


@pytest.fixture
def dashboard(tmp_path):
    return tmp_path / "history/index.html"


@pytest.fixture
def regression(coref, tmp_path):
    """Bo is fixed once, and the pronouns of fiction are lost."""
    nightly = set_up(tmp_path)
    write(tmp_path / "response.jsonl", names=15)
    coref(*nightly)
    write(tmp_path / "response.jsonl", pronouns_in=["news"])
    assert coref(*nightly).status == 4
    return nightly


def test_the_dashboard_leads_from_a_regression_to_its_document(page, dashboard, regression):
    visit(page, dashboard)
    for kind, word in (("new", "She"), ("fixed", "Bo")):
        expect(page.locator("h1")).to_have_text("Nightly evaluation: failed")
        assert "genre=fiction: he/she" in page.inner_text("tr:has(th.failed)")
        assert page.locator(".trend").count() == 3 and page.locator("circle").count() == 6
        assert "</script>" in page.inner_text(f"section.{kind} li")
        page.click(f"section.{kind} li a")
        expect(page.locator(".anaphor")).to_contain_text(word)
        page.get_by_role("link", name="Dashboard").click()


def test_a_failed_gate_links_to_the_errors_behind_it(page, dashboard, regression):
    visit(page, dashboard)
    page.locator(".gates").get_by_role("link", name="the errors behind it").click()
    expect(page.locator("#count")).to_have_text("16 errors")
    assert set(page.locator("tbody a").all_inner_texts()) == {"She", "her"}


def test_so_does_each_earlier_night_that_failed(coref, page, tmp_path, dashboard, regression):
    write(tmp_path / "response.jsonl", pronouns_in=[])
    assert coref(*regression).status == 4
    write(tmp_path / "response.jsonl")
    assert coref(*regression).status == 0
    _, first, second, _ = sorted(dashboard.parent.glob("runs/*"))
    for place, run, errors in (0, second, 32), (1, first, 16):
        for name, count in (
            ("the errors behind it", 16),
            ("All errors in dev", errors),
            (str(errors), errors),
        ):
            visit(page, dashboard)
            page.locator(".failures").nth(place).get_by_role("link", name=name).last.click()
            expect(page.locator("#count")).to_have_text(f"{count} errors")
            assert run.name in page.url


def test_a_failed_night_of_version_1_links_to_all_its_errors(coref, page, tmp_path, dashboard):
    shutil.copytree(FIXTURES / "version-1/nightly", dashboard.parent)
    (stored,) = dashboard.parent.glob("runs/*/run.json")
    stored.write_text(stored.read_text().replace('"passed"', '"failed"'))
    assert coref(*set_up(tmp_path)).status == 0
    visit(page, dashboard)
    address = f"runs/{stored.parent.name}/sets/dev/report/errors.html#system=tonight"
    expect(page.locator(".failures a")).to_have_attribute("href", address)
    expect(page.locator(".failures")).to_contain_text("CoNLL F1 is at least 30: it is 81.66")


def test_every_count_is_that_of_the_parquet_rows(page, dashboard, regression):
    report = max(dashboard.parent.glob("runs/*/sets/dev/report"))
    rows = Rows(
        report, ["baseline", "tonight"], lambda name: ("news", "fiction")[int(name[1:]) % 2]
    )
    visit(page, dashboard)
    assert check_linked_counts(page, rows) >= 5


def test_a_mention_that_is_wrong_in_another_way_is_not_fixed(coref, page, tmp_path, dashboard):
    nightly, response = set_up(tmp_path), tmp_path / "response.jsonl"
    right = response.read_text()
    response.write_text(right.replace("[8, 8]], [[2, 2], [6, 6]]", "[6, 6], [8, 8]]"))
    coref(*nightly)
    write(response, names=0)
    coref(*nightly)
    visit(page, dashboard)
    expect(page.locator("section.changed h3")).to_contain_text("Still wrong, in another way: 16")
    expect(page.locator("section.changed li").first).to_contain_text("Bo → Bo")
    expect(page.locator("section.fixed")).not_to_contain_text("Bo →")


def test_guesses_are_named_and_so_is_an_error_that_stayed(coref, page, tmp_path, dashboard):
    nightly, response = set_up(tmp_path), tmp_path / "response.jsonl"
    right = response.read_text()
    response.write_text(right.replace(", [8, 8]]", "]"))
    coref(*nightly)
    response.write_text(right.replace(", [8, 8]], [[2, 2], [6, 6]]", "], [[2, 2], [6, 6], [8, 8]]"))
    coref(*nightly)
    visit(page, dashboard)
    recall, precision = page.locator("section.changed li").all_inner_texts()[:2]
    assert "was the same, with no precision error" in recall and "(guessed)" not in recall
    assert "(guessed)" in precision and "was a recall error" in precision


def test_a_night_that_broke_is_shown_with_its_time_and_cause(coref, page, tmp_path, dashboard):
    nightly = set_up(tmp_path)
    coref(*nightly)
    (tmp_path / "key.jsonl").unlink()
    began = datetime.now(UTC)
    assert coref(*nightly).status == 2
    visit(page, dashboard)
    expect(page.locator("h1")).to_have_text("Nightly evaluation: broken")
    expect(page.locator("#cause")).to_contain_text("key.jsonl")
    assert datetime.fromisoformat(page.get_attribute("#started", "datetime")) > began
    expect(page.locator("h2").first).to_have_text("The last run that finished: passed")
    write(tmp_path / "key.jsonl")
    assert coref(*nightly).status == 0
    visit(page, dashboard)
    expect(page.locator(".history td.status")).to_have_text(["passed", "broken", "passed"])


def test_so_is_a_first_night_and_one_that_a_damaged_run_broke(coref, page, tmp_path, dashboard):
    nightly = set_up(tmp_path)
    (tmp_path / "key.jsonl").rename(tmp_path / "away")
    assert coref(*nightly).status == 2
    visit(page, dashboard)
    expect(page.locator("#cause")).to_contain_text("key.jsonl")
    (tmp_path / "away").rename(tmp_path / "key.jsonl")
    assert coref(*nightly).status == 0
    next(dashboard.parent.glob("runs/*/run.json")).write_text("{")
    assert coref(*nightly).status == 2
    visit(page, dashboard)
    expect(page.locator("#cause")).to_contain_text("run.json")


def test_the_dashboard_says_how_old_its_latest_run_is(coref, page, tmp_path, dashboard):
    coref(*set_up(tmp_path))
    for hours, age, is_stale in (5, "5 hours ago", False), (73, "3 days ago", True):
        page.clock.set_fixed_time(datetime.now(UTC) + timedelta(hours=hours))
        visit(page, dashboard)
        expect(page.locator("#age")).to_contain_text(age)
        expect(page.locator("#stale")).to_be_visible(visible=is_stale)


def test_a_night_without_a_figure_is_a_gap_in_a_legible_chart(coref, page, tmp_path, dashboard):
    nightly, response = set_up(tmp_path), tmp_path / "response.jsonl"
    page.set_viewport_size({"width": 375, "height": 667})
    chart = page.locator(".trend").first
    for gaps in 1, 2:
        write(response)
        coref(*nightly)
        response.unlink()
        assert coref(*nightly).status == 4
        visit(page, dashboard)
        for part in "circle", "polyline", "text.gap":
            expect(chart.locator(part)).to_have_count(gaps)
    expect(page.locator(".history .failures").first).to_contain_text("response.jsonl")
    assert chart.locator("text").first.bounding_box()["height"] >= 12
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_nightly_report_explains_the_errors_of_its_model(coref, page, tmp_path, dashboard):
    assert coref("nightly", ROOT / "configs/nightly.yaml", "--out", dashboard.parent).status == 0
    visit(page, dashboard)
    page.get_by_role("link", name="Full report").click()
    page.locator("#precision-categories a").first.click()
    page.locator("tbody a").first.click()
    expect(page.locator("#verdict")).to_contain_text("The model chose")
    assert marked(page, ".antecedent") in page.inner_text("#candidates")
