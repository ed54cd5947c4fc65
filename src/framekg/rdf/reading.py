"""An RDF file back to tables."""

import tempfile
from pathlib import Path

import polars as pl
from polars import col

from framekg.rdf import syntaxes
from framekg.rdf.namespaces import FKG, PREFIXES

RDF_TYPE = f"<{PREFIXES['rdf']}type>"


def statements(path: Path) -> pl.DataFrame:
    """subject, predicate and object of each distinct triple, written as in N-Triples."""
    with tempfile.TemporaryDirectory() as folder:
        syntaxes.write_ntriples(path, lines := Path(folder, "graph.nt"))
        terms = col("line").str.strip_suffix(" .").str.splitn(" ", 3)
        named = terms.struct.rename_fields(["subject", "predicate", "object"]).struct.unnest()
        source = (
            pl.scan_lines(lines, name="line", glob=False)
            if lines.stat().st_size
            else pl.LazyFrame(schema={"line": pl.String})
        )
        return source.select(named).cast(pl.Categorical).unique(maintain_order=True).collect()


class _Nodes:
    def __init__(self, path: Path) -> None:
        triples = statements(path)
        terms = (
            triples["object"].unique().to_frame().with_columns(text=col("object").cast(pl.String))
        )
        quoted = col("text").str.extract(r'(?s)^(".*")')
        terms = terms.select("object", value=pl.coalesce(quoted.str.json_decode(pl.String), "text"))
        rows = triples.join(terms, on="object", maintain_order="left").select(
            "predicate", "value", node=col("subject").cast(pl.String)
        )
        self._by_predicate = {
            key[0]: part.drop("predicate")
            for key, part in rows.partition_by("predicate", as_dict=True).items()
        }

    def values(self, name: str) -> pl.DataFrame:
        prefix, _, local = name.rpartition(":")
        empty = pl.DataFrame(schema={"value": pl.String, "node": pl.String})
        return self._by_predicate.get(f"<{PREFIXES[prefix or 'fkg']}{local}>", empty)

    def of(self, kind: str, **properties: str) -> pl.DataFrame:
        """A row for each node of an fkg class. A property that ends in "*" gives a list."""
        rows = self.values("rdf:type").filter(value=f"<{FKG}{kind}>").select("node")
        for column, name in properties.items():
            grouped = self.values(name.removesuffix("*")).group_by("node")
            found = grouped.agg(
                (col("value") if name.endswith("*") else col("value").first()).alias(column)
            )
            rows = rows.join(found, on="node", how="left", maintain_order="left")
        return rows


