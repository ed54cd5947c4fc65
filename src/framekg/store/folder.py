"""The build folder: written whole or not at all, and checked when it is opened."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from framekg.errors import BuildError, OutputError
from framekg.files import sha256, staging
from framekg.schema import BUILD_TABLES

FORMAT = 2
MANIFEST, TURTLE, ALIGNER = "manifest.json", "frames.ttl", "aligner"
Manifest = dict[str, Any]


def _earlier(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.earlier")


def locate(folder: Path) -> Path:
    """Where the build is: a run killed between its two renames leaves it one step aside."""
    return _earlier(folder) if not folder.exists() and _earlier(folder).is_dir() else folder


def damaged(folder: Path, problem: str) -> BuildError:
    return BuildError(
        f"The build folder {folder} is damaged: {problem}. Run `framekg build` again."
    )


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        problem = (
            f"is not a build folder: it has no {MANIFEST}" if folder.exists() else "does not exist"
        )
        raise BuildError(f"{folder} {problem}. Check the path, or make it with `framekg build`.")
    try:
        manifest: Manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format_version"]
        if version > FORMAT:
            raise BuildError(
                f"{folder} is of build format {version}, written by framekg "
                f"{manifest.get('framekg')}; this framekg reads up to format {FORMAT}. Upgrade it."
            )
        for name, facts in manifest["files"].items():
            # frames.ttl may be edited: queries then follow the edit.
            if not (folder / name).is_file():
                raise damaged(folder, f"{name} is missing")
            if name != TURTLE and (folder / name).stat().st_size != facts["bytes"]:
                raise damaged(folder, f"{name} is not as it was written")
        if not {"namespace", "settings", "sources", "modalities", "framekg"} <= manifest.keys():
            raise KeyError
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read") from error
    return manifest


def turtle_is_edited(folder: Path, manifest: Manifest) -> bool:
    return bool(sha256(folder / TURTLE) != manifest["files"][TURTLE]["sha256"])


def check_target(folder: Path) -> None:
    """Refuse a target whose replacement would lose anything but a build."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise OutputError(f"{folder} is a file. Give -o a new folder.")
    if Path.cwd().is_relative_to(folder.resolve()):
        raise OutputError(f"{folder} holds the current folder. Give -o a folder of its own.")
    ours = {MANIFEST, TURTLE, ALIGNER, *(f"{name}.parquet" for name in BUILD_TABLES)}
    present = {path.name for path in folder.iterdir()}
    # Even a damaged build is known by its files; a lone manifest.json could be anybody's.
    if present and len(present & ours) < len(ours) / 2:
        raise OutputError(
            f"{folder} is not a build folder, so it is not replaced. Give -o a new folder."
        )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock

    lock = folder.with_name(f".{folder.name}.lock")
    with FileLock(lock):
        yield


def write(target: Path, manifest: Manifest, fill: Callable[[Path], None]) -> None:
    """Have `fill` write the files into a new folder, which then takes the place of `target`."""
    target = target.resolve()
    with staging(target) as stage:
        new, earlier = stage / "new", _earlier(target)
        new.mkdir()
        fill(new)
        files = {
            path.relative_to(new).as_posix(): {"bytes": path.stat().st_size, "sha256": sha256(path)}
            for path in sorted(new.rglob("*.*"))
        }
        described = {"format_version": FORMAT, **manifest, "files": files}
        (new / MANIFEST).write_text(json.dumps(described, indent=2) + "\n", "utf-8")
        with _locked(target):
            check_target(target)
            if target.exists():
                _carry_over(earlier, target, stage / "stale")
                target.rename(earlier)
            new.rename(target)
            _carry_over(earlier, target, stage / "old")


def _carry_over(earlier: Path, target: Path, bin_: Path) -> None:
    """Keep the user's own files, such as notes and exports, and let the rest of `earlier` go."""
    if earlier.exists():
        for path in earlier.iterdir():
            if path.name not in (ALIGNER, "examples.parquet") and not (target / path.name).exists():
                path.rename(target / path.name)
        earlier.rename(bin_)
