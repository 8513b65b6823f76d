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
