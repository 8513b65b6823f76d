"""The manual says what the product does. tests/clusters/ follows the guide to clusters."""

import re
import shlex

import pytest

from coref_pipelines.cli.main import coref as cli
from coref_schemas import records
from scripts import reference
from tests.corpora import ROOT
from tests.manual.following import PAGES, blocks_of, follow, is_as_shown

NEEDS = {"resolving.md": "multilingual", "python.md": "spacy"}
WITH_EXAMPLES = [
    page
    for page in PAGES
    if page.name != "clusters.md"
    and any(block.language in ("console", "python") for block in blocks_of(page))
]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_reader_sees_the_output_that_the_page_shows(page, tmp_path, request):
    if page.name in NEEDS:
        request.getfixturevalue(NEEDS[page.name])
    follow(page, tmp_path)


@pytest.mark.parametrize(
    "example", ["$ echo 61.5\n66.7\n", "$ echo a; echo b\na\n", "$ false\n", "$ false\n$ true\n"]
)
def test_a_page_that_shows_something_else_fails(example, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```console\n{example}```\n")
    with pytest.raises(AssertionError):
        follow(page, tmp_path)


def test_only_times_and_confidences_may_differ():
    assert is_as_shown("epoch 1: 13.4 s\nAnn,0.997", "epoch 1: 0.1 s\nAnn,0.994")
    assert not is_as_shown("F1 80.88 0.5040", "F1 80.88 0.5041")


@pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.name)
def test_the_generated_parts_are_up_to_date(page):
    assert text_of(page) == reference.up_to_date(text_of(page)), "run python -m scripts.reference"


def test_the_commands_that_cannot_be_run_here_are_well_formed():
    blocks = (block for page in PAGES for block in blocks_of(page) if block.language == "sh")
    script = "".join(block.text for block in blocks).replace("\\\n", "")
    lines = re.findall(r"(?m)^coref (.*)", script)
    assert len(lines) > 10
    for name, *arguments in map(shlex.split, lines):
        cli.commands[name].make_context(name, arguments)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^```.*?^```", "", text_of(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_and_picture_is_linked():
    linked = {ROOT / "README.md"}
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", text_of(page)):
            linked.add(target := (page.parent / path).resolve() if path else page)
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors_of(target), (page.name, path, anchor)
    assert {*PAGES, *(ROOT / "docs/images").iterdir()} <= linked


def test_the_readme_has_the_figures_of_the_benchmarks():
    row = r"(?m)^\| `(\w+)`.*\| ([\d.]+)[^|]*\| ([\d,]+) \|$"
    headline = re.findall(row, text_of("README.md"))
    assert len(headline) == 4 and {*headline} <= {*re.findall(row, text_of("docs/benchmarks.md"))}


@pytest.mark.parametrize(
    ("flag", "columns"),
    [
        ("entities", records.ENTITIES),
        ("mentions", records.ENTITY_MENTIONS.names),
        ("quotations", records.QUOTATIONS),
        ("sentences", records.SENTENCES),
        ("chunks", records.CHUNKS),
        ("corpus-entities", records.CORPUS_ENTITIES),
    ],
)
def test_the_reference_lists_the_columns_of_each_table(flag, columns):
    (row,) = re.findall(rf"\| `--{flag}` \|(.*)", text_of("docs/reference/output.md"))
    assert re.findall(r"`(\w+)`", row) == [*columns]
