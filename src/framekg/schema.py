"""Every table's columns and types, and the values that its enumerations take.

Types are Python's, which Polars accepts, so that a query need not import Polars to open a build.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import polars as pl

Rows = TypeVar("Rows", "pl.DataFrame", "pl.LazyFrame")
Columns = dict[str, Any]
Tables = Mapping[str, "pl.DataFrame"]

SLOTS = ("subject", "object", "indirect", "none")  # a tag has none
SOURCE_MODALITIES = ("text", "visual")
MODALITIES = (*SOURCE_MODALITIES, "combined")
KINDS = ("noun", "name", "pronoun", "clause", "other")
USE = "use"  # the kind of a row that counts uses of a verb, not arguments
MAX_WORD = 200  # characters


def _text(*names: str) -> Columns:
    return dict.fromkeys(names, str)


PAIR_KEYS = ["modality", "verb", "noun", "slot", "preposition"]
ASSOCIATION_KEYS = ["verb", "modality", "cluster"]
ROLE_KEYS = [*ASSOCIATION_KEYS, "slot", "preposition"]

LABEL_KEYS = ["frame", "element", "kind", "filler", "pattern"]

OCCURRENCES = {
    "file": str,
    "line": int,
    **_text("sentence", "verb"),
    **dict.fromkeys(["verb_start", "verb_end"], int),
    "frame": str,
    "frame_confidence": float,
    "predicted": bool,
    "element": str,
    "confidence": float,
    **dict.fromkeys(["start", "end"], int),
    **_text("slot", "preposition", "kind", "filler"),
}

COUNTS_FORMAT, COUNTS_FORMAT_KEY = 2, "framekg_counts_format"
PAIRS = {**_text(*PAIR_KEYS), "count": int}  # all that format 1 had
COUNTS = {**PAIRS, **_text(*LABEL_KEYS), "expected": float}
UNLABELLED = {**dict.fromkeys(LABEL_KEYS, ""), "expected": 0.0}
PAIR_EXAMPLES = {**_text(*PAIR_KEYS, "sentence"), "line": int}

# The tables that the RDF graph is made from.
GRAPH_TABLES: dict[str, Columns] = {
    "verbs": {
        "verb": str,
        "count": int,
        **dict.fromkeys(["sps", "text_sps", "visual_sps"], float),
        "synsets": list[str],
        "community": int,
    },
    "nouns": {**_text("noun", "cluster", "synset"), "count": int},
    "clusters": {**_text("cluster", "name", "label", "synset"), "members": list[str]},
    "memberships": {**_text("noun", "cluster"), "count": int, "weight": float},
    "associations": {
        **_text(*ASSOCIATION_KEYS),
        "weight": float,
        "rank": int,
        "count": int,
        "nouns": list[str],
        "published": bool,
    },
    "roles": {
        **_text(*ROLE_KEYS),
        "count": int,
        "nouns": list[str],
        "published": bool,
        **_text("frame", "element"),
        "confidence": float,
    },
    "alignments": {
        **_text("verb", "frame"),
        "share": float,
        "confidence": float,
        "predicted": bool,
    },
    "communities": {
        "community": int,
        "label": str,
        **dict.fromkeys(["verbs", "clusters", "roles"], list[str]),
        "frame": str,
    },
}
BUILD_TABLES: dict[str, Columns] = {
    **GRAPH_TABLES,
    "counts": {**PAIRS, "cluster": str, **COUNTS},
    "vectors": {"noun": str, "vector": None},  # bytes, as many as the corpus bears
    "examples": {**_text(*ROLE_KEYS, "noun", "sentence", "file"), "line": int},
}


def empty(columns: Columns) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(schema=columns)


def with_labels(counts: Rows) -> Rows:
    """Counts with every column of format 2; those that they lacked are empty."""
    import polars as pl

    present = counts.collect_schema()
    return counts.with_columns(
        pl.lit(none).alias(name) for name, none in UNLABELLED.items() if name not in present
    )


def bare_pairs(counts: Rows, *more: str) -> Rows:
    """What format 1 would have held, in order, with `more` columns that depend on the pair."""
    import polars as pl

    summed = (
        counts.filter(pl.col("noun") != "").group_by(*PAIR_KEYS, *more).agg(pl.col("count").sum())
    )
    return summed.sort(PAIR_KEYS).select(*PAIRS, *more)


def conformed(rows: "pl.DataFrame", columns: Columns) -> "pl.DataFrame":
    """Just these columns, in their order and of their types."""
    return rows.select(list(columns)).cast({name: kind for name, kind in columns.items() if kind})
