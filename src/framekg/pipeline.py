"""The main job: counts to clusters, associations, alignment and a build folder."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Collection
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl
import pyoxigraph
from threadpoolctl import threadpool_limits

from framekg import schema
from framekg.analytics.communities import find as find_communities
from framekg.counting import totals
from framekg.counting.corpus import Counts, count
from framekg.counting.intake import Paths, as_paths
from framekg.counting.tallies import EXAMPLES_A_PAIR
from framekg.errors import InputError
from framekg.files import PathLike, sha256
from framekg.induction import evidence, induce
from framekg.induction.induce import Induced, Settings
from framekg.labelling import pair_model
from framekg.lexicon import spelling
from framekg.progress import Progress, silent
from framekg.rdf import writing
from framekg.rdf.iris import DEFAULT_BASE
from framekg.schema import ROLE_KEYS
from framekg.senses import alignment
from framekg.store import folder
from framekg.store.graph import Graph

Tables = dict[str, pl.DataFrame]
BORROWED = "clusters only"  # what the manifest says of English counts that only lent a hand


def graph_tables(
    induced: Induced, aligner: pair_model.Aligner, seed: int, progress: Progress
) -> Tables:
    progress("Naming roles", 0.45)
    tables = alignment.align(induced, aligner, totals.english())
    progress("Finding verb communities", 0.75)
    tables["communities"] = find_communities(tables, induced.modality, seed)
    member = tables["communities"].select("community", verb="verbs").explode("verb")
    tables["verbs"] = tables["verbs"].join(member, on="verb", how="left", maintain_order="left")
    return tables


def _examples(sentences: pl.DataFrame, tables: Tables) -> pl.DataFrame:
    """A few sentences for each published role: its commonest nouns first, and short ones."""
    pairs = sentences.join(tables["counts"], on=schema.PAIR_KEYS)
    both = pl.concat([pairs, pairs.with_columns(modality=pl.lit("combined"))])
    rows = both.join(tables["roles"].filter("published")[ROLE_KEYS], on=ROLE_KEYS)
    rows = rows.sort(
        pl.col("sentence").str.len_chars().clip(lower_bound=60), "file", "line", "noun", "sentence"
    )
    rows = rows.sort(
        pl.int_range(pl.len()).over(*ROLE_KEYS, "noun"),
        -pl.col("count"),
        maintain_order=True,
    )
    rows = rows.unique([*ROLE_KEYS, "sentence"], keep="first", maintain_order=True)
    rows = rows.filter(pl.int_range(pl.len()).over(ROLE_KEYS) < EXAMPLES_A_PAIR)
    return rows.select(*ROLE_KEYS, "noun", "sentence", "file", "line").sort(
        ROLE_KEYS, maintain_order=True
    )


def _checked_base(base: str) -> str:
    try:
        pyoxigraph.NamedNode(namespace := base if base.endswith(("/", "#", ":")) else base + "/")
    except ValueError as error:
        raise InputError(
            "--base must be an absolute IRI such as https://example.org/kg/; got "
            f"{base!r} ({error})."
        ) from None
    return namespace


def _identity(counts: pl.DataFrame, described: dict[str, Any]) -> str:
    """The same for the same counts, clusters, settings and models, and else different."""
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    digest.update(pair_model.fingerprint().encode())
    for piece in counts.iter_slices(200_000):
        digest.update(piece.write_csv().encode())
    return digest.hexdigest()[:12]


def _sources(found: Counts | None, borrowed: bool) -> list[dict[str, Any]]:
    english = {
        "name": "framekg's English counts",
        "format": "counts",
        "sha256": sha256(totals.ENGLISH),
    }
    files = [dataclasses.asdict(file) for file in found.files] if found else [english]
    files.sort(key=lambda file: (file["name"], file["sha256"]))
    own = [{**file, "use": "clusters and associations"} for file in files]
    return own + [{**english, "use": BORROWED}] * borrowed


def _manifest(
    tables: Tables,
    pairs: pl.DataFrame,
    settings: dict[str, Any],
    base: str,
    sources: list[dict[str, Any]],
) -> folder.Manifest:
    described, counts = {"framekg": version("framekg"), "settings": settings}, tables["counts"]
    return {
        **described,
        "namespace": f"{base}{_identity(counts, described)}/",
        "modalities": evidence.modalities(counts),
        "sources": sources,
        "left_out": {
            f"{word}s": pairs[word].n_unique() - tables[f"{word}s"].height
            for word in ("verb", "noun")
        },
    }


def default_folder(*inputs: Paths) -> Path:
    """`exports/english`, or `exports/` and the first input's name."""
    first = next((path for paths in inputs for path in as_paths(paths)), "english")
    name = "stdin" if first == "-" else Path(first).resolve().name.lstrip(".").partition(".")[0]
    return Path("exports", name or "corpus")


