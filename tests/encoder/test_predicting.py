import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from coref_lib.encoder import hub
from coref_lib.encoder.model_file import TrainedHeads
from coref_lib.models.kinds import ACCURATE
from coref_lib.resolver import InputError, Resolver
from coref_pipelines.runners import runner
from coref_schemas.settings import Settings
from tests.corpora import SAMPLE, read
from tests.encoder.tiny import write_tiny_encoder

DEV, PARAGRAPH = SAMPLE / "dev.conll", SAMPLE / "paragraph.txt"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def chains(coref, tiny_model):
    def predict(path, *flags):
        result = coref("predict", path, "--model", tiny_model, "--out", "p", "--overwrite", *flags)
        assert result.status == 0, result.err
        return [record.coreference.chains for record in read("p")]

    return predict


def test_gold_chains_change_nothing(coref, chains, tmp_path):
    rows = [
        {"sentences": [r.document.words[a:b] for a, b in r.document.sentences]} for r in read(DEV)
    ]
    coref("convert", DEV, "--out", "gold.jsonl")
    gold = map(json.loads, (tmp_path / "gold.jsonl").read_text().splitlines())
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    bare = chains("in.jsonl")
    rows = [row | {"clusters": key["clusters"]} for row, key in zip(rows, gold, strict=True)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert any(bare) and chains("in.jsonl") == bare


def test_gold_mentions_are_the_only_ones(chains):
    found = chains(DEV, "--gold-mentions", "--with-singletons")
    for record, own in zip(read(DEV), found, strict=True):
        wanted = sorted(span for chain in record.coreference.chains for span in chain)
        assert sorted(span for chain in own for span in chain) == wanted


def test_workers_give_the_result_of_one_process(chains):
    assert chains(DEV, "--workers=2", "--direct_running_mode=multi_processing") == chains(DEV)


def test_odd_texts_are_resolved(tiny_model):
    texts = ["", " \n", "a", "\x00", "x" * 5000, "🙂" * 99, "she and " * 3000, "<s> </s> <pad>"]
    assert [each.text for each in Resolver.load(tiny_model).resolve_many(texts)] == texts


def test_a_string_is_found_again_beyond_the_nearest_spans(tiny_encoder):
    import torch

    from coref_lib.encoder.network import SPAN_SIZE, ArcScorer, Spans
    from coref_lib.encoder.subwords import Subwords

    places = torch.arange(6000)
    strings, codes = places % 5900, torch.zeros(6000, 8)
    columns = torch.zeros(6000, 1), torch.zeros(6000, SPAN_SIZE), codes, codes, strings
    spans, text = Spans(places, places + 1, places, *columns), Subwords(*[places.numpy()] * 8)
    with torch.inference_mode():
        blocks = list(ArcScorer(1)(spans, text, are_mentions=False))
    assert max(len(block.candidates) for block in blocks) < 1500
    assert 99 in blocks[-1].candidates and 100 not in blocks[-1].candidates


def test_integers_give_nearly_the_products_of_floats_despite_a_large_dimension(accurate_extra):
    import torch

    from coref_lib.encoder.precision import Int8Linear

    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 32), torch.randn(2, 40, 64)
    inputs[..., 7] += 80
    with torch.no_grad():
        quantised = Int8Linear(linear, inputs[:1])
        assert (quantised(inputs[1:]) - linear(inputs[1:])).abs().max() < 0.05
        assert torch.equal(quantised(inputs)[1:], quantised(inputs[1:]))


def test_tasks_side_by_side_keep_their_order_and_leave_the_threads_as_they_were(accurate_extra):
    import torch

    from coref_lib.encoder.precision import side_by_side

    def seen(task):
        return task, torch.get_num_threads(), torch.is_inference_mode_enabled()

    before, cpu = torch.get_num_threads(), torch.device("cpu")
    torch.set_num_threads(3)
    try:
        assert side_by_side(seen, range(9), cpu) == [(task, 1, True) for task in range(9)]
        with ThreadPoolExecutor(1) as later:
            assert later.submit(side_by_side, seen, [0], cpu).result() == [(0, 3, True)]
    finally:
        torch.set_num_threads(before)


