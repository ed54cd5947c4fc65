"""The benchmarks' inputs, and framekg's side of those that are not whole commands."""

import gzip
import random
from itertools import islice

import numpy as np
import polars as pl
from timing import timed

import framekg

PART_VERBS = ["kill", "cut", "buy", "sell"]


def lines_of(files):
    for file in files:
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            yield from lines


def prepare(folder, data):
    """Run with DATA as its second argument."""
    from pathlib import Path

    from scipy import sparse

    from framekg.induction import evidence, space

    data, rng = Path(data), random.Random(1)
    text = list(islice(lines_of(sorted(data.glob("text/*.gz"))), 0, None, 20))
    (folder / "text.txt").write_text("".join(text), "utf-8")
    (folder / "small.txt").write_text("".join(rng.sample(text, 600)), "utf-8")
    (folder / "tiny.txt").write_text(" ".join("".join(text).split()[:100]), "utf-8")
    (folder / "treebanks").mkdir(exist_ok=True)
    treebanks = "".join(lines_of(sorted(data.glob("parsed/*.conllu.gz"))))
    for copy in range(16):
        (folder / f"treebanks/{copy}.conllu").write_text(treebanks, "utf-8")
    tags = [
        line.rstrip("\n").split("\t")[2] for line in lines_of(sorted(data.glob("tags/*.tsv.gz")))
    ]
    sample = (
        next(data.glob("tags/yfcc100m-23col-sample.tsv"))
        .read_text("utf-8")
        .split("\n")[0]
        .split("\t")
    )
    with (folder / "yfcc.tsv").open("w", encoding="utf-8") as file:
        for number in range(1_000_000):  # each with an owner of its own, so that none is skipped
            file.write(
                "\t".join(
                    [str(number), f"{number}@N00", *sample[2:8], rng.choice(tags), *sample[9:]]
                )
                + "\n"
            )

    graph = framekg.build(output=folder / "english")
    graph.store()
    framekg.build(folder / "small.txt", output=folder / "small").store()
    framekg.export(
        graph, folder / "part.ttl", verbs=[*graph.table("verbs")["verb"][::10], *PART_VERBS]
    )
    (folder / "query.rq").write_text(framekg.named_queries()["verb-frame"].text)
    rows = graph.pairs().collect().filter(modality="text").with_columns(evidence="count")
    nouns = evidence.by_frequency(rows, "noun")["noun"].head(2000)
    sparse.save_npz(
        folder / "nouns.npz",
        space.contexts(rows, "noun", nouns, ["verb", "slot"]).astype(np.float64),
    )
    verbs = graph.table("verbs").top_k(2000, by=["count", "verb"])
    cells = (
        graph.table("associations")
        .filter("published", modality="combined")
        .join(verbs, on="verb", how="semi")
    )
    cells.select("verb", "weight", role="cluster " + pl.col("cluster")).write_parquet(
        folder / "roles.parquet"
    )
    pairs = graph.pairs().collect().filter(pl.col("slot") != "none").sample(10_000, seed=1)
    pairs["verb", "slot", "preposition", "noun"].write_csv(folder / "pairs.csv")
    return sum(len(line.split()) for line in text)


def clusters(folder, _):
    import sklearn.cluster  # noqa: F401  # imported beforehand, as the baseline's is
    from scipy import sparse

    from framekg.induction import spectral

    counts = sparse.csr_array(sparse.load_npz(folder / "nouns.npz"))
    with timed():
        spectral.mncut(counts, clusters=200, seed=0)
    return spectral.jensen_shannon(counts)


def turtle(folder, _):
    from framekg.publishing import export
    from framekg.rdf import writing
    from framekg.schema import GRAPH_TABLES

    graph = framekg.Graph(folder / "english")
    tables = {name: graph.table(name) for name in GRAPH_TABLES}
    kept = pl.col("verb").is_in([*tables["verbs"]["verb"][::10], *PART_VERBS]) & pl.col("published")
    tables = export.pruned(tables | {"associations": tables["associations"].filter(kept)})
    with timed():
        writing.write(tables, graph.manifest, folder / "ours.ttl")
    return folder / "ours.ttl"


def queries(folder, _):
    graph, sizes = framekg.Graph(folder / "part.ttl"), {}
    for name in framekg.named_queries():
        graph.query(name)
        with timed():
            answer = graph.query(name)
        sizes[name] = 1 if isinstance(answer, bool) else len(answer)
    return sizes


def overlap(folder, _):
    from framekg.analytics.role_matrix import RoleMatrix, all_pairs

    cells = pl.read_parquet(folder / "roles.parquet")
    with timed():
        pairs = all_pairs(RoleMatrix.of(cells), "jaccard")
    return {(verb, other): round(weight, 5) for verb, other, weight in pairs.iter_rows()}
