"""Writing a build, or a part of it, in other formats."""

import gzip
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import polars as pl
import pyoxigraph
from polars import col
from pyoxigraph import NamedNode, RdfFormat

from framekg.analytics import networks
from framekg.errors import BuildError, InputError, OutputError, require_at_least
from framekg.files import PathLike, replacing
from framekg.rdf import iris, syntaxes, writing
from framekg.rdf.iris import PREFIXES
from framekg.schema import ASSOCIATION_KEYS, GRAPH_TABLES
from framekg.spreadsheet import as_text
from framekg.store import folder
from framekg.store.graph import Graph

ENDINGS = (*syntaxes.FORMATS, ".graphml", ".gexf", ".csv", ".tsv", ".parquet")
Tables = dict[str, pl.DataFrame]


def _listed(words: str | Collection[str]) -> list[str]:
    return [words] if isinstance(words, str) else list(words)


def _frames(graph: Graph, names: list[str]) -> list[str]:
    known = {frame.lower(): frame for frame in graph.table("alignments")["frame"].unique()}
    if unknown := [name for name in names if name.lower() not in known]:
        raise InputError(
            f"No verb of this graph has the frame {unknown[0]!r}. Check FrameNet's spelling."
        )
    return [known[name.lower()] for name in names]


def pruned(tables: Tables) -> Tables:
    """Only what the remaining associations lead to, so that no node dangles."""

    def within(name: str, other: pl.DataFrame, *keys: str) -> pl.DataFrame:
        return tables[name].join(other, on=keys, how="semi", maintain_order="left")

    associations = tables["associations"]
    verbs, memberships = (
        within("verbs", associations, "verb"),
        within("memberships", associations, "cluster"),
    )
    clusters = within("clusters", associations, "cluster")
    typical = col("clusters").list.filter(pl.element().is_in(clusters["cluster"].to_list()))
    return tables | {
        "verbs": verbs,
        "clusters": clusters,
        "memberships": memberships,
        "nouns": within("nouns", memberships, "noun"),
        "roles": within("roles", associations, *ASSOCIATION_KEYS),
        "alignments": within("alignments", verbs, "verb"),
        "communities": within("communities", verbs, "community").with_columns(typical),
    }


def _flat(tables: Tables) -> pl.DataFrame:
    """A row for each association, with its main role."""
    main = tables["roles"].unique(ASSOCIATION_KEYS, keep="first", maintain_order=True)
    main = main.select(
        *ASSOCIATION_KEYS,
        "slot",
        "preposition",
        "frame",
        col("element").alias("frame_element"),
        "confidence",
    )
    labelled = tables["associations"].join(
        tables["clusters"]["cluster", "label"], on="cluster", maintain_order="left"
    )
    return labelled.join(main, on=ASSOCIATION_KEYS, how="left", maintain_order="left")


@contextmanager
def _output(target: Path) -> Iterator[IO[bytes]]:
    with replacing(target) as part, part.open("wb") as file:
        if target.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file


def _convert(turtle: Path, output: IO[bytes], form: RdfFormat, namespace: str) -> None:
    if form == RdfFormat.TURTLE:
        with turtle.open("rb") as file:
            shutil.copyfileobj(file, output)
        return
    with syntaxes.opened(turtle) as (stream, _):
        quads = pyoxigraph.parse(stream, RdfFormat.TURTLE)
        name = NamedNode(iris.DATASET.iri(namespace))
        named = (pyoxigraph.Quad(quad.subject, quad.predicate, quad.object, name) for quad in quads)
        # No prefix for names that would need a backslash, which Virtuoso would keep.
        vocabularies = {
            key: iri for key, iri in PREFIXES.items() if key not in ("pm", "verb", "noun")
        }
        in_graph = form in (RdfFormat.N_QUADS, RdfFormat.TRIG)
        pyoxigraph.serialize(named if in_graph else quads, output, form, prefixes=vocabularies)


