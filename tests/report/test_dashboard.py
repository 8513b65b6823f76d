from tests.nightly.nights import set_up, write


def test_the_dashboard_leads_from_a_regression_to_its_document(coref, page, tmp_path):
    nightly = set_up(tmp_path)
    write(tmp_path / "response.jsonl", names=15)
    coref(*nightly)
    write(tmp_path / "response.jsonl", pronouns_in=["news"])
    coref(*nightly)
    for kind, words in (("new", "She"), ("fixed", "Bo")):
        page.goto((tmp_path / "history/index.html").as_uri())
        assert page.inner_text("h1") == "Nightly evaluation: failed"
        assert "genre=fiction: he/she" in page.inner_text("tr:has(th.failed)")
        assert page.locator(".trend").count() == 3 and page.locator("circle").count() == 6
        assert "</script>" in page.inner_text(f"section.{kind} li")
        page.click(f"section.{kind} li a")
        assert page.inner_text("#text .mention.anaphor").startswith(words)
