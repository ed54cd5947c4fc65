"""What parsing a shard gives, whatever its format."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl


@dataclass
class Parsed:
    """`pairs` may come with a `count`, and with a `sentence` and its `line`."""

    records: int = 0
    pairs: pl.DataFrame | None = None
    skipped: Counter[str] = field(default_factory=Counter)
