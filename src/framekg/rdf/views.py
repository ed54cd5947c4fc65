"""The rows that the mapping writes: a build's tables, its provenance, and what they point to in
the lexicon, so that the graph answers its queries with no other data loaded."""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl
from polars import col

from framekg import schema
from framekg.lexicon import framenet
from framekg.lexicon.packaged import table
from framekg.rdf.mapping import LINKSETS
from framekg.schema import Tables

FILLERS_A_ROLE = 3


def _provenance(manifest: Mapping[str, Any]) -> Tables:
    columns = dict.fromkeys(["name", "format", "sha256", "use"], pl.String)
    sources = pl.DataFrame(manifest["sources"], columns).with_row_index("number", 1)
    build = pl.DataFrame(
        {
            "namespace": [manifest["namespace"]],
            "settings": [json.dumps(manifest["settings"], sort_keys=True)],
            "version": [manifest["framekg"]],
            "linkset": [list(LINKSETS)],
            "number": [sources["number"].to_list()],
        }
    )
    links = [(name, term, f"<{to.namespace()}>") for name, (term, to) in LINKSETS.items()]
    return {
        "dataset": build,
        "induction": build,
        "sources": sources.with_columns(description=pl.format("{}; used for {}", "format", "use")),
        "linksets": pl.DataFrame(links, ["linkset", "predicate", "target"], orient="row"),
    }


def _framenet(tables: Tables) -> Tables:
    listed = tables["alignments"].filter(~col("predicted"))["verb", "frame"]
    units = table("units").filter(pos="v").rename({"lemma": "verb"}).join(listed, on=listed.columns)
    inheritance = table("frame_relations").filter(relation="Inheritance")
    used = pl.concat(tables[name]["frame"] for name in ("alignments", "communities")).implode()
    above = framenet.closure(inheritance).filter(col("child").is_in(used))["parent"].implode()
    frames = table("frames").filter(col("frame").is_in(used) | col("frame").is_in(above))
    elements = table("elements").join(frames, on="frame", how="semi")
    parents = table("element_relations").filter(relation="Inheritance")
    return {
        "units": units.sort("verb", "frame", "id").with_columns(col("lexemes").list.join("+")),
        "frames": frames,
        "frame_parents": inheritance.rename({"child": "frame"}),
        "elements": elements.sort("frame", "element"),
        "element_parents": parents.rename({"child": "frame", "child_element": "element"}),
    }


def _wordnet(tables: Tables) -> Tables:
    def with_concept(rows: pl.DataFrame) -> pl.DataFrame:
        concepts = table("synsets")["synset", "ili"]
        return rows.join(concepts, on="synset", how="left", maintain_order="left")

    linked = {
        "verb_concepts": tables["verbs"].select("verb", synset="synsets").explode("synset"),
        "nouns": tables["nouns"],
        "clusters": tables["clusters"],
    }
    used = pl.concat(rows["synset"] for rows in linked.values()).implode()
    synsets = table("synsets").filter(col("synset").is_in(used)).sort("synset")
    return {
        **{name: with_concept(rows) for name, rows in linked.items()},
        "synsets": synsets.with_columns(label=col("name").str.replace_all("_", " ")),
    }


def _variants(words: pl.Series) -> pl.DataFrame:
    """The other spellings of these verbs or nouns, which have IRIs of their own."""
    first = words.str.extract(r"^(\S+)") if words.name == "verb" else words
    rows = pl.DataFrame({"word": words, "usual": first}).join(table("spellings"), on="usual")
    variant = (col("variant") + col("word").str.strip_prefix(col("usual"))).alias(words.name)
    return (
        rows.select(variant, usual="word")
        .join(words.to_frame(), on=words.name, how="anti")
        .sort(words.name)
    )


def views(tables: Tables, manifest: Mapping[str, Any], *, examples: bool) -> Tables:
    roles = tables["roles"].filter("published")
    return {
        **tables,
        "examples": tables["examples"]
        if examples
        else schema.empty(schema.BUILD_TABLES["examples"]),
        "associations": tables["associations"].filter("published"),
        "roles": roles.with_columns(
            col("nouns").list.head(FILLERS_A_ROLE),
            bare_slot=pl.when(preposition="").then("slot").otherwise(pl.lit("")),
        ),
        **{f"{kind}_variants": _variants(tables[f"{kind}s"][kind]) for kind in ("verb", "noun")},
        **_provenance(manifest),
        **_framenet(tables),
        **_wordnet(tables),
    }
