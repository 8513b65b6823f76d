"""Takes the manual's pictures of the HTML pages: python -m scripts.screenshots CORPORA"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from playwright.sync_api import Page, sync_playwright

from scripts.corpora import FOLDER, coref
from tests.corpora import ROOT
from tests.manual.following import follow


def report(page: Page, folder: Path, corpora: Path) -> None:
    follow(ROOT / "docs/guides/comparing.md", folder)
    page.goto((folder / "report/errors.html").as_uri() + "#system=old.conll&kind=precision")
    page.get_by_role("row").filter(has_text="the piano").get_by_role("link").first.click()


def dashboard(page: Page, folder: Path, corpora: Path) -> None:
    guide = (ROOT / "docs/guides/nightly.md").read_text(encoding="utf-8")
    (shortened := folder / "guide.md").write_text(guide.partition("![")[0], encoding="utf-8")
    follow(shortened, folder)
    page.goto((folder / "history/index.html").as_uri())


def reading(page: Page, folder: Path, corpora: Path) -> None:
    novel = shutil.copy(corpora / "books/105_persuasion.txt", folder / "Persuasion.txt")
    coref("predict", novel, "--html", folder / "novel.html")
    page.goto((folder / "novel.html").as_uri())
    (speech := page.get_by_text("It was a frightful hour")).click()
    speech.evaluate("it => it.scrollIntoView({block: 'center'})")


@click.command()
@click.argument("corpora", type=FOLDER)
def main(corpora: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for show in (report, dashboard, reading):
            with TemporaryDirectory() as folder:
                page = browser.new_page(viewport={"width": 1280, "height": 760})
                show(page, Path(folder), corpora)
                page.wait_for_timeout(500)  # for scrolling to end
                page.screenshot(path=ROOT / f"docs/images/{show.__name__}.png")


if __name__ == "__main__":
    main()
