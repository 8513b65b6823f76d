"""The accuracy, speed and memory of `accurate`."""

import time
from functools import partial
from unittest import mock

from benchmarks.harness import Bench, conll_f1, coref, write_rows
from coref_lib.encoder import inference
from coref_lib.encoder.hub import encoder_folder
from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.models.kinds import ACCURATE
from coref_pipelines.cli.main import execute
from tests.corpora import read

_MODEL = "--model", "accurate", "--overwrite"


def accurate(bench: Bench) -> None:
    """On each view of OntoGUM dev, and on its raw text in float32."""
    for view in map(bench.ontogum, ("dev.conll", "dev.conllu", "dev-text.jsonl")):
        run = coref("predict", view, *_MODEL, "--out", out := bench.folder / f"out{view.suffix}")
        print(f"{view.name}: F1 {conll_f1(view, out):.2f}, {run}")
    with mock.patch.object(inference, "Ranker", partial(inference.Ranker, in_integers=False)):
        execute(["predict", str(view), *_MODEL, "--out", str(out), "--workers", "1"])
    print(f"{view.name} in float32: F1 {conll_f1(view, out):.2f}")


def _plain_pass(texts: list[str]) -> float:
    """The seconds that transformers takes in float32, once it is loaded, in windows of 512."""
    import torch
    from transformers import AutoTokenizer

    from coref_lib.encoder.pytorch.pretrained import load_pretrained

    about = TrainedNetwork.from_bytes(ACCURATE.read_bytes(), "").description
    folder = encoder_folder(about.encoder.name, about.encoder.revision)
    tokenizer, encoder = AutoTokenizer.from_pretrained(folder), load_pretrained(folder, about.depth)
    encoder.set_attn_implementation("sdpa")
    began = time.perf_counter()
    with torch.inference_mode():
        for text in texts:
            windows = tokenizer(
                text, max_length=512, truncation=True, return_overflowing_tokens=True
            )
            for ids in windows["input_ids"]:
                encoder(torch.tensor([ids]))
    return time.perf_counter() - began


def _novel(bench: Bench) -> str:
    return (bench.corpora / "books/105_persuasion.txt").read_text(encoding="utf-8")


def accurate_speed(bench: Bench) -> None:
    """The whole command on OntoGUM dev and on a novel, before and after the encoder alone."""
    dev = [record.document.raw_text for record in read(bench.ontogum("dev-text.jsonl"))]
    for texts in dev, [_novel(bench)]:
        path = write_rows(bench.folder / "texts.jsonl", [{"text": text} for text in texts])
        command = "predict", path, *_MODEL, "--out", bench.folder / "out.jsonl"
        before, plain, after = coref(*command), _plain_pass(texts), coref(*command)
        print(f"{before.words:,} words, the encoder alone: {plain:.1f} s")
        for run in before, after:
            speed = f"{run.words / run.seconds:,.0f} words/s"
            print(f"the command: {run}, {speed}, {plain / run.seconds:.2f} times as fast")


def accurate_long(bench: Bench) -> None:
    """A quarter of a novel, and then all of it, as one text."""
    novel = _novel(bench)
    for text in novel[: len(novel) // 4], novel:
        (path := bench.folder / "novel.txt").write_text(text, encoding="utf-8")
        run = coref("predict", path, *_MODEL, "--out", bench.folder / "novel.jsonl")
        print(f"{run.words:,} words: {run}, of one process {run.largest_megabytes:,.0f} MB")
