"""Finding an encoder's files: in a folder, in the hub's cache, or on the hub."""

import errno
import hashlib
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from coref_lib.runtime.errors import InputError, how_to_install, quoted
from coref_schemas.stored import Encoder

VOCABULARY, WEIGHTS = ("config.json", "tokenizer.json"), "model.safetensors"
FILES = *VOCABULARY, WEIGHTS
_EXTRA = "torch", "transformers", "peft", "onnxscript"
_OF_A_DISK = errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.ENOTDIR


def require_extra(purpose: str = "training an encoder") -> None:
    if not all(map(find_spec, _EXTRA)):
        raise InputError(f"{purpose} needs PyTorch; run: {how_to_install('train')}")


def encoder_folder(name: str, revision: str | None = None) -> Path:
    """A folder wins over a name. The hub is asked only for what its cache lacks."""
    folder = Path(name) if Path(name).is_dir() else _from_hub(name, revision)
    if lack := _lack_of(folder):
        raise InputError(lack, name)
    return folder


def checked_folder(wanted: Encoder, copy: str | None) -> Path:
    """The files that a model was trained with. A training config names the encoder, not a copy."""
    if not copy or (copy == wanted.name and not Path(copy).is_dir()):
        folder = encoder_folder(wanted.name, wanted.revision)
    else:
        folder = Path(copy)
    if not folder.is_dir():
        cause = "there is no such folder"
    elif lack := _lack_of(folder):
        cause = lack
    elif checksum_of(folder) != wanted.checksum:
        cause = f"these are not the files of {wanted.name} that the model was trained with"
    else:
        return folder
    raise InputError(f"{cause}. {_how_to_fetch(wanted.name, wanted.revision)}", str(folder))


def _lack_of(folder: Path) -> str | None:
    missing = [file for file in FILES if not (folder / file).is_file()]
    return f"this encoder has no {' and no '.join(missing)}" if missing else None


def _from_hub(name: str, revision: str | None) -> Path:
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        """The hub's own shows nothing in a log, and the weights can take minutes."""

        def __init__(self, **given: Any) -> None:
            seconds = 0.2 if sys.stderr.isatty() else 20
            label = f"Downloading {name}/{str(given.get('desc')).rpartition('/')[2]}"
            super().__init__(**given | {"desc": label, "mininterval": seconds, "disable": False})

    try:
        for file in FILES:
            # Even for a commit that it has, a download would call the hub for its telemetry.
            path = revision and try_to_load_from_cache(name, file, revision=revision)
            if not isinstance(path, str):
                bar = Bar if file == WEIGHTS else None
                path = hf_hub_download(name, file, revision=revision, tqdm_class=bar)
    except Exception as error:  # also those of its HTTP client and of its Xet library
        is_wrapped = isinstance(error, errors.LocalEntryNotFoundError)
        cause = _why_not_downloaded((is_wrapped and error.__cause__) or error, name, revision)
        raise InputError(f"the encoder {quoted(name)} {cause}") from error
    return Path(str(path)).parent


def _why_not_downloaded(error: BaseException, name: str, revision: str | None) -> str:
    from huggingface_hub import errors

    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    if isinstance(error, errors.GatedRepoError):
        return "is gated, and you have no access. Ask for it on the hub, and run: hf auth login"
    if isinstance(error, errors.HFValidationError | errors.RepositoryNotFoundError):
        advice = "name its folder with --encoder, or if it is private, run: hf auth login"
        return f"is neither a folder nor on the hub; {advice}"
    if isinstance(error, errors.RevisionNotFoundError):
        return f"has no revision {quoted(revision or 'main')} on the hub"
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return f"is on the hub, but does not have all of {', '.join(FILES)}"
    if status in (401, 403):
        return f"was refused (HTTP {status}): you have no access. Check HF_TOKEN, and any proxy"
    if isinstance(error, OSError) and error.errno in _OF_A_DISK:
        return f"could not be stored: {error}. HF_HOME names another place for the hub's cache"
    if status:
        why = f"the hub answered with HTTP {status}"
    elif isinstance(error, errors.OfflineModeIsEnabled):
        why = "HF_HUB_OFFLINE forbids the network"
    else:
        why = f"the hub cannot be reached over the network ({str(error) or type(error).__name__})"
    cause = f"is not in the cache, and could not be downloaded, since {why}"
    return f"{cause}. {_how_to_fetch(name, revision)}"


def _how_to_fetch(name: str, revision: str | None) -> str:
    if Path(name).is_absolute():
        return "Name a copy of that folder with --encoder"
    options = "--revision", revision or "main", "--local-dir", "FOLDER"
    command = shlex.join(["hf", "download", name, *FILES, *options])
    return f"Where there is a network, run this, and then pass --encoder FOLDER:\n  {command}"


def described(name: str, folder: Path) -> Encoder:
    """So that it can be found again. The hub's cache names a folder after its commit."""
    if Path(name).is_dir():
        return Encoder(name=str(folder.absolute()), revision=None, checksum=checksum_of(folder))
    return Encoder(name=name, revision=folder.name, checksum=checksum_of(folder))


def checksum_of(folder: Path) -> str:
    """SHA-256, over that of each file in turn."""
    whole = hashlib.sha256()
    for name in FILES:
        with (folder / name).open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
