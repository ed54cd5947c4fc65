"""Inputs to one counts table, with an account of what was read."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from framekg import schema
from framekg.counting import intake, totals
from framekg.counting.cache import ShardCache
from framekg.counting.intake import Account, FileRead, Input, Paths
from framekg.counting.tallies import Tally, first_examples, tally
from framekg.counting.workers import Workers
from framekg.errors import InputError
from framekg.files import PathLike
from framekg.progress import Progress
from framekg.readers import counted
from framekg.readers.dispatch import Reader, Role
from framekg.readers.gathering import Gatherer
from framekg.readers.shards import Shard

_MERGE_AT = 1_000_000


@dataclass
class Counts(Account):
    """A counts table, and what went into it."""

    table: pl.DataFrame
    examples: pl.DataFrame | None = None
    shards: int = 0
    cached_shards: int = 0

    @classmethod
    def of_table(cls, table: pl.DataFrame) -> "Counts":
        """Check and add up a table with the columns of a counts file."""
        found = Tally.of_counts(counted.checked(table, "The counts table"))
        rows = totals.finished(totals.add_up([found.counts]))
        file = FileRead("a table", "counts", hashlib.sha256(rows.write_csv().encode()).hexdigest())
        intake.credit([file], found, result := cls(rows, files=[file]))
        return result

    @property
    def is_labelled(self) -> bool:
        return bool((self.table["kind"] != "").any() or (self.table["frame"] != "").any())

    def write(self, path: PathLike) -> None:
        """Write Parquet, CSV or TSV, by the file's ending."""
        totals.write(self.table, path)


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


def _work(
    sources: list[Input], reader: Reader, cache: ShardCache | None, result: Counts
) -> Iterator[tuple[Shard | Tally, tuple[list[FileRead], Path | None, float]]]:
    """Each shard, or its cached tally, with its files, where to cache it, and the share read."""
    for item, files, share in intake.items(sources, reader, result):
        if not isinstance(item, Shard):
            yield Tally.of_counts(item), (files, None, share)
            continue
        path = cache.path(item) if cache else None
        cached = cache.get(path) if cache and path else None
        result.shards += 1
        result.cached_shards += cached is not None
        yield cached or item, (files, None if cached else path, share)


def count(
    inputs: Paths = (),
    *,
    captions: Paths = (),
    tags: Paths = (),
    column: str | None = None,
    input_format: str | None = None,
    encoding: str | None = None,
    parser: PathLike | None = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    examples: bool = False,
    pairs_only: bool = False,
    progress: Progress | None = None,
) -> Counts:
    """Count the verb–noun pairs in files, folders or "-" (standard input), and each use of a verb
    with its frame and frame elements; with `pairs_only`, just the pairs, which is far quicker.

    A file's ending or signature tells its format, unless `input_format` does; `encoding` is for
    text that is not UTF-8, UTF-16 or Windows-1252. `column` is a name, number or dotted path,
    `parser` is a spaCy pipeline's name or folder, and `scheduler` a Dask scheduler's address.
    """
    recipe = intake.recipe_of(parser, examples=examples, labelled=not pairs_only)
    result, reader = (
        Counts(schema.empty(schema.COUNTS)),
        Reader(column, input_format, recipe.labelled),
    )
    given: dict[Role, Paths] = {"input": inputs, "captions": captions, "tags": tags}
    table = _Merger(totals.add_up)
    sentences = _Merger(lambda parts: first_examples(pl.concat(parts)))
    store = None
    with suppress(OSError):  # with no place for a cache, everything is simply counted
        store = ShardCache(recipe) if cache else None
    with (
        Gatherer(result.skipped_files, encoding) as gatherer,
        Workers(jobs, scheduler, recipe) as workers,
    ):
        sources = intake.sources_of(given, gatherer)
        if not sources:
            raise InputError(
                "There is nothing to count. Give a file, a folder, --captions or --tags."
            )
        for found, (files, path, share) in workers.run(
            tally, _work(sources, reader, store, result)
        ):
            if store and path:
                store.put(path, found)
            table.add(found.counts)
            if examples:
                sentences.add(intake.with_files(found.examples, files))
            intake.credit(files, found, result)
            if progress:
                progress("Counting", share)
    result.table = totals.finished(table.result())
    if result.table.is_empty():
        names = ", ".join(source.name for source, *_ in sources[:3])
        reasons = "".join(f" {name} is {reason}." for name, reason in result.skipped_files[:5])
        raise InputError(
            f"No verb{' with a noun' * pairs_only} was found in {names}.{reasons} "
            "Give English sentences, captions, or tags with --tags."
        )
    result.examples = sentences.result() if examples else None
    return result
