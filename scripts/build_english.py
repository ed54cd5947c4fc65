"""Rebuild the packaged English counts and the published graph.

python scripts/build_english.py counts PARSES TAGS   # src/framekg/data/english.parquet
python scripts/build_english.py exports              # exports/
"""

import argparse
from pathlib import Path

import framekg
from framekg.counting import totals
from framekg.schema import bare_pairs

EXPORTS = Path(__file__).parents[1] / "exports"
MAX_BYTES = 15_000_000


def english_counts(parses, tags):
    found = framekg.count(
        parses / "text",
        captions=parses / "captions",
        tags=sorted(tags.glob("*.tsv.gz")),
        pairs_only=True,
    )
    totals.write(bare_pairs(found.table), totals.ENGLISH, level=19)
    print(
        found.table["modality", "slot", "count"].group_by("modality", "slot").sum(), found.skipped
    )


def exports():
    graph = framekg.build(output=EXPORTS / "english")
    framekg.export(graph, EXPORTS / "sample.ttl", verbs=["kill"], modality="text", max_rank=2)
    for rank in range(10, 0, -1):
        framekg.export(graph, target := EXPORTS / "english.ttl.gz", max_rank=rank)
        if target.stat().st_size <= MAX_BYTES:
            print(f"{target.name}: ranks 1 to {rank}, {target.stat().st_size:,} bytes")
            break


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("step", choices=["counts", "exports"])
    options.add_argument("folders", nargs="*", type=Path)
    args = options.parse_args()
    steps = {
        "counts": english_counts,
        "exports": exports,
    }
    steps[args.step](*args.folders)
