import json
import re

import pytest

from coref_lib import Resolver
from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.models.kinds import FAST
from coref_pipelines.io.work.checkpoints import EncoderCheckpoints
from tests.corpora import SAMPLE, read
from tests.encoder.oracle import assert_as_in_pytorch

TRAIN, DEV = SAMPLE / "train.conll", SAMPLE / "dev.conll"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def losses(result):
    assert result.status == 0, result.err
    return list(map(float, re.findall(r"loss ([\d.]+)", result.err)))


def trained(path):
    return TrainedNetwork.from_bytes(path.read_bytes(), "")


def test_the_loss_falls_and_predict_gives_the_dev_score(coref, tiny_encoder, tmp_path):
    train = "train", TRAIN, "--encoder", tiny_encoder, "--dev", DEV, "--epochs", 12, "--out", "m"
    first, *_, last = losses(coref(*train))
    on_dev = trained(tmp_path / "m").description.training.dev_conll_f1
    assert last < 0.7 * first and len(on_dev) == 12 and max(on_dev) > on_dev[0]
    assert coref("predict", DEV, "--model", "m", "--out", "p.conll").status == 0
    scores = json.loads(coref("score", DEV, "p.conll", "--json").out)
    assert scores["conll_f1"] == pytest.approx(max(on_dev), abs=0.03)


def test_training_goes_on_from_a_model_with_its_encoder(coref, tiny_encoder, tiny_model, tmp_path):
    train = "train", TRAIN, "--epochs", 1
    (afresh,) = losses(coref(*train, "--encoder", tiny_encoder, "--out", "afresh"))
    (going_on,) = losses(coref(*train, "--from", tiny_model, "--out", "m"))
    before, after = trained(tiny_model), trained(tmp_path / "m")
    assert going_on < 0.7 * afresh and after.description.encoder == before.description.encoder
    assert after.description.training.started_from.fingerprint == before.checksum


def test_rehearsal_trains_the_heads_further_and_not_the_adapters(coref, tiny_encoder, tmp_path):
    (tmp_path / "c.yaml").write_text("fine_tuning: {rehearsals: 10}")
    train = "train", TRAIN, "--encoder", tiny_encoder, "--epochs", 1
    assert losses(coref(*train, "--out", "plain")) == losses(
        coref(*train, "--config", "c.yaml", "--out", "m")
    )
    plain, rehearsed = (trained(tmp_path / name).weights for name in ("plain", "m"))
    changed = {name.partition(".")[0] for name, w in plain.items() if (w != rehearsed[name]).any()}
    assert changed == {"spans", "arcs"}
    first, second = (
        losses(coref("train", TRAIN, "--epochs", 1, "--from", m, "--out", f"{m}2"))
        for m in ("plain", "m")
    )
    assert second < first


def test_layers_above_the_depth_are_left_out(coref, tiny_encoder, tmp_path):
    def train(depth, *flags):
        (tmp_path / "c.yaml").write_text(json.dumps({"fine_tuning": {"depth": depth}}))
        return coref("train", TRAIN, "--config", "c.yaml", "--epochs", 1, "--out", depth, *flags)

    assert train(1, "--encoder", tiny_encoder).status == 0
    model = trained(tmp_path / "1")
    assert set(re.findall(r"layer\.(\d+)", " ".join(model.weights))) == {"0"}
    assert_as_in_pytorch(model, tiny_encoder)
    assert coref("train", TRAIN, "--from", "1", "--epochs", 1, "--out", "m").status == 0
    assert trained(tmp_path / "m").description.depth == 1
    assert "depth" in (other := train(2, "--from", "1")).err and other.status == 2
    assert "'depth' is 9, but this encoder has 2 layers" in train(9, "--encoder", tiny_encoder).err


def test_it_is_calibrated_on_dev_or_says_that_it_is_not(coref, tiny_encoder, tmp_path):
    train = "train", TRAIN, "--encoder", tiny_encoder
    assert "gives no confidence" in coref(*train, "--epochs", 1, "--out", "bare").err
    coref(*train, "--epochs", 12, "--dev", TRAIN, "--out", "m")
    assert trained(tmp_path / "m").description.calibration.mentions >= 50


def test_it_is_calibrated_on_what_is_held_out_and_never_learns_that(coref, tiny_model, tmp_path):
    def trained_on(corpus, **held_out):
        config = {"fine_tuning": {"held_out": [{"files": "aside.conll", **held_out}]}}
        (tmp_path / "c.yaml").write_text(json.dumps(config))
        options = "--from", tiny_model, "--epochs", 1, "--config", "c.yaml", "--overwrite"
        return coref("train", corpus, *options, "--out", "m")

    def judged(**held_out):
        assert trained_on(DEV, **held_out).status == 0
        return trained(tmp_path / "m").description.calibration.mentions

    lacking_some = re.sub(r"(?m)(?<=\s)\(1\)$", "-", TRAIN.read_text())
    (tmp_path / "aside.conll").write_text(lacking_some)
    assert 50 <= judged(is_partial=True) < judged()
    result = trained_on(TRAIN)
    assert result.status == 2 and re.search("aside.conll.*also trained on", result.err)


