import json

import pytest


def cases(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def assert_counts(coref, key, response, case):
    result = coref("score", key, response, "--json")
    assert result.status == 0, result.err
    found = json.loads(result.out)
    blanc = found["metrics"]["blanc"]
    counts = found["counts"] | {"blanc": [blanc["recall"], 1, blanc["precision"], 1]}
    for metric, expected in case.items():
        if metric in counts:
            assert counts[metric] == pytest.approx(expected, abs=1e-9), (response.name, metric)


def test_the_reference_scorers_own_cases(coref, corpora):
    folder = corpora / "scorer-cases/conll"
    scored = [case for case in cases(folder / "expected.jsonl") if "muc" in case]
    assert len(scored) >= 30
    for case in scored:
        assert_counts(coref, folder / case["key"], folder / case["response"], case)


def test_a_real_systems_output_and_a_key_with_a_doubled_span(coref, corpora):
    for case, folder in zip(
        cases(corpora / "peer/expected.jsonl"), ["peer", "ontogum"], strict=True
    ):
        response = corpora / folder / case["response"]
        assert_counts(coref, corpora / "ontogum" / case["key"], response, case)


def test_the_case_on_which_the_reference_scorer_aborts_gets_a_score_and_a_warning(coref, corpora):
    folder = corpora / "scorer-cases/conll"
    many, one = (coref("score", folder / "TC-A.key", folder / f"TC-A-{n}.response") for n in (9, 8))
    assert (many.status, many.out) == (0, one.out)
    assert "the response repeats a span" in many.err


def test_the_corefud_scorers_cases(coref, corpora):
    folder = corpora / "scorer-cases/corefud"
    all_cases = cases(folder / "expected.jsonl")
    assert len(all_cases) >= 80
    for case in all_cases:
        rules = "--match", case["match"], "--singletons", case["singletons"]
        result = coref("score", folder / case["key"], folder / case["response"], "--json", *rules)
        for name, found in json.loads(result.out)["metrics"].items():
            if name in case:
                assert list(found.values()) == pytest.approx(case[name], abs=1e-9), (name, case)


@pytest.mark.parametrize("key", ["dev.conll", "dev.conllu"])
@pytest.mark.parametrize("response", ["dev.conll", "dev.conllu"])
def test_ontogum_scores_against_itself_alike_in_either_format(coref, corpora, key, response):
    expected = cases(corpora / "peer/expected.jsonl")[1]
    assert_counts(coref, corpora / "ontogum" / key, corpora / "ontogum" / response, expected)


@pytest.mark.parametrize("name", ["litbank", "gum/dev.conllu"])
def test_a_corpus_without_repeated_spans_is_perfect_against_itself(coref, corpora, name):
    result = coref("score", corpora / name, corpora / name, "--json")
    assert {v for m in json.loads(result.out)["metrics"].values() for v in m.values()} == {1}
