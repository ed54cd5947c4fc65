"""CoNLL-U, read a block of sentences at a time."""

import re
from collections.abc import Iterator

from framekg.readers import plain
from framekg.readers.shards import Shard
from framekg.readers.sources import Source

SHARD_BYTES = 32_000_000


def recognise(source: Source) -> bool:
    token = r"^\d+(?:\t[^\t\n]*){5}\t(?:\d+|_)\t[a-zA-Z_][^\t\n]*\t[^\t\n]*\t[^\t\n]*$"
    return source.ending in (".conllu", ".conll") or bool(
        re.search(token, source.head[:20_000], re.M)
    )


def shards(source: Source, modality: str, *, small: bool) -> Iterator[Shard]:
    plain.require_english(source, " ".join(re.findall(r"^\d+\t([^\t\n]+)", source.head, re.M)))
    # Cutting before a first word also suits files whose blank lines hold spaces, or are missing.
    held = b""
    for line, block in source.blocks(SHARD_BYTES // (1 + 31 * small), b"1\t"):
        # A sentence's comments stand before its first word, and must go with it.
        cut = len(block)
        while cut and block.startswith(b"#", start := block.rfind(b"\n", 0, cut - 1) + 1):
            cut = start
        if cut:
            yield Shard(
                "conllu", modality, source.name, [held + block[:cut]], [line - held.count(b"\n")]
            )
        held = (b"" if cut else held) + block[cut:]
