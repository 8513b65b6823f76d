"""A report on three systems whose errors are known, and ways to read pages."""

import json
import re

from coref_pipelines.cli.main import execute

FILLER = ["It", "rained", "all", "through", "the", "long", "grey", "afternoon", "."]
OPENING = ["Ada", "-LRB-", "a", "cook-LRB-s-RRB-", "-RRB-", "met", "Bo", "."]
CLOSING = ["She", "thanked", "him", "for", "her", "coat", "and", "his", "hat", "."]
SENTENCES = [OPENING, *[FILLER] * 150, CLOSING]
ADA, BO = 0, 6
SHE, HIM, HER, HIS = (len(OPENING) + 150 * len(FILLER) + at for at in (0, 2, 4, 7))
DOCUMENTS = 16
WIDE, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 667}

OLD, NEW, SAME = (f"resolver-of-the-search-team-run-{n}-on-all-the-data.jsonl" for n in (1, 2, 3))
_CHAINS = {
    "key.jsonl": [[ADA, SHE, HER], [BO, HIM, HIS]],
    OLD: [[ADA, HER], [BO, HIS]],
    NEW: [[ADA, SHE, HER, HIM]],  # She is fixed, him is wrong in another way, his is newly wrong
    SAME: [[ADA, HER], [BO, HIS]],
}
_WITHOUT_LABELS = """boxes => boxes.map(box => {
    const copy = box.cloneNode(true);
    copy.querySelectorAll('sub').forEach(label => label.remove());
    return copy.textContent.trim();
}).join(' ')"""


def known_report(folder):
    for name, chains in _CHAINS.items():
        row = {"sentences": SENTENCES, "clusters": [[[w, w] for w in chain] for chain in chains]}
        rows = (row | {"id": f"d{n}", "genre": "ab"[n % 2]} for n in range(DOCUMENTS))
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    inputs = [str(folder / name) for name in _CHAINS]
    assert execute(["analyze", *inputs, "--out", str(folder / "report")]) == 0
    return folder / "report"


def marked(page, selector):
    return page.locator(selector).evaluate_all(_WITHOUT_LABELS)


def page_of(report, document):
    """As summary.json gives it."""
    pages = json.loads((report / "summary.json").read_text())["pages"]
    return report / next(page["path"] for page in pages if page["name"] == document)


def data_in(path):
    return json.loads(re.search('id="data">(.*?)</script>', path.read_text())[1])


def visit(page, path, view=""):
    page.goto("about:blank")
    page.goto(f"{path.as_uri()}#{view}")
