"""Checking a graph against the SHACL shapes.

pySHACL would take many minutes over millions of triples. Our shapes look only at a node's own
values: their number, class or datatype, and where a number lies against 0 and 1. Nodes that are
alike in all that pass or fail together, so pySHACL is given one node of each kind.
"""

import polars as pl
import pyoxigraph
from polars import col

from framekg.rdf import syntaxes
from framekg.rdf.iris import FKG, compress
from framekg.rdf.reading import RDF_TYPE, statements
from framekg.resources import shipped
from framekg.store.graph import Graph

SCHEMA = pl.Schema(
    {"node": pl.String, "property": pl.String, "problem": pl.String, "nodes_alike": pl.Int64}
)


def _one_of_each_kind(triples: pl.DataFrame) -> pl.DataFrame:
    """subject, and `alike`: how many nodes it stands for."""
    classes = (
        triples.filter(predicate=RDF_TYPE)
        .group_by(object="subject")
        .agg(classes=col("object").cast(pl.String).sort().str.join(" "))
    )
    text = col("object").cast(pl.String)
    lexical = text.str.extract(r'(?s)^"(.*)"')
    number = lexical.cast(pl.Float64, strict=False)
    ours = text.str.starts_with(f"<{FKG}")
    is_class = col("object").is_in(triples.filter(predicate=RDF_TYPE)["object"].unique().implode())
    kinds = (
        triples.select("object")
        .unique()
        .join(classes, on="object", how="left")
        .select(
            "object",
            kind=pl.struct(
                "classes",
                term=pl.when(ours | is_class).then(text).otherwise(text.str.head(1)),
                datatype=text.str.extract(r'"([^"]*)$'),
                spelling=lexical.str.extract(
                    r"^([+-]?[0-9]+(?:\.[0-9]+)?|true|false|)$"
                ).str.replace_all("[0-9]+", "9"),
                against_zero=number.sign(),
                against_one=(number - 1).sign(),
            ).hash(),
        )
    )
    described = triples.join(kinds, on="object").select(
        "subject", fact=pl.struct("predicate", "kind").hash()
    )
    nodes = (
        described.group_by("subject")
        .agg(col("fact").sort())
        .with_columns(col("subject").cast(pl.String))
    )
    return nodes.group_by("fact").agg(col("subject").min(), alike=pl.len()).drop("fact")


def validate(graph: Graph) -> pl.DataFrame:
    """The graph's violations of `ontology/shapes.ttl`; no rows if it conforms."""
    import pyshacl
    import rdflib
    from rdflib.namespace import SH

    triples = statements(graph.rdf_path)
    if not (triples["object"] == f"<{FKG}Verb>").any():
        return pl.DataFrame([("", "", "The graph has no fkg:Verb.", 1)], SCHEMA, orient="row")
    chosen = _one_of_each_kind(triples)
    own = triples.filter(col("subject").is_in(chosen["subject"].cast(pl.Categorical).implode()))
    types = triples.filter(
        col("subject").is_in(own["object"].unique().implode()), predicate=RDF_TYPE
    )
    lines = pl.concat([own, types]).select(
        pl.format("{} {} {} .\n", "subject", "predicate", "object")
    )
    sample = syntaxes.to_rdflib(
        pyoxigraph.parse("".join(lines.to_series()), pyoxigraph.RdfFormat.N_TRIPLES)
    )
    shapes = syntaxes.to_rdflib(syntaxes.parse(shipped("ontology") / "shapes.ttl"))
    _, report, _ = pyshacl.validate(sample, shacl_graph=shapes)
    assert isinstance(report, rdflib.Graph)
    alike, rows = dict(chosen.iter_rows()), []
    for result, node in report.subject_objects(SH.focusNode):
        if node.n3() in alike:  # the other nodes are only there for their classes
            path, message = (
                report.value(result, SH.resultPath),
                report.value(result, SH.resultMessage),
            )
            rows.append((str(node), compress(str(path or "")), str(message), alike[node.n3()]))
    return pl.DataFrame(sorted(rows), SCHEMA, orient="row")
