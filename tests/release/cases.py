"""What the first release gave, to the bit. Each case runs in an empty working folder.

    python -m tests.release.cases PATH/TO/ITS/coref

records `pinned.json` from an installation of that release, and from no other.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

PINNED = Path(__file__).with_name("pinned.json")
SAMPLE = Path(__file__).parents[2] / "configs/sample"
ITS_MODEL = "--model", Path(__file__).parents[1] / "fixtures/version-1/bundled.coref"
EXTENDED = "--features", "extended"  # its default
# Fields that came later, and the last, which has changed on purpose.
LATER = "confidence", "type", "entity_type", "edits", "resolved_text"
TEXTS = [
    "Marie Curie moved to Paris in 1891. She studied physics there, and her work won prizes.",
    "The council met on Monday.\r\n\r\nIt asked Tom Baker to speak, but he said that he was ill.",
    None,
]


def digest(value):
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
    data = re.sub(rb"coref-beam:[\d.]+", b"coref-beam:0.1.0", data)  # in the signature of a score
    return hashlib.sha256(data).hexdigest()[:20]


def text(path):
    if str(path).endswith(".conllu"):
        with_the_releases_ids(path)
    return digest(Path(path).read_bytes())


def with_the_releases_ids(path):
    """It wrote GRP where the input had eid, which the validator of CoNLL-U refuses."""

    def counted_from_1(document):
        before = min(map(int, re.findall(r"Entity=\S*?e(\d+)", document)), default=1) - 1
        number = partial(re.sub, r"(?<=[=()])e(\d+)", lambda id: str(int(id[1]) - before))
        return re.sub(r"Entity=[^|\s]+", lambda cell: number(cell[0]), document)

    whole = Path(path).read_text()
    if "= eid-" in whole:
        documents = re.split("(?=# newdoc)", whole.replace("= eid-", "= GRP-"))
        Path(path).write_text("".join(map(counted_from_1, documents)))


def without_trees(path):
    """It composed no universal tags, trees or heads, and left slashes in a sentence's id."""
    with_the_releases_ids(path)
    whole = Path(path).read_text().replace("GRP-etype-head-other", "GRP")
    whole = re.sub(r"(?m)^(\d+\t\S+\t_)\t\S+(\t\S+\t_)\t\d+\t\S+", r"\1\t_\2\t_\t_", whole)
    whole = re.sub(r"(sent_id = [a-z]+)_", r"\1/", re.sub(r"(\(\d+)--\d+", r"\1", whole))
    Path(path).write_text(whole)


def rows(path, columns=None):
    return digest(pq.read_table(path, columns=columns).to_pylist())


def mentions(path, *unpinned):
    """Without the columns that came later."""
    return rows(path, [n for n in pq.read_table(path).column_names if n not in LATER + unpinned])


