import json
import os
import shutil
import subprocess
import sys

import pytest

from coref_lib.encoder import hub, sessions
from coref_lib.encoder.inference import Ranker
from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.encoder.network import blocks_of
from coref_lib.formats.files import Piece
from coref_lib.models.kinds import ACCURATE, ModelFile
from coref_lib.resolver import InputError, Resolver
from coref_pipelines.io.inputs.finding import Inputs, Split
from coref_pipelines.runners import runner
from coref_schemas.settings import Options, Settings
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


def test_a_string_is_found_again_beyond_the_nearest_spans():
    candidates = [numbers for _, numbers in blocks_of([place % 5900 for place in range(6000)])]
    assert max(map(len, candidates)) < 1500
    assert 99 in candidates[-1] and 100 not in candidates[-1]


def test_the_number_of_threads_changes_no_score(tiny_encoder, tiny_model):
    trained = TrainedNetwork.from_bytes(tiny_model.read_bytes(), "")
    documents = [record.document for record in read(DEV)]
    alone, *others = (Ranker(trained, tiny_encoder, threads=n).rank(documents) for n in (1, 2, 9))
    for rankings in others:
        for one, other in zip(alone, rankings, strict=True):
            assert one.scores.size and other.scores == pytest.approx(one.scores, abs=1e-2)


def test_a_resolver_works_on_in_a_forked_process(tiny_model):
    code = f"""import multiprocessing, pathlib, sys; from coref_lib import Resolver
resolver, text = Resolver.load({str(tiny_model)!r}), pathlib.Path({str(PARAGRAPH)!r}).read_text()
def again():
    global resolver
    found, resolver = resolver.resolve(text).entities, None
    sys.exit(found != wanted)
assert (wanted := resolver.resolve(text).entities)
(child := multiprocessing.get_context("fork").Process(target=again, daemon=True)).start()
child.join(60)
assert child.exitcode == 0, child.exitcode"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_another_encoder_is_refused_and_a_copy_is_not(coref, tiny_encoder, tiny_model, tmp_path):
    predict = "predict", PARAGRAPH, "--model", tiny_model, "--show", "--encoder"
    assert coref(*predict, shutil.copytree(tiny_encoder, tmp_path / "copy")).status == 0
    other = write_tiny_encoder(tmp_path / "other", seed=1)
    for flags in [], ["--runner=DirectRunner"]:
        result = coref(*predict, other, *flags)
        assert result.status == 2 and "that the model was trained with" in result.err


def test_a_damaged_or_later_file_is_refused(tiny_model, tmp_path):
    data = tiny_model.read_bytes()
    later = TrainedNetwork.from_bytes(data, "")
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


def test_training_without_the_extra_names_it(coref, monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    result = coref("train", DEV, "--from", "accurate", "--out", "m")
    assert result.status == 2 and "pip install 'coref-beam[train]'" in result.err


def test_a_gpu_without_its_provider_is_refused_with_what_to_install(coref):
    if "CUDAExecutionProvider" in sessions.onnxruntime.get_available_providers():
        pytest.skip("this ONNX Runtime has the provider")
    result = coref("predict", PARAGRAPH, "--model", "accurate", "--device", "cuda", "--show")
    assert result.status == 2 and "pip install 'onnxruntime-gpu" in result.err


def test_the_cuda_build_without_a_gpu_turns_to_the_cpu_and_keeps_the_output_clean(
    monkeypatch, capsys
):
    if "CUDAExecutionProvider" in (own := sessions.onnxruntime.get_available_providers()):
        pytest.skip("this ONNX Runtime has the provider")
    claimed = ["CUDAExecutionProvider", *own]
    monkeypatch.setattr(sessions.onnxruntime, "get_available_providers", lambda: claimed)
    monkeypatch.setattr(sessions.onnxruntime, "preload_dlls", lambda: print("Failed to load"))
    monkeypatch.setattr(sessions, "_why_no_gpu", sessions._why_no_gpu.__wrapped__)
    assert sessions.device_named("auto") == "cpu"
    with pytest.raises(InputError, match="cannot use a GPU"):
        sessions.device_named("cuda")
    assert capsys.readouterr().out == ""


def test_without_the_hub_the_message_says_what_to_do(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    offline["HF_ASSETS_CACHE"] = str(tmp_path)
    code = "from coref_lib.resolver import Resolver; Resolver.load('accurate')"
    done = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True, text=True)
    assert "pass --encoder FOLDER:\n  hf download FacebookAI/roberta-base" in done.stderr


@pytest.mark.parametrize("name, cause", [("robreta", "no such folder"), (".", "no config.json")])
def test_a_wrong_folder_gets_the_command_that_makes_a_right_one(tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"(?s){cause}.*hf download FacebookAI/.* --revision e2da"):
        Resolver.load("accurate", encoder=name)


def test_the_fast_model_imports_nothing_of_the_networks():
    code = f"""import sys; from coref_pipelines.cli.main import execute
assert execute(["predict", {str(PARAGRAPH)!r}, "--model", "fast", "--show"]) == 0
assert not sys.modules.keys() & {{"torch", "onnx", "onnxruntime", "tokenizers", "safetensors"}}"""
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
    rows = [Piece("rows.jsonl", "named", start=n) for n in range(100)]
    assert shared_among(rows, asked, each) == (workers, threads)


def test_only_a_small_encoder_gets_a_worker_for_each_core():
    model = ModelFile("balanced", options=Options(device="cpu")).load()
    assert model.cores_for_a_worker() == 1
    model.trained = model.trained._replace(encoder=bytes(100 << 20))
    assert model.cores_for_a_worker() == 4


def shared_among(pieces, asked, each):
    inputs = Inputs((), [Split(n, [piece]) for n, piece in enumerate(pieces)], 0, 1 << 30, "")
    own = runner.Runner({}, Settings(workers=asked), "")
    shared, threads = own.sharing_cores(inputs, lambda: each)
    return shared.workers, threads


def test_a_few_long_texts_still_get_all_the_cores(monkeypatch):
    monkeypatch.setattr(runner, "_cores", lambda: 16)
    novels = [Piece(name, "found", start=n) for name in ("a.txt", "b.md") for n in range(9)]
    assert shared_among(novels, None, 1) == (2, 8)


def test_the_bundled_file_is_small():
    assert ACCURATE.stat().st_size < 20e6