@pytest.mark.filterwarnings("ignore:the model has no calibration")
def test_types_are_learned_from_conllu(coref, tiny_model, tmp_path):
    def types_by(model):
        entities = Resolver.load(str(model)).resolve("\n".join(texts)).entities
        return {entity.type for entity in entities}

    conllu = (SAMPLE / "train.conllu").read_text().replace("Entity = eid", "Entity = eid-etype")
    (tmp_path / "typed.conllu").write_text(re.sub(r"\(e\d+", r"\g<0>-animal", conllu))
    texts = [" ".join(record.document.words) for record in read(TRAIN)]
    coref("train", "typed.conllu", "--from", tiny_model, "--epochs", 4, "--out", "m")
    assert types_by(tmp_path / "m") == {"animal"} and "person" in types_by(tiny_model)
    assert not any(name.startswith("types.") for name in trained(tiny_model).weights)


def test_integers_give_nearly_the_states_and_gradients_of_floats(tiny_encoder):
    import torch

    from coref_lib.encoder.pytorch.integers import in_integers
    from coref_lib.encoder.pytorch.pretrained import load_pretrained

    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip("training uses integers only on x86")
    random = torch.Generator().manual_seed(0)
    rows, gradient = (torch.randn(2, 30, 32, generator=random) for _ in range(2))

    def through(encoder):
        inputs = rows.clone().requires_grad_()
        outputs = encoder.encoder.layer[0].intermediate.dense(inputs)
        return outputs, *torch.autograd.grad(outputs, inputs, gradient)

    rounded = in_integers(load_pretrained(tiny_encoder), torch.arange(3, 60)[None])
    for found, wanted in zip(through(rounded), through(load_pretrained(tiny_encoder)), strict=True):
        assert 1e-4 < (found - wanted).norm() / wanted.norm() < 0.03


@pytest.mark.slow
def test_a_small_encoder_from_the_hub_learns_and_is_found_again(coref, train_extra, tmp_path):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    first, *_, last = losses(coref("train", TRAIN, "--encoder", name, "--epochs", 4, "--out", "m"))
    encoder = trained(tmp_path / "m").description.encoder
    assert last < first and encoder.name == name and len(encoder.revision) == 40
    assert trained(tmp_path / "m").description.line_break == "| "  # its tokeniser drops them
    assert coref("predict", DEV, "--model", "m", "--out", "p.conll").status == 0


def test_resuming_gives_the_same_file(coref, tiny_encoder, tmp_path, monkeypatch):
    train = "train", TRAIN, "--encoder", tiny_encoder, "--dev", DEV, "--epochs", 3
    whole, save = losses(coref(*train, "--out", "whole")), EncoderCheckpoints.save

    def failing(self, epoch, *rest):
        if epoch == 3:
            raise OSError("the disk is full")
        save(self, epoch, *rest)

    with monkeypatch.context() as patched:
        patched.setattr(EncoderCheckpoints, "save", failing)
        assert "--resume continues" in coref(*train, "--out", "m").err
    assert "other 'seed'" in coref(*train, "--out", "m", "--resume", "--seed", 1).err
    state = tmp_path / "m.partial/epochs/0002.state"
    state.write_bytes((kept := state.read_bytes())[:-9])
    assert "this checkpoint is damaged" in coref(*train, "--out", "m", "--resume").err
    state.write_bytes(kept)
    assert losses(coref(*train, "--out", "m", "--resume")) == whole[2:]
    assert (tmp_path / "m").read_bytes() == (tmp_path / "whole").read_bytes()
    assert not (tmp_path / "m.partial").exists()


def test_run_trains_an_encoder_with_further_corpora(coref, tiny_encoder, tmp_path):
    row = {"text": "Ada met Bo. She left.", "clusters": [[[0, 3], [12, 15]], [[8, 10]]]}
    (tmp_path / "few.jsonl").write_text(json.dumps(row))
    further = [{"train": "few.jsonl", "is_partial": True}, {"train": "few.jsonl", "share": 0.5}]
    settings = {"train": str(TRAIN), "dev": str(DEV), "encoder": str(tiny_encoder), "epochs": 2}
    tuning = {"further": further, "sparse_model": "fast", "sparse_share": 1}
    (tmp_path / "c.yaml").write_text(json.dumps(settings | {"fine_tuning": tuning}))
    assert len(losses(coref("run", "c.yaml", "--out", "out"))) == 2
    description, _, mixed_in, _ = trained(tmp_path / "out/model.coref")
    assert mixed_in == FAST.read_bytes()
    assert (description.schemes, description.singleton_scheme) == (2, 1)
    assert (tmp_path / "out/report/index.html").is_file()
    assert "only sparse models" in coref("tune", "c.yaml", "--out", "tuned").err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--approach", "tree"], "only a sparse model has approach"),
        (["--runner", "PortableRunner"], "trained on one machine"),
        (["--encoder", "."], "this encoder has no config.json"),
        (["--encoder", "no/such/folder"], "neither a folder"),
        (["--device", "abacus"], "'auto', 'cpu' or 'cuda'"),
    ],
)
def test_what_cannot_be_trained_is_refused(coref, tiny_encoder, flags, message):
    result = coref("train", TRAIN, "--encoder", tiny_encoder, "--out", "m", *flags)
    assert result.status == 2 and message in result.err, result.err


def test_an_encoders_own_code_is_not_run(coref, tiny_encoder, tmp_path):
    (folder := tmp_path / "custom").mkdir()
    for file in tiny_encoder.iterdir():
        (folder / file.name).write_bytes(file.read_bytes())
    own = {"AutoConfig": "mine.Config", "AutoModel": "mine.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "mine", "auto_map": own}))
    (folder / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    result = coref("train", TRAIN, "--encoder", folder, "--out", "m")
    assert result.status == 2 and "cannot load this encoder" in result.err
    assert not (tmp_path / "ran").exists()
