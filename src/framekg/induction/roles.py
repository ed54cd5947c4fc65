"""An association's roles: the slots in which its verb mostly takes its cluster."""

from typing import Any

import polars as pl
from scipy import sparse

from framekg.induction.association import WELL_ATTESTED
from framekg.induction.evidence import commonest_nouns, in_modality
from framekg.schema import ROLE_KEYS

MAX_ROLES = 4
Roles = tuple[pl.DataFrame, "sparse.csr_array[Any]"]


def split_by_slot(pairs: pl.DataFrame, associations: pl.DataFrame, method: str) -> Roles:
    """The main slots of each published or well-attested association, and a (roles, pairs) matrix
    of each pair's share in each."""
    attested = (pl.col("weight") > 0) & (pl.col("count") >= WELL_ATTESTED)
    wanted = associations.filter(pl.col("published") | attested)[
        "verb", "modality", "cluster", "rank", "published"
    ]
    share = pl.col("evidence") / pl.col("evidence").sum().over("verb", "cluster")
    place = pl.int_range(pl.len()).over("verb", "cluster")
    main = ((share >= 0.12) & (pl.col("count") > 1)) | ((share >= 0.05) & (pl.col("count") >= 20))
    main |= share >= 0.3
    parts, cells = [], []
    for (modality,) in associations.select("modality").unique().sort("modality").iter_rows():
        chosen = wanted.filter(modality=modality)
        rows = in_modality(pairs.lazy().with_row_index("pair"), modality, method)
        rows = rows.join(chosen.lazy(), on=["verb", "cluster"], how="semi")
        roles = commonest_nouns(rows, ROLE_KEYS).sort(-pl.col("evidence"), "slot", "preposition")
        parts.append(roles.filter((place == 0) | (main & (place < MAX_ROLES))))
        cells.append(rows)
    roles = pl.concat(parts).join(wanted, on=["verb", "modality", "cluster"])
    roles = roles.sort("verb", "modality", "rank", -pl.col("evidence"), "slot", "preposition")
    numbered = roles.select(*ROLE_KEYS, total="evidence").with_row_index("role")
    joined = pl.concat(
        part.join(numbered.lazy(), on=ROLE_KEYS)
        .select("role", "pair", share=pl.col("evidence") / pl.col("total"))
        .collect()
        for part in cells
    )
    entries = (
        joined["share"].cast(pl.Float32).to_numpy(),
        (joined["role"].to_numpy(), joined["pair"].to_numpy()),
    )
    return roles.drop("evidence", "rank"), sparse.csr_array(
        entries, shape=(roles.height, pairs.height)
    )
