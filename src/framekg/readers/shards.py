"""The unit of work: a piece of one file."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Shard:
    kind: Literal["text", "conllu", "rasp", "rasp-xml", "docbin", "tags"]
    modality: str
    file: str
    records: list[str] | list[bytes]
    lines: list[int]  # where each record starts

    @property
    def size(self) -> int:
        return sum(map(len, self.records))
