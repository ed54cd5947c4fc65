"""The unit of work: a piece of one file, or several small ones."""

from dataclasses import dataclass, replace
from typing import Literal

PART = 1 << 32  # a shard of several small files adds this to their lines, once more for each file


@dataclass(frozen=True)
class Shard:
    kind: Literal["text", "conllu", "rasp", "rasp-xml", "docbin", "tags"]
    modality: str
    file: str
    records: list[str] | list[bytes]
    lines: list[int]  # where each record starts
    columns: tuple[int, ...] = ()  # where CoNLL's lie

    @property
    def size(self) -> int:
        return sum(map(len, self.records))


def joined(shards: list[Shard]) -> Shard:
    """Of text, all in one modality."""
    records = [str(record) for shard in shards for record in shard.records]
    lines = [part * PART + line for part, shard in enumerate(shards) for line in shard.lines]
    return replace(shards[0], records=records, lines=lines)
