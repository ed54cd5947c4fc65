"""Shards' tallies on disk, found by the shard's content and by all that affects its result."""

import hashlib
import io
import json
from collections import Counter
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import polars as pl

from framekg import schema
from framekg.counting.tallies import Recipe, Tally
from framekg.errors import OutputError
from framekg.files import replacing, sha256
from framekg.parsing.parser import PACKAGED
from framekg.readers.shards import PART, Shard
from framekg.resources import DATA, PACKAGE, cache_folder

_RULES = [
    *(PACKAGE / name for name in ("lexicon", "readers", "parsing", "counting")),
    *(DATA / name for name in ("lexicon", "tagger")),
]


@cache
def _digest(*folders: Path) -> str:
    return "".join(sha256(file) for folder in folders for file in sorted(folder.glob("*.*")))


def _pipeline(parser: str | None) -> str:
    with suppress(PackageNotFoundError, ValueError):
        return f"{parser} {version(parser or '')}"
    files = sorted(file for file in Path(parser or PACKAGED).rglob("*") if file.is_file())
    return "".join(map(sha256, files))


class ShardCache:
    def __init__(self, recipe: Recipe) -> None:
        self._folder, self._recipe = cache_folder("shards"), recipe
        self._pipeline = _pipeline(recipe.pipeline) + version("spacy")

    @cached_property
    def _labeller(self) -> str:
        return (
            _digest(PACKAGE / "labelling", DATA / "labeller") + _pipeline(None) + version("spacy")
        )

    def path(self, shard: Shard) -> Path:
        made_by = (
            _digest(*_RULES),
            self._pipeline if shard.kind == "text" else "",
            self._labeller if self._recipe.labels(shard) else "",
        )
        lines = shard.lines if self._recipe.examples else [line // PART for line in shard.lines]
        digest = hashlib.sha256(
            repr((made_by, shard.kind, shard.modality, shard.columns, lines)).encode()
        )
        for record in shard.records:
            content = record if isinstance(record, bytes) else record.encode()
            digest.update(b"%d:" % len(content))
            digest.update(content)
        name = digest.hexdigest()
        return self._folder / name[:2] / name[2:]

    def get(self, path: Path) -> Tally | None:
        """None also for a damaged entry, which is then counted and written again."""
        try:
            digest, content = (stored := path.read_bytes())[:32], stored[32:]
        except OSError:
            return None
        if hashlib.sha256(content).digest() != digest:
            return None
        rows = pl.read_parquet(content)
        amounts, skipped = json.loads(pl.read_parquet_metadata(content)["tally"])
        counted = pl.col("count").is_not_null()
        return Tally(
            rows.filter(counted).drop("sentence", "line"),
            amounts,
            Counter(skipped),
            rows.filter(~counted).select(list(schema.PAIR_EXAMPLES)),
        )

    def put(self, path: Path, tally: Tally) -> None:
        content = io.BytesIO()
        pl.concat([tally.counts, tally.examples], how="diagonal").write_parquet(
            content,
            compression="lz4",
            metadata={"tally": json.dumps([tally.amounts, tally.skipped])},
        )
        # A full cache costs a later run some time, and must not end this one.
        with suppress(OutputError), replacing(path) as part:
            part.write_bytes(hashlib.sha256(content.getvalue()).digest() + content.getvalue())
