"""A model's graphs on disk. Making them takes seconds, and importing `onnx` half of one."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import xxhash
from filelock import FileLock
from huggingface_hub.constants import HF_ASSETS_CACHE

from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.runtime.stored_files import fingerprint

# A change to one of these outdates what is cached.
_IN_PYTORCH = "pytorch/export.py", "pytorch/layers.py", "pytorch/pretrained.py"
_MAKERS = "graphs.py", "network.py", "packing.py", "quantisation.py", *_IN_PYTORCH
_CHECKSUM = "checksum"


@contextmanager
def adapted_folder(
    trained: TrainedNetwork, copy: str | None, in_integers: bool, caches: bool
) -> Iterator[Path]:
    """The model's graphs and vocabulary, until the block ends.

    Of several processes, one makes them. Only then is the pretrained encoder needed.
    """
    if _is_whole(cached := _place_in_cache(trained, in_integers)):
        yield cached  # without the lock, so that workers load it at the same time
        return
    with ExitStack() as stack:
        if caches:
            with suppress(OSError, NotImplementedError):  # read-only, or without locks
                stack.enter_context(FileLock(cached.with_suffix(".lock")))
        if not _is_whole(made := cached):
            from coref_lib.encoder.graphs import save_graphs

            made = Path(stack.enter_context(tempfile.TemporaryDirectory()), "graphs")
            save_graphs(trained, copy, in_integers, made)
            (made / _CHECKSUM).write_bytes(_checksum_of(made))
            if caches:
                shutil.rmtree(cached, ignore_errors=True)
                with suppress(OSError):
                    shutil.copytree(made, cached)
        yield made


def _place_in_cache(trained: TrainedNetwork, in_integers: bool) -> Path:
    code = [Path(__file__).parent.joinpath(name).read_text(encoding="utf-8") for name in _MAKERS]
    about = trained.description
    made_from = trained.checksum, about.encoder.checksum, about.depth, in_integers, code
    return Path(HF_ASSETS_CACHE, "coref-beam", fingerprint(made_from))


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum_of(folder)
    except OSError:
        return False


def _checksum_of(folder: Path) -> bytes:
    digest = xxhash.xxh3_64()
    # A copy from another machine may have gained hidden files, such as .DS_Store.
    for path in sorted({*folder.glob("[!.]*")} - {folder / _CHECKSUM}):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.digest()
