"""`label`: every use of a verb in a corpus, a shard at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from framekg import schema
from framekg.counting import intake
from framekg.counting.intake import Account, FileRead, Paths
from framekg.counting.tallies import label_shard
from framekg.counting.totals import check_target
from framekg.counting.workers import Workers
from framekg.errors import InputError
from framekg.files import PathLike, replacing
from framekg.progress import Progress, silent
from framekg.readers import plain
from framekg.readers.dispatch import Reader, Role
from framekg.readers.gathering import Gatherer
from framekg.readers.shards import Shard
from framekg.spreadsheet import write_tables


class Labelling(Account):
    """Takes what `label` takes. Iterating gives its rows in batches, as they are made, so that
    memory does not grow with the corpus; afterwards `files` and `skipped` tell what was read."""

    def __init__(
        self,
        inputs: Paths = (),
        *,
        captions: Paths = (),
        texts: str | Iterable[str] | None = None,
        column: str | None = None,
        input_format: str | None = None,
        encoding: str | None = None,
        parser: PathLike | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        super().__init__()
        self._paths: dict[Role, Paths] = {
            "input": intake.as_paths(inputs),
            "captions": intake.as_paths(captions),
        }
        if texts is None and not any(self._paths.values()):
            raise InputError("There is nothing to label. Give a file, a folder, - or --captions.")
        self._texts = [texts] if isinstance(texts, str) else () if texts is None else texts
        self._reading, self._encoding, self._progress = (
            (column, input_format),
            encoding,
            progress or silent,
        )
        self._workers = jobs, scheduler, intake.recipe_of(parser)

    def _work(self, gatherer: Gatherer) -> Iterator[tuple[Shard, tuple[list[FileRead], float]]]:
        sources = intake.sources_of(self._paths, gatherer)
        for shard in plain.given(self._texts):
            done = shard.lines[-1] / len(self._texts) if isinstance(self._texts, list) else 0
            yield shard, ([], done)
        reader = Reader(*self._reading, labelled=True, sentences_only=True)
        for item, files, share in intake.items(sources, reader, self):
            assert isinstance(item, Shard)
            yield item, (files, share)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        Account.__init__(self)
        with (
            Gatherer(self.skipped_files, self._encoding) as gatherer,
            Workers(*self._workers) as workers,
        ):
            for (rows, read), (files, share) in workers.run(label_shard, self._work(gatherer)):
                intake.credit(files, read, self)
                self._progress("Labelling", share)
                yield intake.with_files(rows, files)

    def tables(self) -> Iterator[pl.DataFrame]:
        """The batches, of which there is at least one, to carry the columns."""
        batches = iter(self)
        yield next(batches, schema.empty(schema.OCCURRENCES))
        yield from batches

    def write(self, path: PathLike) -> None:
        """Write Parquet, CSV or TSV, by the file's ending."""
        check_target(
            path, [one for paths in self._paths.values() for one in intake.as_paths(paths)]
        )
        if Path(path).suffix.lower() != ".parquet":
            write_tables(self.tables(), Path(path))
            return
        with replacing(path) as part:
            pieces: list[Path] = []
            for rows in self.tables():
                pieces.append(part.with_name(f"{part.name}.{len(pieces)}"))
                rows.write_parquet(pieces[-1], compression="lz4")
            pl.scan_parquet(pieces, glob=False).sink_parquet(part)


def label(inputs: Paths = (), **options: Any) -> pl.DataFrame:
    """A row for each argument of each use of a verb, and one for a use that has none.

    It reads files, `captions=` and `texts=`: strings, whose `line` is their number from 1. The
    options for reading and for workers, and `progress`, are as for `count`.

    >>> label(texts="She cut the bread.")["frame", "element", "filler"].rows()
    [('Cutting', 'Agent', 'she'), ('Cutting', 'Item', 'bread')]
    """
    return pl.concat(Labelling(inputs, **options).tables())
