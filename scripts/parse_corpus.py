"""Parse the English corpus with a large spaCy pipeline and keep the parses as DocBin files.

The packaged counts are read from these parses, and the packaged parser is trained on them.

    python scripts/parse_corpus.py DATA PARSES --parser en_core_web_md

DATA has the folders `text` (a paragraph a line) and `captions` (id, tab, caption), gzipped.
Finished files are kept, so a stopped run resumes.
"""

import argparse
import gzip
import os
from collections.abc import Iterator
from functools import cache
from multiprocessing import Pool
from pathlib import Path

WORDS_A_FILE = 250_000


def batches(data: Path, parses: Path) -> Iterator[tuple[Path, list[str]]]:
    for kind in ("captions", "text"):
        (parses / kind).mkdir(parents=True, exist_ok=True)
        for source in sorted((data / kind).glob("*.gz")):
            with gzip.open(source, "rt", encoding="utf-8") as file:
                lines = [line.split("\t")[-1].strip() for line in file]
            parts: dict[int, list[str]] = {}
            words = 0
            for line in filter(None, lines):
                parts.setdefault(words // WORDS_A_FILE, []).append(" ".join(line.split()))
                words += line.count(" ") + 1
            for number, part in parts.items():
                yield parses / kind / f"{source.name.split('.')[0]}.{number:02}.spacy", part


@cache
def pipeline(name: str):
    import spacy
    from thinc.api import NumpyOps, set_current_ops

    set_current_ops(NumpyOps(use_blis=False))  # numpy's BLAS is several times faster
    return spacy.load(name, exclude=["ner", "lemmatizer", "attribute_ruler", "senter"])


def parse(job: tuple[str, Path, list[str]]) -> Path:
    from spacy.tokens import DocBin

    name, target, lines = job
    docs = DocBin(attrs=["ORTH", "TAG", "HEAD", "DEP", "SENT_START"])
    for doc in pipeline(name).pipe(lines, batch_size=64):
        docs.add(doc)
    docs.to_disk(target.with_suffix(".part"))
    return target.with_suffix(".part").rename(target)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("parses", type=Path)
    options.add_argument("--parser", default="en_core_web_md")
    args = options.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    jobs = [(args.parser, *job) for job in batches(args.data, args.parses) if not job[0].exists()]
    # First files first: a partial run then covers every genre.
    jobs.sort(key=lambda job: job[1].suffixes[-2])
    with Pool() as pool:
        for done in pool.imap_unordered(parse, jobs):
            print(done.name, flush=True)


if __name__ == "__main__":
    main()