def build(
    inputs: Paths | Counts | pl.DataFrame = (),
    *,
    captions: Paths = (),
    tags: Paths = (),
    output: PathLike | None = None,
    method: str = "default",
    nouns: int | None = None,
    clusters: int | None = None,
    top: int = 10,
    seed: int = 0,
    base: str = DEFAULT_BASE,
    hold_out_verbs: Collection[str] = (),
    background: bool = True,
    progress: Progress | None = None,
    counted: Callable[[Counts], None] | None = None,
    **reading: Any,
) -> Graph:
    """Induce a graph and write its build folder.

    `inputs` are paths, the result of `count`, or a counts table; with none, the packaged English
    counts are used. Other keywords, such as `examples=True`, go to `count`, and `counted` is
    called with its result.
    """
    settings = Settings(
        method=method, nouns=nouns, clusters=clusters, top=top, seed=seed, background=background
    )
    base, report = _checked_base(base), progress or silent
    captions, tags = as_paths(captions), as_paths(tags)
    found: Counts | None = None
    if isinstance(inputs, Counts | pl.DataFrame):
        if captions or tags or reading:
            raise InputError("Counts cannot be mixed with paths. Count everything in one `count`.")
        found = inputs if isinstance(inputs, Counts) else Counts.of_table(inputs)
        inputs = ["counts"]
    inputs = as_paths(inputs)
    target = Path(output) if output is not None else default_folder(inputs, captions, tags)
    folder.check_target(target)
    if found is None and (inputs or captions or tags):
        # The labeller has seen the held-out verbs, and the paper has no use for it.
        reading |= {"pairs_only": True} if hold_out_verbs or method == "paper" else {}
        found = count(inputs, captions=captions, tags=tags, progress=progress, **reading)
        if counted:
            counted(found)
    elif reading.get("examples"):
        raise InputError(
            "The packaged English counts hold no sentences. Give a corpus for --examples."
        )

    table = schema.bare_pairs(found.table) if found else totals.respelt_english()
    listed = [hold_out_verbs] if isinstance(hold_out_verbs, str) else hold_out_verbs
    held_out = sorted({spelling.usual(verb.lower()) for verb in listed})
    aligner = pair_model.without(held_out)
    # One BLAS thread adds up in one order, so the bytes do not depend on the number of cores.
    with threadpool_limits(1):
        own_only = dataclasses.replace(settings, background=background and found is not None)
        induced = induce.induce(table, own_only, report)
        tables = graph_tables(induced, aligner, seed, report)
    if found and found.examples is not None:
        tables["examples"] = _examples(found.examples, tables)
    if labelled := bool(found and found.is_labelled):
        assert found
        clusters_of = tables["counts"].drop("count")
        tables["counts"] = found.table.join(
            clusters_of, on=schema.PAIR_KEYS, how="left", maintain_order="left"
        )
    chosen = {**dataclasses.asdict(settings), "hold_out_verbs": held_out}
    sources = _sources(found, induced.clustered.borrowed)
    manifest = _manifest(tables, table, chosen, base, sources) | {"labelled": labelled}
    tables["counts"] = schema.with_labels(tables["counts"])

    def fill(new: Path) -> None:
        for name, rows in tables.items():
            stored = schema.conformed(rows, schema.BUILD_TABLES[name])
            stored.write_parquet(new / f"{name}.parquet", row_group_size=20_000)
        writing.write(tables, manifest, new / folder.TURTLE)

    report("Writing the graph", 0.85)
    folder.write(target, manifest, fill)
    return Graph(target)