def tables_of(path: Path) -> dict[str, pl.DataFrame]:
    """The tables of a build, as far as its graph holds them. Other triples are ignored."""
    nodes = _Nodes(path)
    labels = nodes.values("rdfs:label").unique("node", keep="first")

    def label(node: pl.Expr) -> pl.Expr:
        return node.replace_strict(
            labels["node"], labels["value"], default=None, return_dtype=pl.String
        )

    def last(node: pl.Expr) -> pl.Expr:
        return node.str.extract(r"([^/#]*)>$")

    def cluster(node: pl.Expr) -> pl.Expr:
        return last(node).str.strip_prefix("cluster-")

    def number(node: pl.Expr) -> pl.Expr:
        return node.str.extract(r"(\d+)>$").cast(pl.Int64, strict=False)

    count = col("count").cast(pl.Int64, strict=False).fill_null(0)

    def real(*names: str) -> pl.Expr:
        return col(names).cast(pl.Float64, strict=False)

    verbs = nodes.of(
        "Verb",
        count="count",
        sps="sps",
        text_sps="textSps",
        visual_sps="visualSps",
        synsets="synset*",
        community="community",
    )
    verbs = verbs.select(
        label(col("node")).alias("verb"),
        count,
        real("sps", "text_sps", "visual_sps"),
        col("synsets").list.eval(last(pl.element())),
        number(col("community")),
    ).drop_nulls("verb")
    memberships = nodes.of(
        "Membership", noun="noun", cluster="inCluster", count="count", weight="membershipWeight"
    )
    memberships = memberships.select(
        label(col("noun")), cluster(col("cluster")), count, real("weight")
    ).drop_nulls()
    memberships = memberships.sort("noun", "count", "cluster", descending=[False, True, False])
    nouns = nodes.of("Noun", synset="synset", count="count").select(
        label(col("node")).alias("noun"), last(col("synset")), count
    )
    members = (
        memberships.sort("count", "noun", descending=[True, False])
        .group_by("cluster")
        .agg(members="noun")
    )
    clusters = nodes.of(
        "ArgumentCluster", name="skos:prefLabel", label="rdfs:label", synset="synset"
    )
    clusters = clusters.select(
        cluster(col("node")).alias("cluster"), "name", "label", last(col("synset"))
    )
    clusters = clusters.join(members, on="cluster", how="left").with_columns(
        col("members").fill_null([])
    )

    keys = ["verb", "modality", "cluster"]
    associations = nodes.of(
        "Association",
        verb="verb",
        modality="modality",
        cluster="cluster",
        weight="weight",
        rank="rank",
        count="count",
        role="role*",
    )
    associations = (
        associations.select(
            label(col("verb")),
            last(col("modality")).str.to_lowercase(),
            cluster(col("cluster")),
            real("weight"),
            col("rank").cast(pl.Int64, strict=False),
            count,
            "role",
        )
        .drop_nulls([*keys, "weight", "rank"])
        .join(clusters["cluster"].to_frame(), on="cluster", how="semi")
        .sort("verb", "modality", "rank")
    )
    roles = nodes.of(
        "Role",
        slot="slot",
        preposition="preposition",
        count="count",
        nouns="filler*",
        element="frameElement",
        confidence="confidence",
    )
    roles = roles.join(
        nodes.values("elementOf"), left_on="element", right_on="node", how="left"
    ).select(
        last(col("slot")).str.to_lowercase().fill_null("none"),
        col("preposition").fill_null(""),
        count,
        col("nouns").list.eval(label(pl.element()).drop_nulls()).fill_null([]),
        label(col("value")).alias("frame"),
        label(col("element")),
        real("confidence"),
        role="node",
        published=True,
    )
    roles = (
        associations.select(*keys, "role")
        .explode("role")
        .join(roles, on="role", maintain_order="left")
        .drop("role")
    )
    seen = roles.group_by(keys).agg(col("nouns").explode().drop_nulls().unique(maintain_order=True))
    associations = associations.drop("role").join(seen, on=keys, how="left", maintain_order="left")

    alignments = nodes.of(
        "FrameAlignment",
        verb="verb",
        frame="alignedFrame",
        confidence="confidence",
        predicted="predicted",
    )
    alignments = alignments.select(
        label(col("verb")),
        label(col("frame")),
        real("confidence"),
        col("predicted").is_in(["true", "1"]),
    )
    grouped = (
        verbs.sort("count", "verb", descending=[True, False])
        .group_by("community")
        .agg(verbs="verb")
    )
    communities = nodes.of(
        "VerbCommunity", label="rdfs:label", clusters="typicalCluster*", frame="nearestFrame"
    )
    names = dict(clusters["cluster", "name"].iter_rows())
    communities = communities.select(
        number(col("node")).alias("community"),
        "label",
        col("clusters").list.eval(cluster(pl.element())),
        label(col("frame")),
    )
    return {
        "verbs": verbs.sort("verb"),
        "nouns": nouns.drop_nulls("noun").sort("noun"),
        "clusters": clusters.sort("cluster"),
        "memberships": memberships,
        "associations": associations.with_columns(col("nouns").fill_null([]), published=True),
        "roles": roles,
        "alignments": alignments.drop_nulls().sort(
            "verb", "confidence", "frame", descending=[False, True, False]
        ),
        "communities": communities.join(grouped, on="community")
        .with_columns(roles=col("clusters").list.eval(pl.element().replace(names)))
        .sort("community"),
    }
