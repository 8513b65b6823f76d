"""Export the graphs that coref-beam ships, which have no weights. It needs the `train` extra.

python scripts/export_graphs.py
"""

from pathlib import Path

import onnx

from coref_lib.encoder import hub
from coref_lib.encoder.graphs import EXPORTED, shipped_graph, try_out
from coref_lib.encoder.network import HEADS, SCORE_TAGS, SCORE_TYPES, Array
from coref_lib.encoder.pytorch.export import encoder_with_weights, export
from coref_lib.encoder.pytorch.layers import Layers, TorchNetwork
from coref_lib.encoder.pytorch.pretrained import load_pretrained
from coref_lib.encoder.subwords import Vocabulary
from coref_lib.models.encoder import STUDENT, AdaptedEncoder
from coref_lib.models.kinds import ACCURATE

MULTILINGUAL = "FacebookAI/xlm-roberta-base"


class Exporter(TorchNetwork):
    """Exports each head as it is run, with what it is given as the example."""

    def run(self, part: str, *inputs: Array) -> Array:
        if part in HEADS:
            onnx.save(export(self.layers, part, inputs), EXPORTED / f"{part}.onnx")
        return super().run(part, *inputs)


def export_heads(folder: Path) -> None:
    vocabulary = Vocabulary.of(folder)
    network = Exporter(Layers(load_pretrained(folder), schemes=3), vocabulary, "cpu")
    found = try_out(network, ["word"] * 150)
    network.run(SCORE_TYPES, found.spans.vectors)
    network.run(SCORE_TAGS, found.words)


def export_encoder(name: str, folder: Path, whole: bool) -> None:
    graph, _ = encoder_with_weights(folder, None, whole)
    onnx.save(graph, shipped_graph(hub.described(name, folder), None, whole))


def main() -> None:
    about = AdaptedEncoder.from_bytes(ACCURATE.read_bytes(), "").trained.description
    folder = hub.checked_folder(about.encoder, None)
    export_encoder(about.encoder.name, folder, whole=False)
    export_encoder(STUDENT, hub.encoder_folder(STUDENT), whole=True)
    export_encoder(MULTILINGUAL, hub.encoder_folder(MULTILINGUAL), whole=False)
    export_heads(folder)


if __name__ == "__main__":
    main()