def test_merged_adapters_give_what_peft_does(tiny_encoder):
    import torch

    from coref_lib.encoder.pretrained import load_pretrained, merge_adapters, with_adapters

    adapted = with_adapters(load_pretrained(tiny_encoder).encoder, rank=4, layers=1)
    own = ((name, w.data) for name, w in adapted.named_parameters() if w.requires_grad)
    weights = {f"encoder.{name}": weight.normal_(std=0.2) for name, weight in own}
    merged, ids = load_pretrained(tiny_encoder).encoder, torch.arange(5, 25)[None]
    assert not torch.allclose(merged(ids)[0], adapted(ids)[0], atol=1e-2)
    merge_adapters(merged, weights)
    assert not weights and torch.allclose(merged(ids)[0], adapted(ids)[0], atol=1e-4)


def test_another_encoder_is_refused_and_a_copy_is_not(coref, tiny_encoder, tiny_model, tmp_path):
    predict = "predict", PARAGRAPH, "--model", tiny_model, "--show", "--encoder"
    assert coref(*predict, shutil.copytree(tiny_encoder, tmp_path / "copy")).status == 0
    other = write_tiny_encoder(tmp_path / "other", seed=1)
    for flags in [], ["--runner=DirectRunner"]:
        result = coref(*predict, other, *flags)
        assert result.status == 2 and "that the model was trained with" in result.err


def test_a_damaged_or_later_file_is_refused(tiny_model, tmp_path):
    data = tiny_model.read_bytes()
    later = TrainedHeads.from_bytes(data, "")
    later.description.format_version = 99
    faults = (
        data[:-1],
        data[:-1] + bytes([data[-1] ^ 1]),
        data.replace(b'rank\\": 16', b'rank\\": 17'),
    )
    for fault, message in [*((each, "damaged") for each in faults), (later.to_bytes(), "upgrade")]:
        (tmp_path / "m").write_bytes(fault)
        with pytest.raises(InputError, match=message):
            Resolver.load("m")


def test_without_the_extra_the_message_names_it(coref, monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    result = coref("predict", PARAGRAPH, "--model", "accurate", "--show")
    assert result.status == 2 and ".[accurate]" in result.err


def test_without_the_hub_the_message_says_what_to_do(accurate_extra, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    code = "from coref_lib.resolver import Resolver; Resolver.load('accurate')"
    done = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True, text=True)
    assert "pass --encoder FOLDER:\n  hf download FacebookAI/roberta-base" in done.stderr


@pytest.mark.parametrize("name, cause", [("robreta", "no such folder"), (".", "no config.json")])
def test_a_wrong_folder_gets_the_command_that_makes_a_right_one(
    accurate_extra, tmp_path, monkeypatch, name, cause
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"(?s){cause}.*hf download FacebookAI/.* --revision e2da"):
        Resolver.load("accurate", encoder=name)


def test_the_fast_model_imports_nothing_of_the_extra():
    code = f"""import sys; from coref_pipelines.cli.main import execute
assert execute(["predict", {str(PARAGRAPH)!r}, "--show"]) == 0
assert not sys.modules.keys() & {{"torch", "transformers", "tokenizers", "safetensors"}}"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("cores", "asked", "each", "workers", "threads"),
    [
        (2, None, 4, 1, 2),
        (16, None, 4, 4, 4),
        (16, 2, 4, 2, 8),
        (2, 3, 4, 3, 1),
        (6, None, 1, 6, 1),
    ],
)
def test_cores_are_shared(monkeypatch, cores, asked, each, workers, threads):
    monkeypatch.setattr(runner, "_cores", lambda: cores)
    shared, given = runner.Runner({}, Settings(workers=asked), "").sharing_cores(
        1 << 30, lambda: each
    )
    assert (shared.workers, given) == (workers, threads)


def test_the_bundled_file_is_small():
    assert ACCURATE.stat().st_size < 20e6
