import json

import pytest

from tests.release import cases

PINNED = json.loads(cases.PINNED.read_text())


def observe(coref, case, folder, *options):
    def succeed(*arguments):
        result = coref(*arguments, *options)
        assert result.status == 0, result.err
        return result.out

    return case(succeed, folder)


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
    assert observe(coref, cases.ON_THE_SAMPLE[name], cases.SAMPLE, *options) == PINNED[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", cases.ON_ONTOGUM)
def test_results_on_ontogum_are_the_releases(coref, corpora, name):
    assert observe(coref, cases.ON_ONTOGUM[name], corpora / "ontogum") == PINNED[name]
