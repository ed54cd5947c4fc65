"""An RDF file back to tables, by the mapping."""

import tempfile
from pathlib import Path

import polars as pl
from polars import col

from framekg import schema
from framekg.rdf import syntaxes
from framekg.rdf.iris import PREFIXES, Pattern
from framekg.rdf.mapping import NODES
from framekg.rdf.values import Each, Link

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


def _expanded(name: str) -> str:
    prefix, _, local = name.partition(":")
    return PREFIXES[prefix] + local


class _Nodes:
    def __init__(self, path: Path) -> None:
        triples = statements(path)
        text = col("object").cast(pl.String)
        literal = text.str.extract(r'(?s)^(".*")').str.json_decode(pl.String)
        terms = triples.select("object").unique()
        terms = terms.with_columns(value=pl.coalesce(literal, text.str.strip_chars("<>")))
        rows = triples.join(terms, on="object", maintain_order="left").select(
            "predicate", "value", node=col("subject").cast(pl.String).str.strip_chars("<>")
        )
        self._by_predicate = rows.partition_by("predicate", as_dict=True, include_key=False)

    def values(self, predicate: str) -> pl.DataFrame:
        none = pl.DataFrame(schema={"value": pl.String, "node": pl.String})
        return self._by_predicate.get((f"<{_expanded(predicate)}>",), none)

    def _keys(self, rows: pl.DataFrame, iri: str, pattern: Pattern) -> pl.DataFrame:
        """Add the keys of the nodes in column `iri`: from the IRI, or else from their triples."""
        if not any(spelling for *_, spelling in pattern.parts):
            found = (
                col(iri).str.extract(pattern.regex, at + 1) for at in range(len(pattern.fields))
            )
            return rows.with_columns(**dict(zip(pattern.fields, found, strict=True)))
        name = next(name for name, node in NODES.items() if node.pattern == pattern)
        keys = self.read(name, dict.fromkeys(NODES[name].keys, str)).rename({"node": iri})
        return rows.join(keys, on=iri, maintain_order="left")

    def _linked(self, predicate: str, link: Link, columns: schema.Columns) -> pl.DataFrame:
        targets = self._keys(self.values(predicate), "value", link.pattern)
        found = targets.drop("value").drop_nulls().rename(link.columns).group_by("node")
        return found.all() if columns[link.column] == list[str] else found.first()

    def read(self, name: str, columns: schema.Columns) -> pl.DataFrame:
        """`node`, and those of `columns` that a view's properties state."""
        node = NODES[name]
        rows = self.values("rdf:type").filter(value=_expanded(node.classes.partition(",")[0]))
        rows = rows.select("node")
        for predicate, value in node.properties.items():
            if isinstance(value, str | Each) or value.column not in columns:
                continue
            if isinstance(value, Link):
                if value.column not in rows.columns and not value.where:
                    found = self._linked(predicate, value, columns)
                    rows = rows.join(found, on="node", how="left", maintain_order="left")
            else:
                first = self.values(predicate).unique("node", keep="first")
                rows = rows.join(first, on="node", how="left", maintain_order="left")
                read = value.read(col("value"), columns[value.column])
                rows = rows.with_columns(read.alias(value.column)).drop("value")
        if node.owner:
            owners = self._keys(self.values(node.owner[1]), "node", NODES[node.owner[0]].pattern)
            owned = owners.drop("node").rename({"value": "node"})
            rows = rows.join(owned, on="node", maintain_order="left")
        elif not set(node.keys) <= set(rows.columns):
            rows = self._keys(rows, "node", node.pattern)
        return rows.drop_nulls(node.keys)


def _completed(rows: pl.DataFrame, columns: schema.Columns) -> pl.DataFrame:
    usual = {"count": 0, "published": True, "nouns": [], "members": [], "clusters": []}
    rows = rows.with_columns(**{name: None for name in columns if name not in rows.columns})
    return schema.conformed(rows, columns).with_columns(
        col(name).fill_null(value) for name, value in usual.items() if name in columns
    )


def _with_derived(
    rows: pl.DataFrame, others: pl.DataFrame, keys: list[str], **values: pl.Expr
) -> pl.DataFrame:
    found = others.group_by(keys).agg(**values)
    return rows.update(found, on=keys, maintain_order="left")


def tables_of(path: Path) -> dict[str, pl.DataFrame]:
    """The tables of a build, as far as its graph holds them. Other triples are ignored."""
    nodes = _Nodes(path)
    verbs, nouns, clusters, memberships, associations, roles, alignments, communities = (
        _completed(nodes.read(name, columns), columns)
        for name, columns in schema.GRAPH_TABLES.items()
    )
    memberships = memberships.drop_nulls().sort("noun", -col("count"), "cluster")
    members = memberships.sort(-col("count"), "noun")  # a store keeps no order among objects
    keys = schema.ASSOCIATION_KEYS
    associations = associations.drop_nulls(["weight", "rank"]).sort("verb", "modality", "rank")
    associations = associations.join(clusters, on="cluster", how="semi", maintain_order="left")
    roles = associations.select(keys).join(roles, on=keys, maintain_order="left_right")
    fillers = col("nouns").explode().drop_nulls().unique(maintain_order=True)
    commonest = verbs.sort(-col("count"), "verb")
    communities = _with_derived(communities, commonest, ["community"], verbs=col("verb"))
    names = pl.element().replace(dict(clusters["cluster", "name"].iter_rows()))
    return {
        "verbs": verbs.sort("verb"),
        "nouns": _with_derived(nouns, memberships, ["noun"], cluster=col("cluster").first()).sort(
            "noun"
        ),
        "clusters": _with_derived(clusters, members, ["cluster"], members=col("noun")).sort(
            "cluster"
        ),
        "memberships": memberships,
        "associations": _with_derived(associations, roles, keys, nouns=fillers),
        "roles": roles,
        "alignments": alignments.drop_nulls(["confidence", "predicted"]).sort(
            "verb", -col("confidence"), "frame"
        ),
        "communities": communities.drop_nulls("verbs")
        .with_columns(roles=col("clusters").list.eval(names))
        .sort("community"),
    }
