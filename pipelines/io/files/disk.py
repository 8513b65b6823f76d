"""Local files: what a listing follows, and how the folders of a job's work are made."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from fsspec.implementations.local import LocalFileSystem

WORK = ".partial"  # how the name of all that is unfinished ends
FILE, CLOSED_FOLDER, OTHER = "file", "closed folder", "other"


class Disk(LocalFileSystem):
    def info(self, path: Any, **options: Any) -> Any:
        """Listings follow links, except one that leads back to a folder above it."""
        found = super().info(path)
        name = found["name"]
        if found["type"] == OTHER and os.path.exists(name):
            is_a_loop = any(os.path.samefile(name, above) for above in Path(name).parents)
            found = found if is_a_loop else super().info(name)
        if found["type"] == "directory" and not os.access(name, os.R_OK | os.X_OK):
            return found | {"type": CLOSED_FOLDER, "size": 0}  # fsspec would list it as empty
        return found

    def _open(self, path: str, mode: str = "rb", **options: Any) -> Any:
        """A plain file: libraries would reopen fsspec's own by its name."""
        if "w" in mode:
            _make_for_writing(Path(path).parent)
        return open(path, mode)


def _make_for_writing(folder: Path) -> None:
    """Only the driver makes a folder of work, so where one is missing, a shard would be lost."""
    if folder.is_dir():
        return
    if folder.name.endswith(WORK):
        raise OSError(f"{folder} is not on this machine; every worker must reach the job's paths")
    _make_for_writing(folder.parent)
    with suppress(FileExistsError):
        folder.mkdir()
        if any(part.endswith(WORK) for part in folder.parts):
            open_like(str(folder), str(folder.parent))


def open_like(folder: str, model: str) -> None:
    """Whoever may write in the model may then write in the folder, and remove others' files."""
    with suppress(PermissionError):  # some file systems have no modes
        os.chmod(folder, stat.S_IMODE(os.stat(model).st_mode) & ~stat.S_ISVTX)
