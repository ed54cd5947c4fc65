"""A build's tables as the RDF graph."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl
from polars import col

from framekg.lexicon import framenet
from framekg.lexicon.packaged import table
from framekg.rdf import iris, turtle
from framekg.rdf.namespaces import FKG, PREFIXES
from framekg.rdf.turtle import decimal, describe, iri, named, several, text
from framekg.schema import Tables

FILLERS_A_ROLE = 3
CORE_TYPES = {
    "Core": "fkg:Core",
    "Core-Unexpressed": "fkg:CoreUnexpressed",
    "Peripheral": "fkg:Peripheral",
    "Extra-Thematic": "fkg:ExtraThematic",
}
_LINKSETS = {
    "premon-frames": ("fkg:frame", PREFIXES["pm"]),
    "premon-elements": ("fkg:frameElement", PREFIXES["pm"]),
    "premon-units": ("fkg:lexicalUnit", PREFIXES["pm"]),
    "framester": ("fkg:framester", iris.FRAMESTER),
    "wordnet": ("fkg:synset", PREFIXES["wn30"]),
    "cili": ("fkg:ili", PREFIXES["ili"]),
}
_FRAME = iri(iris.frame(col("frame")), "pm")
_ELEMENT = iri(iris.element(col("frame"), col("element")))
_ASSOCIATION = pl.format("{}-{}-{}", "verb_slug", "modality", "cluster")
_EACH = pl.element()


def _slugged(rows: pl.DataFrame) -> pl.DataFrame:
    words = [name for name in ("verb", "noun", "preposition") if name in rows.columns]
    return rows.with_columns(turtle.slugs(rows[name]).alias(f"{name}_slug") for name in words)


def _gathered(
    rows: pl.DataFrame, onto: pl.DataFrame, keys: list[str], **terms: pl.Expr
) -> pl.DataFrame:
    """`onto`, with the terms of each of its groups in `rows` joined by commas."""
    lists = (
        rows.with_columns(**terms)
        .group_by(keys)
        .agg(col(name).drop_nulls().unique(maintain_order=True) for name in terms)
    )
    joined = lists.with_columns(several(col(name)) for name in terms)
    return onto.join(joined, on=keys, how="left", maintain_order="left")


class _Writer:
    def __init__(self, tables: Tables, manifest: Mapping[str, Any]) -> None:
        self.manifest = manifest
        names = ("verbs", "nouns", "clusters", "memberships", "alignments", "communities")
        (
            self.verbs,
            self.nouns,
            self.clusters,
            self.memberships,
            self.alignments,
            self.communities,
        ) = (_slugged(tables[name]) for name in names)
        self.associations, self.roles = (
            _slugged(tables[name].filter("published")) for name in ("associations", "roles")
        )
        self.synsets = table("synsets").select("synset", "name", "name_sense", "ili")

    def own(self, name: pl.Expr) -> pl.Expr:
        return named("", name, self.manifest["namespace"])

    def with_synsets(self, rows: pl.DataFrame, onto: pl.DataFrame, key: str) -> pl.DataFrame:
        linked = rows.select(key, "synset").join(self.synsets, on="synset", maintain_order="left")
        return _gathered(
            linked,
            onto,
            [key],
            wordnet=iri(iris.synset(col("synset")), "wn30"),
            cili=iri(iris.ili(col("ili")), "ili"),
        )

    def dataset(self) -> Iterator[str]:
        manifest = self.manifest
        sources = pl.DataFrame(
            manifest["sources"],
            schema=dict.fromkeys(["name", "format", "sha256", "use"], pl.String),
        )
        sources = sources.with_row_index("number", 1).with_columns(
            iri=pl.format(":source{}", "number")
        )
        one = pl.DataFrame(
            {
                "settings": [json.dumps(manifest["settings"], sort_keys=True)],
                "version": [manifest["framekg"]],
            }
        )
        yield from describe(
            one,
            pl.lit(":dataset"),
            {
                "a": "void:Dataset, prov:Entity",
                "dcterms:title": '"Verb frames induced by framekg"@en',
                "dcterms:conformsTo": f"<{FKG.removesuffix('#')}>",
                "void:uriSpace": text(pl.lit(manifest["namespace"])),
                "void:vocabulary": f"<{FKG}>",
                "void:subset": ", ".join(f":{name}.links" for name in _LINKSETS),
                "prov:wasGeneratedBy": ":induction",
                "prov:wasDerivedFrom": ", ".join(sources["iri"]),
            },
        )
        yield from describe(
            one,
            pl.lit(":induction"),
            {
                "a": "prov:Activity",
                "prov:used": ", ".join(sources["iri"]),
                "fkg:settings": text(col("settings")),
                "fkg:version": text(col("version")),
            },
        )
        yield from describe(
            sources,
            col("iri"),
            {
                "a": "prov:Entity",
                "rdfs:label": text(col("name")),
                "dcterms:description": text(pl.format("{}; used for {}", "format", "use"), "en"),
                "fkg:sha256": text(col("sha256")),
            },
        )
        links = pl.DataFrame(
            [(name, *rest) for name, rest in _LINKSETS.items()],
            ["name", "predicate", "space"],
            orient="row",
        )
        yield from describe(
            links,
            pl.format(":{}.links", "name"),
            {
                "a": "void:Linkset",
                "void:linkPredicate": col("predicate"),
                "void:subjectsTarget": ":dataset",
                "void:objectsTarget": iri(col("space")),
            },
        )

    def words(self) -> Iterator[str]:
        listed = self.alignments.filter(~col("predicted"))["verb", "frame"]
        units = (
            table("units")
            .filter(pos="v")
            .join(listed, left_on=["lemma", "frame"], right_on=["verb", "frame"])
        )
        verbs = _gathered(
            units.rename({"lemma": "verb"}).sort("verb", "frame", "id"),
            self.with_synsets(
                self.verbs.explode("synsets").rename({"synsets": "synset"}), self.verbs, "verb"
            ),
            ["verb"],
            frames=_FRAME,
            units=iri(iris.lexical_unit(col("lexemes"), col("frame")), "pm"),
            framester=iri(iris.framester_unit(col("framester_name"))),
            pages=iri(iris.unit_page(col("id"))),
        )
        links = {"fkg:synset": col("wordnet"), "fkg:ili": col("cili")}
        yield from describe(
            verbs,
            named("verb", col("verb_slug")),
            {
                "a": "fkg:Verb, ontolex:LexicalEntry",
                "rdfs:label": text(col("verb"), "en"),
                "fkg:count": col("count"),
                "fkg:sps": decimal(col("sps")),
                "fkg:textSps": decimal(col("text_sps")),
                "fkg:visualSps": decimal(col("visual_sps")),
                "fkg:frame": col("frames"),
                "fkg:lexicalUnit": col("units"),
                "fkg:framester": col("framester"),
                **links,
                "fkg:community": self.own("community" + col("community").cast(pl.String)),
                "rdfs:seeAlso": col("pages"),
            },
        )
        yield from describe(
            self.with_synsets(self.nouns, self.nouns, "noun"),
            named("noun", col("noun_slug")),
            {
                "a": "fkg:Noun, ontolex:LexicalEntry",
                "rdfs:label": text(col("noun"), "en"),
                "fkg:count": col("count"),
                **links,
            },
        )
        clusters = self.with_synsets(self.clusters, self.clusters.drop("members"), "cluster")
        members = self.memberships.sort("count", "noun", descending=[True, False])
        cluster = self.own("cluster-" + col("cluster"))
        yield from describe(
            _gathered(members, clusters, ["cluster"], members=named("noun", col("noun_slug"))),
            cluster,
            {
                "a": "fkg:ArgumentCluster, skos:Concept",
                "rdfs:label": text(col("label"), "en"),
                "skos:prefLabel": text(col("name"), "en"),
                **links,
                "fkg:member": col("members").str.replace_all(
                    r"((?:\S+, ){5}\S+,) ", "$1\n        "
                ),
            },
        )
        yield from describe(
            self.memberships,
            self.own(pl.format("{}-in-{}", "noun_slug", "cluster")),
            {
                "a": "fkg:Membership",
                "fkg:noun": named("noun", col("noun_slug")),
                "fkg:inCluster": cluster,
                "fkg:membershipWeight": decimal(col("weight")),
                "fkg:count": col("count"),
            },
        )

    def frames_of_verbs(self) -> Iterator[str]:
        verb = named("verb", col("verb_slug"))
        yield from describe(
            self.alignments,
            self.own(pl.format("{}-evokes-{}", "verb_slug", col("frame").str.to_lowercase())),
            {
                "a": "fkg:FrameAlignment",
                "fkg:verb": verb,
                "fkg:alignedFrame": _FRAME,
                "fkg:confidence": decimal(col("confidence"), 3),
                "fkg:predicted": col("predicted"),
            },
        )
        filling = pl.when(col("preposition") == "").then("slot").otherwise("preposition_slug")
        # A preposition spelt like a slot must not take the slot's IRI.
        filling = (
            pl.when(col("preposition").is_in(["subject", "object", "indirect", "none"]))
            .then(filling + "_")
            .otherwise(filling)
        )
        roles = self.roles.with_columns(role=self.own(pl.format("{}-{}", _ASSOCIATION, filling)))
        keys = ["verb", "modality", "cluster"]
        yield from describe(
            _gathered(roles, self.associations, keys, roles=col("role")),
            self.own(_ASSOCIATION),
            {
                "a": "fkg:Association",
                "fkg:verb": verb,
                "fkg:cluster": self.own("cluster-" + col("cluster")),
                "fkg:modality": "fkg:" + col("modality").str.to_titlecase(),
                "fkg:weight": decimal(col("weight")),
                "fkg:rank": col("rank"),
                "fkg:count": col("count"),
                "fkg:role": col("roles"),
            },
        )
        terms = dict(
            self.nouns.select("noun", named("noun", col("noun_slug")).alias("term")).iter_rows()
        )
        fillers = (
            col("nouns")
            .list.head(FILLERS_A_ROLE)
            .list.eval(_EACH.replace_strict(terms, return_dtype=pl.String))
        )
        properties: dict[str, pl.Expr | str] = {
            "a": "fkg:Role",
            "fkg:slot": "fkg:" + col("slot").replace("none", None).str.to_titlecase(),
            "fkg:preposition": text(col("preposition").replace("", None)),
            "fkg:count": col("count"),
            "fkg:filler": col("fillers"),
            "fkg:frameElement": _ELEMENT,
            "fkg:confidence": decimal(col("confidence"), 3),
        }
        if "examples" in roles.columns:
            properties["fkg:example"] = several(col("examples").list.eval(text(_EACH, "en")))
        yield from describe(roles.with_columns(fillers=several(fillers)), col("role"), properties)
        yield from describe(
            self.communities,
            self.own("community" + col("community").cast(pl.String)),
            {
                "a": "fkg:VerbCommunity",
                "rdfs:label": text(col("label"), "en"),
                "fkg:typicalCluster": several(
                    col("clusters").list.eval(self.own("cluster-" + _EACH))
                ),
                "fkg:nearestFrame": _FRAME,
            },
        )

    def lexicon(self) -> Iterator[str]:
        """What the graph points to, so that it answers its queries with no other data loaded."""
        inheritance = table("frame_relations").filter(relation="Inheritance")
        used = (
            pl.concat([self.alignments["frame"], self.communities["frame"].drop_nulls()])
            .unique()
            .implode()
        )
        above = framenet.closure(inheritance).filter(col("child").is_in(used))["parent"].implode()
        frames = table("frames").filter(col("frame").is_in(used) | col("frame").is_in(above))
        parents = inheritance.select(frame="child", above="parent")
        yield from describe(
            _gathered(parents, frames, ["frame"], parents=iri(iris.frame(col("above")), "pm")),
            _FRAME,
            {
                "a": "fkg:Frame",
                "rdfs:label": text(col("frame"), "en"),
                "fkg:inheritsFrom": col("parents"),
                "fkg:framester": pl.when("in_framester").then(
                    iri(iris.framester_frame(col("frame")))
                ),
                "rdfs:seeAlso": iri(iris.frame_page(col("frame"))),
            },
        )
        links = (
            table("element_relations")
            .filter(relation="Inheritance")
            .rename({"child": "frame", "child_element": "element"})
        )
        yield from describe(
            _gathered(
                links,
                table("elements")
                .join(frames["frame"].to_frame(), on="frame")
                .sort("frame", "element"),
                ["frame", "element"],
                parents=iri(iris.element(col("parent"), col("parent_element"))),
            ),
            _ELEMENT,
            {
                "a": "fkg:FrameElement",
                "rdfs:label": text(col("element"), "en"),
                "fkg:elementOf": _FRAME,
                "fkg:coreType": col("core_type").replace_strict(CORE_TYPES),
                "fkg:inheritsFrom": col("parents"),
                "fkg:framester": pl.when("in_framester").then(
                    iri(iris.framester_element(col("frame"), col("element")))
                ),
            },
        )
        synsets = pl.concat(
            [self.verbs["synsets"].explode(), self.nouns["synset"], self.clusters["synset"]]
        )
        yield from describe(
            self.synsets.filter(col("synset").is_in(synsets.implode())).sort("synset"),
            iri(iris.synset(col("synset")), "wn30"),
            {
                "a": "fkg:Synset",
                "rdfs:label": text(col("name").str.replace_all("_", " "), "en"),
                "fkg:ili": iri(iris.ili(col("ili")), "ili"),
                "fkg:framester": iri(
                    iris.framester_synset(col("synset"), col("name"), col("name_sense"))
                ),
            },
        )


def write(tables: Tables, manifest: Mapping[str, Any], path: Path) -> None:
    """Write the dataset, the words and clusters, the verbs' frames, and what they link to."""
    writer = _Writer(tables, manifest)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(turtle.header(manifest["namespace"]))
        for section in (writer.dataset, writer.words, writer.frames_of_verbs, writer.lexicon):
            file.writelines(section())
