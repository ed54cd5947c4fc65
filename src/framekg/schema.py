"""Every table's columns and types, and the values that its enumerations take.

Types are Python's, which Polars accepts, so that a query need not import Polars to open a build.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

Columns = dict[str, Any]
Tables = Mapping[str, "pl.DataFrame"]

SLOTS = ("subject", "object", "indirect", "none")  # a tag has none
SOURCE_MODALITIES = ("text", "visual")
MODALITIES = (*SOURCE_MODALITIES, "combined")
MAX_WORD = 200  # characters


def _text(*names: str) -> Columns:
    return dict.fromkeys(names, str)


PAIR_KEYS = ["modality", "verb", "noun", "slot", "preposition"]
ASSOCIATION_KEYS = ["verb", "modality", "cluster"]
ROLE_KEYS = [*ASSOCIATION_KEYS, "slot", "preposition"]

COUNTS_FORMAT, COUNTS_FORMAT_KEY = 1, "framekg_counts_format"
COUNTS = {**_text(*PAIR_KEYS), "count": int}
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
    "counts": {**COUNTS, "cluster": str},
    "vectors": {"noun": str, "vector": None},  # bytes, as many as the corpus bears
    "examples": {**_text(*ROLE_KEYS, "noun", "sentence", "file"), "line": int},
}


def empty(columns: Columns) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(schema=columns)


def conformed(rows: "pl.DataFrame", columns: Columns) -> "pl.DataFrame":
    """Just these columns, in their order and of their types."""
    return rows.select(list(columns)).cast({name: kind for name, kind in columns.items() if kind})
