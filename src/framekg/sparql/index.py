"""The query index: a pyoxigraph store in the user's cache, made again whenever it is stale."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

import pyoxigraph

from framekg.errors import InputError
from framekg.files import remove, staging
from framekg.rdf import syntaxes
from framekg.resources import cache_folder

_RECORD = "record.json"


def stamp(files: tuple[Path, ...]) -> list[list[str | int]]:
    """Changes whenever a file does: an edit can keep the size and mtime, but not the ctime."""
    try:
        stats = [(str(file), file.stat()) for file in files]
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None
    return [[name, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino] for name, s in stats]


def _sizes(store: Path) -> dict[str, int]:
    # The database adds to its LOG files whenever it is opened.
    return {
        file.name: file.stat().st_size
        for file in store.iterdir()
        if not file.name.startswith("LOG")
    }


def exists(files: tuple[Path, ...]) -> bool:
    """Whether these files, as they are now, have a whole index."""
    with suppress(OSError, ValueError):
        home = home_of(files)
        return bool(
            json.loads((home / _RECORD).read_bytes()) == [stamp(files), _sizes(home / "store")]
        )
    return False


def _current(home: Path, files: tuple[Path, ...]) -> pyoxigraph.Store | None:
    with suppress(OSError, RuntimeError):
        return pyoxigraph.Store.read_only(str(home / "store")) if exists(files) else None
    return None


def _load(store: pyoxigraph.Store, file: Path) -> None:
    with syntaxes.opened(file) as (stream, form):
        store.bulk_load(stream, form, base_iri=file.as_uri())


def _forget_orphans(folder: Path) -> None:
    """Remove the indexes of files that have been deleted or changed."""
    for record in folder.glob(f"*/{_RECORD}"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            stamped = json.loads(record.read_bytes())[0]
            files = tuple(Path(entry[0]) for entry in stamped)
            if not all(file.exists() for file in files) or stamp(files) != stamped:
                remove(record.parent)


def home_of(files: tuple[Path, ...]) -> Path:
    key = os.fsencode("\0".join([pyoxigraph.__version__, *map(str, files)]))
    return cache_folder("index") / hashlib.sha256(key).hexdigest()[:24]


def open_store(files: tuple[Path, ...]) -> pyoxigraph.Store:
    try:
        home = home_of(files)
    except OSError:  # no place for a cache
        in_memory = pyoxigraph.Store()
        for file in files:
            _load(in_memory, file)
        return in_memory
    if (store := _current(home, files)) is not None:
        return store
    from filelock import FileLock

    with staging(home) as stage, FileLock(home.with_suffix(".lock")):
        if (store := _current(home, files)) is not None:  # another process has just made it
            return store
        _forget_orphans(home.parent)
        before, new = stamp(files), stage / "new"
        new.mkdir()
        if len(files) > 1:  # start from the graph's own index, which is far quicker than loading it
            open_store(files[:1]).backup(str(new / "store"))
        store = pyoxigraph.Store(str(new / "store"))
        for file in files[1:] or files:
            _load(store, file)
        store.flush()
        if len(files) == 1:
            store.optimize()
        del store
        (new / _RECORD).write_text(json.dumps([before, _sizes(new / "store")]), "utf-8")
        remove(home)
        new.rename(home)
        return pyoxigraph.Store.read_only(str(home / "store"))
