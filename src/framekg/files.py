"""Writing beside a target and then renaming, so that a target is whole or untouched."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from framekg.errors import OutputError

PathLike = str | os.PathLike[str]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target`, removed afterwards. Write errors become `OutputError`."""
    import tempfile

    import psutil
    from polars.exceptions import ComputeError

    prefix = f".{target.name}.part-"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        for left in target.parent.glob(".*.part-*-*"):  # what a killed run could not remove
            owner = left.name.removeprefix(prefix).partition("-")[0]
            if owner.isdecimal() and not psutil.pid_exists(int(owner)):
                remove(left)
        with tempfile.TemporaryDirectory(prefix=f"{prefix}{os.getpid()}-", dir=target.parent) as at:
            yield Path(at)
    except (OSError, ComputeError) as error:  # polars reports a full disk as the latter
        reason = getattr(error, "strerror", None) or error
        raise OutputError(
            f"Cannot write {target}: {reason}. What was there is untouched. "
            "Check the folder's permissions and free space."
        ) from error


@contextmanager
def replacing(target: PathLike) -> Iterator[Path]:
    """A path to write to, which takes the place of `target` if the block succeeds."""
    target = Path(target).resolve()
    with staging(target) as folder:
        yield folder / target.name
        if target.exists():
            shutil.copymode(target, folder / target.name)
        (folder / target.name).replace(target)
