import json

import pytest

from tests.release import cases

PINNED = json.loads(cases.PINNED.read_text())


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "options", [(), pytest.param(("--runner=DirectRunner",), marks=pytest.mark.slow, id="Beam")]
)
@pytest.mark.parametrize("name", cases.ON_THE_SAMPLE)
def test_results_on_the_sample_are_the_releases(coref, request, name, options):
    if name == "raw text":
        request.getfixturevalue("spacy")
    assert cases.observe(coref, cases.ON_THE_SAMPLE[name], cases.SAMPLE, *options) == PINNED[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", cases.ON_ONTOGUM)
def test_results_on_ontogum_are_the_releases(coref, corpora, name):
    assert cases.observe(coref, cases.ON_ONTOGUM[name], corpora / "ontogum") == PINNED[name]