def export(
    graph: Graph,
    path: PathLike,
    *,
    verbs: str | Collection[str] = (),
    frames: str | Collection[str] = (),
    modality: str | None = None,
    max_rank: int | None = None,
    min_confidence: float | None = None,
    examples: bool = False,
    network: str = "verb-cluster",
) -> None:
    """Write the graph in the format that `path` ends in; add .gz to compress it.

    RDF and networks hold the published associations, tables all of them. `frames` keeps those
    frames' verbs, and `min_confidence` the roles and predicted frames that reach it. Sentences
    from the corpus are written only with `examples`.
    """
    manifest, target = graph.require_build("export"), Path(path)
    ending = syntaxes.ending(target)
    if ending not in ENDINGS:
        raise InputError(
            f"Cannot tell the format of {target}. End it in one of {', '.join(ENDINGS)}."
        )
    if target.resolve() in {(graph.path / name).resolve() for name in manifest["files"]}:
        raise OutputError(f"{target} is a part of the build. Export to another file.")
    if examples and ending not in syntaxes.FORMATS:
        raise InputError("Example sentences can be exported in the RDF formats only.")
    require_at_least("max_rank", max_rank, 1)
    filtered = bool(verbs or frames or modality or max_rank or min_confidence is not None)
    if ending in syntaxes.FORMATS and not (filtered or examples):
        with _output(target) as output:
            _convert(graph.rdf_path, output, syntaxes.FORMATS[ending], manifest["namespace"])
        return
    if ending in syntaxes.FORMATS and folder.turtle_is_edited(graph.path, manifest):
        raise BuildError(
            f"{graph.rdf_path} was edited, and a filtered export would lose the edit. "
            "Export it whole, or build again."
        )

    tables = {name: graph.table(name) for name in GRAPH_TABLES}
    keep = pl.lit(True) if ending in (".csv", ".tsv", ".parquet") else col("published")
    if min_confidence is not None:
        sure = col("confidence") >= min_confidence
        tables["alignments"] = tables["alignments"].filter(sure | ~col("predicted"))
        tables["roles"] = (
            tables["roles"]
            .filter(sure)
            .join(tables["alignments"], on=["verb", "frame"], how="semi", maintain_order="left")
        )
        tables["associations"] = tables["associations"].join(
            tables["roles"], on=ASSOCIATION_KEYS, how="semi", maintain_order="left"
        )
    if verbs:
        keep &= col("verb").is_in([graph.lemma(verb) for verb in _listed(verbs)])
    if frames:
        evoking = tables["alignments"].filter(col("frame").is_in(_frames(graph, _listed(frames))))
        keep &= col("verb").is_in(evoking["verb"].implode())
    if modality:
        keep &= col("modality") == graph.modality(modality)
    if max_rank:
        keep &= col("rank") <= max_rank
    tables = pruned(tables | {"associations": tables["associations"].filter(keep)})
    if tables["associations"].is_empty():
        raise InputError("No association passes these filters. Loosen them.")
    if examples:
        tables["examples"] = graph.table("examples")

    with _output(target) as output, tempfile.TemporaryDirectory() as scratch:
        if ending in syntaxes.FORMATS:
            writing.write(
                tables, manifest, turtle := Path(scratch, folder.TURTLE), examples=examples
            )
            _convert(turtle, output, syntaxes.FORMATS[ending], manifest["namespace"])
        elif ending == ".parquet":
            _flat(tables).write_parquet(output)
        elif ending in (".csv", ".tsv"):
            output.writelines(
                map(str.encode, as_text([_flat(tables)], "," if ending == ".csv" else "\t"))
            )
        else:
            import networkx as nx

            drawn = networks.network_of(tables, network, graph.modality(modality), 0.3)
            for *_, attributes in drawn.edges(data=True):
                attributes["relation"] = attributes.pop("type")  # GEXF keeps `type` for direction
            (nx.write_gexf if ending == ".gexf" else nx.write_graphml)(drawn, output)
