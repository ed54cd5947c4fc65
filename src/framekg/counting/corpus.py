"""Inputs to one counts table, with an account of what was read."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from framekg import schema
from framekg.counting import table as counts
from framekg.counting.cache import ShardCache
from framekg.counting.tallies import Tally, first_examples
from framekg.counting.workers import Workers
from framekg.errors import InputError, require_at_least
from framekg.files import PathLike
from framekg.progress import Progress
from framekg.readers import counted
from framekg.readers.formats import Reader, Role
from framekg.readers.shards import Shard
from framekg.readers.sources import NotACorpusError, Source, expand

Paths = PathLike | Iterable[PathLike]
_MERGE_AT = 1_000_000


@dataclass
class FileRead:
    name: str
    format: str
    sha256: str
    records: int = 0
    pairs: int = 0


@dataclass
class Counts:
    """A counts table, and what went into it."""

    table: pl.DataFrame
    files: list[FileRead] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # how many, by reason
    skipped_files: list[tuple[str, str]] = field(default_factory=list)  # name and reason
    examples: pl.DataFrame | None = None
    shards: int = 0
    cached_shards: int = 0

    @classmethod
    def of_table(cls, table: pl.DataFrame) -> "Counts":
        """Check and add up a table with the columns of a counts file."""
        rows = counted.checked(table, "The counts table").filter(pl.col("count") > 0)
        rows = counts.add_up([rows]).sort(schema.PAIR_KEYS)
        digest = hashlib.sha256(rows.write_csv().encode()).hexdigest()
        return cls(
            rows, [FileRead("a table", "counts", digest, table.height, int(rows["count"].sum()))]
        )

    def write(self, path: PathLike) -> None:
        """Write Parquet, CSV or TSV, by the file's ending."""
        counts.write(self.table, path)


class _Merger:
    """Merges parts whenever they outgrow the merged table, so memory follows distinct pairs."""

    def __init__(self, merge: Callable[[list[pl.DataFrame]], pl.DataFrame]) -> None:
        self._merge, self._parts, self._waiting = merge, list[pl.DataFrame](), 0

    def add(self, part: pl.DataFrame) -> None:
        self._parts.append(part)
        self._waiting += part.height + 100
        if self._waiting > max(_MERGE_AT, self._parts[0].height):
            self._parts, self._waiting = [self.result()], 0

    def result(self) -> pl.DataFrame:
        return self._merge(self._parts)


def as_paths(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _work(
    sources: list[tuple[Source, Role]], reader: Reader, cache: ShardCache | None, result: Counts
) -> Iterator[tuple[Shard | Tally, tuple[FileRead, Path | None, float]]]:
    """Each shard, or its cached tally, with its file, where to cache it, and the share read."""
    total, done = sum(source.size for source, _ in sources) or 1, 0
    for source, role in sources:
        with source.stored() as raw:
            digest = hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload]
        try:
            name, items = reader.open(source, role)
            file = FileRead(source.label, name, digest)
            for read in items:
                item = read if isinstance(read, Shard) else Tally.of_counts(read)
                reading = source.raw and not source.raw.closed
                share = (
                    done + (source.raw.tell() if source.raw and reading else source.size)
                ) / total
                path = cache.path(item) if cache and isinstance(item, Shard) else None
                cached = cache.get(path) if cache and path else None
                result.shards += isinstance(item, Shard)
                result.cached_shards += cached is not None
                yield cached or item, (file, None if cached else path, share)
            result.files.append(file)
        except NotACorpusError as error:
            if not source.found:
                raise
            result.skipped_files.append((source.name, error.reason))
        done += source.size


def count(
    inputs: Paths = (),
    *,
    captions: Paths = (),
    tags: Paths = (),
    column: str | None = None,
    parser: PathLike | None = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    examples: bool = False,
    progress: Progress | None = None,
) -> Counts:
    """Count the verb–noun pairs in files, folders or "-" (standard input).

    Formats are recognised from the content. `column` picks a table's column by name or number,
    `parser` is a spaCy pipeline's name or folder, and `scheduler` a Dask scheduler's address.
    """
    require_at_least("jobs", jobs, 1)
    pipeline = None if parser is None else os.fspath(parser)
    if pipeline and Path(pipeline).is_dir():
        pipeline = str(Path(pipeline).resolve())
    result, reader = Counts(schema.empty(schema.COUNTS)), Reader(column)
    given: dict[Role, Paths] = {"input": inputs, "captions": captions, "tags": tags}
    table = _Merger(counts.add_up)
    sentences = _Merger(lambda parts: first_examples(pl.concat(parts)))
    store = None
    with suppress(OSError):  # with no place for a cache, everything is simply counted
        store = ShardCache(pipeline, examples) if cache else None
    with (
        ExitStack() as stack,
        Workers(jobs, scheduler, pipeline, examples) as workers,
    ):
        sources = [
            (source, role)
            for role, paths in given.items()
            for path in as_paths(paths)
            for source in expand(path, stack, result.skipped_files)
        ]
        if not sources:
            raise InputError(
                "There is nothing to count. Give a file, a folder, --captions or --tags."
            )
        for tally, (file, path, share) in workers.run(_work(sources, reader, store, result)):
            if store and path:
                store.put(path, tally)
            table.add(tally.counts)
            if examples:
                sentences.add(tally.examples.with_columns(file=pl.lit(file.name)))
            file.records += tally.records
            file.pairs += int(tally.counts["count"].sum())
            result.skipped += tally.skipped
            if progress:
                progress("Counting", share)
    result.table = table.result().sort(schema.PAIR_KEYS)
    result.skipped += reader.skipped
    if result.table.is_empty():
        names = ", ".join(source.name for source, _ in sources[:3])
        reasons = "".join(f" {name} is {reason}." for name, reason in result.skipped_files[:5])
        raise InputError(
            f"No verb with a noun was found in {names}.{reasons} Give English sentences, "
            "captions, or tags with --tags."
        )
    result.examples = sentences.result() if examples else None
    return result
