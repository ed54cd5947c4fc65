"""A run's inputs as shards, and the account of what was read."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from framekg.counting.tallies import Recipe, Tally
from framekg.files import PathLike
from framekg.readers import plain
from framekg.readers.dispatch import Reader, Role
from framekg.readers.gathering import Gatherer
from framekg.readers.shards import PART, Shard, joined
from framekg.readers.sources import NotACorpusError, Source

Paths = PathLike | Iterable[PathLike]
Input = tuple[Source, Role, Path]  # and the path that was given for it
_FEW_FILES = 20  # so many are cached each by itself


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


def credit(files: list[FileRead], found: Tally, account: Account) -> None:
    account.skipped += found.skipped
    for file, (records, pairs, uses) in zip(files, found.amounts, strict=False):
        file.records += records
        file.pairs += pairs
        file.uses += uses


def with_files(rows: pl.DataFrame, files: list[FileRead]) -> pl.DataFrame:
    """Add each row's `file`, and give it its `line` there."""
    names = pl.Series([file.name for file in files] or [None], dtype=pl.String)
    return rows.with_columns(pl.col("line") % PART, file=names.gather(rows["line"] // PART))


class Item(NamedTuple):
    work: Shard | pl.DataFrame  # a shard, or counts that were made before
    files: list[FileRead]
    share: float  # of all the input, that has been read


def sources_of(given: Mapping[Role, Paths], gatherer: Gatherer) -> list[Input]:
    """A file that is named has the role that it is named with, even if a named folder holds it."""
    named = [(path, role) for role, paths in given.items() for path in as_paths(paths)]
    order = sorted(
        range(len(named)),
        key=lambda at: (
            Path(named[at][0]).is_dir(),
            named[at][1] == "input",
            -len(Path(named[at][0]).resolve().parts),
        ),
    )
    found = {at: gatherer.expand(named[at][0]) for at in order}
    roots = [Path(path).resolve() for path, _ in named]
    return [(source, role, roots[at]) for at, (_, role) in enumerate(named) for source in found[at]]


def _items(sources: list[Input], reader: Reader, account: Account) -> Iterator[Item]:
    total, done = sum(source.size for source, *_ in sources) or 1, 0
    held, with_texts = (
        list[tuple[Source, Path, FileRead, Iterable[Shard | pl.DataFrame]]](),
        set[Path](),
    )
    for source, role, root in sources:
        try:
            name, found = reader.open(source, role)
            file = FileRead(source.label, name, source.sha256())
            if source.found and name.startswith("counts"):
                held.append((source, root, file, found))
                continue
            for work in found:
                at = source.raw.tell() if source.raw and not source.raw.closed else source.size
                yield Item(work, [file], (done + at) / total)
            account.files.append(file)
            with_texts.update([root] * (not name.startswith("counts")))
        except NotACorpusError as error:
            if not source.found:
                raise
            account.skipped_files.append((source.name, error.reason))
        finally:
            done += source.size
    # Counts that lie among the texts of a folder were most likely made from them.
    for source, root, file, found in held:
        if any(texts.is_relative_to(root) for texts in with_texts):
            account.skipped_files.append(
                (source.name, "counts beside texts; name the file to add them")
            )
        else:
            yield from (Item(work, [file], 1) for work in found)
            account.files.append(file)
    account.skipped += reader.skipped


def _together(items: list[Item]) -> Iterator[Item]:
    if items:
        shards = [item.work for item in items if isinstance(item.work, Shard)]
        yield Item(joined(shards), [item.files[0] for item in items], items[-1].share)


def items(sources: list[Input], reader: Reader, account: Account) -> Iterator[Item]:
    """Many small texts share a shard. Their hashes say where one ends, so that a new file leaves
    the other shards as the cache has them."""
    target = plain.SHARD_CHARACTERS // (1 + reader.labelled)
    held, size, modality = list[Item](), 0, ""
    for item in _items(sources, reader, account):
        shard = item.work
        if (
            len(sources) <= _FEW_FILES
            or not isinstance(shard, Shard)
            or shard.kind != "text"
            or shard.size > target / 2
        ):
            yield from _together(held)
            yield item
            held, size = [], 0
            continue
        if shard.modality != modality:
            yield from _together(held)
            held, size, modality = [], 0, shard.modality
        held.append(item)
        size += shard.size
        chance = int(item.files[0].sha256[:8], 16) / 16**8
        if size > 2 * target or (size > target / 2 and chance < 2 * shard.size / target):
            yield from _together(held)
            held, size = [], 0
    yield from _together(held)
