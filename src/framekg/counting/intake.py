"""A run's inputs as shards, and the account of what was read."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from framekg.counting.tallies import Recipe
from framekg.files import PathLike
from framekg.readers.formats import Reader, Role
from framekg.readers.shards import Shard
from framekg.readers.sources import NotACorpusError, Source, expand

Paths = PathLike | Iterable[PathLike]


@dataclass
class FileRead:
    name: str
    format: str
    sha256: str
    records: int = 0
    pairs: int = 0
    uses: int = 0  # of verbs, labelled


@dataclass(kw_only=True)
class Account:
    files: list[FileRead] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # how many, by reason
    skipped_files: list[tuple[str, str]] = field(default_factory=list)  # name and reason


def as_paths(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def recipe_of(parser: PathLike | None, *, examples: bool = False, labelled: bool = True) -> Recipe:
    pipeline = None if parser is None else os.fspath(parser)
    if pipeline and Path(pipeline).is_dir():
        pipeline = str(Path(pipeline).resolve())
    return Recipe(pipeline, examples, labelled)


def sources_of(
    given: Mapping[Role, Paths], stack: ExitStack, account: Account
) -> list[tuple[Source, Role]]:
    return [
        (source, role)
        for role, paths in given.items()
        for path in as_paths(paths)
        for source in expand(path, stack, account.skipped_files)
    ]


def items(
    sources: list[tuple[Source, Role]], reader: Reader, account: Account
) -> Iterator[tuple[Shard | pl.DataFrame, FileRead, float]]:
    """Each shard or table of counts, with its file and the share of all that has been read."""
    total, done = sum(source.size for source, _ in sources) or 1, 0
    for source, role in sources:
        with source.stored() as raw:
            digest = hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload]
        try:
            name, found = reader.open(source, role)
            file = FileRead(source.label, name, digest)
            for item in found:
                at = source.raw.tell() if source.raw and not source.raw.closed else source.size
                yield item, file, (done + at) / total
            account.files.append(file)
        except NotACorpusError as error:
            if not source.found:
                raise
            account.skipped_files.append((source.name, error.reason))
        done += source.size
    account.skipped += reader.skipped
