"""Classes of words, by k-means over the input embeddings of an openly licensed encoder.

Another machine may give other classes, which stored models and parsers would not fit.
"""

import gzip
import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sklearn.cluster import KMeans

ENCODER = "FacebookAI/roberta-base"
CLUSTERINGS = (64, 64), (256, 128), (1024, 256)  # classes, and the dimensions that they see
AFTER_A_SPACE = "Ġ"


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _embeddings() -> tuple[list[str], np.ndarray]:
    pieces = json.loads(Path(hf_hub_download(ENCODER, "vocab.json")).read_bytes())
    rows = {
        piece[1:]: pieces[piece]
        for piece in sorted(pieces, key=pieces.get)
        if piece[0] == AFTER_A_SPACE and piece[1:].isascii() and piece[1:].isalpha()
    }
    with safe_open(hf_hub_download(ENCODER, "model.safetensors"), "np") as file:
        vectors = file.get_tensor("roberta.embeddings.word_embeddings.weight")[list(rows.values())]
    return list(rows), _unit(vectors - vectors.mean(axis=0))


def write_word_classes(path: Path) -> None:
    words, vectors = _embeddings()
    axes, lines = np.linalg.svd(vectors, full_matrices=False)[2], [" ".join(words)]
    for count, dimensions in CLUSTERINGS:
        means = KMeans(count, n_init=1, max_iter=40, random_state=0)
        classes = 1 + means.fit_predict(_unit(vectors @ axes[:dimensions].T))
        lines.append(" ".join(map(str, classes)))
    path.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