def results(path):
    def released(fields):
        return {name: value for name, value in fields.items() if name not in LATER}

    lines = [
        json.loads(line, object_hook=released) for line in Path(path).read_bytes().splitlines()
    ]
    return digest("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode())


def trained(path):
    table = pq.read_table(path)
    training = json.loads(table.schema.metadata[b"coref_model"])["training"]
    weights = b"".join(table[name].to_numpy().tobytes() for name in ("slot", "weight"))
    kept = ("counts", "fingerprint", "epoch", "dev_conll_f1")
    return {"weights": digest(weights)} | {name: training[name] for name in kept}


def scored(coref, key, response, *options):
    summary = json.loads(coref("score", key, response, "--json", *options))
    return {"conll_f1": summary["conll_f1"], "all": digest(summary)}


def _as_released(systems):
    """The release counted an error that became another as both fixed and new."""
    for system in systems:
        for later in ("conll_f1_if_mended", "conll_p_values"):
            system.pop(later, None)
        for kind, counts in system.get("against_first", {}).items():
            fixed, new = (it[f"{kind}_errors"] - counts["common"] for it in (systems[0], system))
            system["against_first"][kind] = {"common": counts["common"], "fixed": fixed, "new": new}


def analysed(coref, *arguments):
    """With a model, the release gave some links the score of another candidate with their span."""
    unpinned = ["score"] * ("--model" in arguments)
    coref("analyze", *arguments, "--out", "report", "--overwrite")
    summary = json.loads(Path("report/summary.json").read_text())
    _as_released(summary["systems"])
    for number, page in enumerate(summary["pages"]):  # the release numbered them
        page["path"] = f"pages/{number}.html"
    # The release said this of its own links, where two mentions shared a span.
    summary["notes"] = [note for note in summary["notes"] if "do not span" not in note]
    return {
        "errors": [[s["recall_errors"], s["precision_errors"]] for s in summary["systems"]],
        "summary": digest(summary),
        "rows": mentions("report/errors", *unpinned) if summary["has_key"] else None,
    }


def training(coref, folder, suffix, **settings):
    dev, out = folder / f"dev.{suffix}", f"p.{suffix}"
    Path("c.yaml").write_text(
        json.dumps({"epochs": 2, "shards": 3, "features": "extended"} | settings)
    )
    coref("train", folder / f"train.{suffix}", "--dev", dev, "--config", "c.yaml", "--out", "m")
    gold = ["--gold-mentions"] * settings.get("gold_mentions", False)
    coref("predict", dev, "--model", "m", "--out", out, "--antecedents", "a.parquet", *gold)
    return {"model": trained("m"), "predictions": text(out), "decisions": rows("a.parquet")}


def records(coref, folder):
    coref("prepare", folder / "train.conll", "--out", "prepared", *EXTENDED)
    coref("train", "prepared", "--epochs", 2, "--shards", 2, "--out", "m", *EXTENDED)
    coref("predict", "prepared", "--model", "m", "--out", "p")
    columns = [n for n in pq.read_table("prepared/documents").column_names if n != "source_path"]
    named = mentions("p/mentions", "entity_name")  # the release's names kept trailing phrases
    manifests = Path("p/manifest.json"), Path("prepared/manifest.json")
    return {
        "documents": rows("prepared/documents", columns),
        "tables": [rows("prepared/mentions"), rows("prepared/features"), named],
        "counts": [json.loads(manifest.read_text())["counts"] for manifest in manifests],
        "model": trained("m"),
        "scores": scored(coref, "prepared", "p"),
    }


def evaluation(coref, folder, suffix):
    dev, out = folder / f"dev.{suffix}", f"p.{suffix}"
    coref("predict", dev, "--out", out, "--antecedents", "links", *ITS_MODEL)
    coref("predict", dev, "--out", "p.jsonl", "--with-singletons", *ITS_MODEL)
    detail = "--by", "genre", "--per-document", "--bootstrap", 100
    return {
        "predictions": [text(name) for name in (out, "p.jsonl", "links")],
        "scores": scored(coref, dev, out, *detail),
        "by head": scored(coref, dev, "p.jsonl", "--match", "head", "--singletons", "drop"),
        "comparison": digest(json.loads(coref("compare", dev, out, "p.jsonl", "--json"))),
        "analysis": analysed(coref, dev, out, "p.jsonl", "--antecedents", "links", "--pages", 3),
    }


def explanation(coref, folder):
    coref("train", folder / "train.conll", "--epochs", 1, "--out", "m", *EXTENDED)
    coref("predict", folder / "dev.conll", "--model", "m", "--out", "p.conll")
    coref("convert", "p.conll", "--out", "p.conllu")
    without_trees("p.conllu")
    return {
        "converted": text("p.conllu"),
        "explained": analysed(coref, folder / "dev.conll", "p.conll", "--model", "m"),
        "without a key": analysed(coref, "p.conllu", "--pages", 2),
    }


def raw_text(coref, folder):
    lines = (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(TEXTS))
    Path("rows.jsonl").write_text("".join(lines))
    options = *ITS_MODEL, "--replace-pronouns", "--mentions", "m.parquet"
    shown = coref("predict", "rows.jsonl", "--out", "p.jsonl", "--show", *options)
    return {"shown": shown, "predictions": results("p.jsonl"), "mentions": mentions("m.parquet")}


def _classic(approach, suffix="conll"):
    return partial(training, suffix=suffix, features="classic", approach=approach)


ON_THE_SAMPLE = {
    "extended, CoNLL-2012": partial(training, suffix="conll"),
    "extended, CoNLL-U, singletons": partial(training, suffix="conllu", with_singletons=True),
    "extended, gold mentions": partial(training, suffix="conll", gold_mentions=True, shards=1),
    "classic ranking, CoNLL-U": _classic("ranking-latent", "conllu"),
    **{f"classic {name}": _classic(name) for name in ("pair", "tree", "graph", "hypergraph")},
    "prepared records": records,
    "evaluation, CoNLL-2012": partial(evaluation, suffix="conll"),
    "explanations": explanation,
    "raw text": raw_text,
}
ON_ONTOGUM = {
    "OntoGUM: extended, CoNLL-U": partial(training, suffix="conllu"),
    "OntoGUM: classic, CoNLL-2012": _classic("ranking-latent"),
    "OntoGUM: evaluation, CoNLL-U": partial(evaluation, suffix="conllu"),
}


def observe(coref, case, folder, *options):
    def succeed(*arguments):
        result = coref(*arguments, *options)
        assert result.status == 0, result.err
        return result.out

    return case(succeed, folder)


def record(program):
    def coref(*arguments):
        return subprocess.check_output([program, *map(str, arguments)]).decode()

    pinned, ontogum = {}, Path(os.environ["COREF_CORPORA"]).resolve() / "ontogum"
    for cases, folder in ((ON_THE_SAMPLE, SAMPLE), (ON_ONTOGUM, ontogum)):
        for name, case in cases.items():
            with tempfile.TemporaryDirectory() as empty, chdir(empty):
                pinned[name] = case(coref, folder)
    PINNED.write_text(json.dumps(pinned, indent=1) + "\n")


if __name__ == "__main__":
    record(sys.argv[1])
