import re

import pytest

from tests.corpora import SAMPLE

DEV = (SAMPLE / "dev.conll").read_text()
FILES = {
    "good.conll": DEV,
    "cut.conll": "\n".join(DEV.split("\n")[:4]) + "\n",
    "bare.conll": "#begin document (x)\nx 0 0 Oh (1)\nx 0 1 no (1)\n#end document\n",
    "skeleton.conll": "#begin document (x)\nx 0 0 [WORD] NN (NP*) - - - - * -\n#end document\n",
    "unlabelled.conll": re.sub(r"(?m)(?<=\t)[^\t\n]+$", "-", DEV),
    "empty.conll": "",
    "notes.log": "Just words.\n",
    "misspelt.yaml": "train: good.conll\nepoks: 3\n",
    "nested.yaml": "cost:\n  wrong_link: 1\n  false_neww: 3\n",
    "twice.yaml": "seed: 1\nseed: 2\n",
    "typed.yaml": "seed: 1\nepochs: many\n",
    "broken.yaml": "train: [a\nseed: 1\n",
    "code.yaml": "seed: !!python/object/apply:os.getpid []\n",
    "beam.yaml": "beam: {runer: x}\n",
    "imports.yaml": "beam: {runner: [DirectRunner, this.Runner]}\n",
    "builds.yaml": "beam: {setup_file: setup.py}\n",
    "starts.yaml": "beam: {environment_options: [process_command=./mine]}\n",
}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("prepare cut.conll --out out", "cut.conll:4: '#end document' is missing"),
        ("prepare absent.conll --out out", "absent.conll: no such file"),
        ("prepare empty.conll --out out", "empty.conll: the file is empty"),
        ("prepare notes.log --out out", "notes.log: the content is in no known format"),
        ("prepare bare.conll --out out --parser en_nowhere", "spaCy"),
        ("prepare skeleton.conll --out out", "skeleton"),
        (f"prepare {SAMPLE}/dev.conll --out .", "files that coref did not write"),
        ("prepare good.conll --out notes.log/out", "not a writable folder"),
        ("prepare good.conll --out out --runner Nowhere", "'Nowhere' cannot be used"),
        ("prepare good.conll --out out --config beam.yaml", "Beam has no option 'runer'"),
        ("run imports.yaml --out out", "imports.yaml: beam: runner would run code"),
        ("run builds.yaml --out out", "pass --setup_file on the command line"),
        ("run starts.yaml --out out", "environment_options would run code"),
        ("train unlabelled.conll --out out", "no coreference chains"),
        ("train good.conll --out notes.log", "--overwrite"),
        ("train good.conll --out models/", "name a file to write"),
        ("train good.conll --out out --epochs 0", "--epochs: Input should be greater"),
        ("train good.conll --out out --approach rank", "no approach 'rank'"),
        (
            "predict good.conll --out out.conll --model notes.log",
            "notes.log: this is not a coref model",
        ),
        ("predict good.conll --out out.conll --model absent", "absent: no such model"),
        ("predict good.conll --out a.conll --antecedents a.conll --model m", "must be different"),
        ("score good.conll cut.conll", "cut.conll:4: "),
        (
            "run misspelt.yaml --out out",
            "misspelt.yaml:2: there is no setting 'epoks'; did you mean",
        ),
        ("run nested.yaml --out out", "nested.yaml:3: there is no setting 'cost.false_neww'"),
        ("run twice.yaml --out out", "twice.yaml:2: 'seed' is set twice"),
        ("run typed.yaml --out out", "typed.yaml:2: epochs: "),
        ("run broken.yaml --out out", "broken.yaml:2: this is not valid YAML"),
        ("run code.yaml --out out", "code.yaml:1: this is not valid YAML"),
    ],
)
def test_unusable_input_is_one_message_and_leaves_nothing(
    coref, tmp_path, monkeypatch, command, message
):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    result = coref(*command.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err and len(result.err.splitlines()) == 1
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == FILES


def test_a_flag_that_nobody_knows_is_an_error(coref):
    result = coref("train", "x", "--out", "y", "--epoch", "3")
    assert result.status == 2 and "--epochs" in result.err
