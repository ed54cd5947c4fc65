"""Statistics over tables of trials, and their bootstrap intervals."""

from collections.abc import Callable

import numpy as np
import polars as pl

Statistic = Callable[[pl.DataFrame], float | None]
RESAMPLES = 200


def mean(column: str) -> Statistic:
    """The mean of a column, where a row stands for `count` trials."""

    def statistic(rows: pl.DataFrame) -> float | None:
        counts = rows["count"] if "count" in rows.columns else pl.repeat(1, rows.height, eager=True)
        return float((rows[column] * counts).sum()) / float(counts.sum())

    return statistic


def spearman(rows: pl.DataFrame) -> float | None:
    """Between `score` and `rating`; an unscored pair ranks last."""
    score = pl.col("score").fill_null(float("-inf"))
    value: float | None = rows.select(
        pl.corr(score.rank(), pl.col("rating").rank()).fill_nan(None)
    ).item()
    return value


def calibration_error(rows: pl.DataFrame) -> float:
    """Expected calibration error: Σ_b (n_b / n) |mean `right` − mean `confidence`| over ten bins.

    >>> rows = {"confidence": [0.75, 0.75, 0.25, 0.25], "right": [1, 1, 1, 0]}
    >>> calibration_error(pl.DataFrame(rows))
    0.25
    """
    counts = rows["count"].to_numpy() if "count" in rows.columns else np.ones(rows.height)
    confidence = rows["confidence"].to_numpy()
    gaps = counts * (rows["right"].cast(pl.Float64).to_numpy() - confidence)
    return float(
        np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), gaps)).sum() / counts.sum()
    )


def b_cubed(rows: pl.DataFrame) -> pl.DataFrame:
    """Each verb's B-cubed `precision` and `recall` (Bagga and Baldwin 1998), from rows of `verb`,
    `group` and `frame`. Two verbs belong together if they share a frame.

    >>> rows = {"verb": ["buy", "sell"], "group": [1, 2], "frame": ["Trade", "Trade"]}
    >>> f1(b_cubed(pl.DataFrame(rows)))
    0.6666666666666666
    """
    verbs = rows.select("verb", "group", "frame").with_columns(
        size=pl.col("verb").n_unique().over("group")
    )
    kin = verbs.join(verbs, on="frame").unique(["verb", "verb_right"])
    together = (pl.col("group") == pl.col("group_right")).sum()
    return kin.group_by("verb").agg(
        precision=together / pl.col("size").first(), recall=together / pl.len()
    )


def f1(parts: pl.DataFrame) -> float:
    precision, recall = parts.select(pl.col("precision", "recall").mean()).row(0)
    return float(2 * precision * recall / (precision + recall))


def estimate(
    rows: pl.DataFrame, statistic: Statistic, unit: str = "verb"
) -> tuple[float | None, float | None, float | None, int]:
    """The value, its 95% interval from resampling whole units, and the number of trials."""
    if rows.is_empty():
        return None, None, None, 0
    groups = rows.with_row_index("row").group_by(unit).agg("row").sort(unit)["row"]
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    values = [
        value
        for draw in draws
        if (value := statistic(rows[groups.gather(draw).explode()])) is not None
    ]
    low, high = np.percentile(values, [2.5, 97.5]).tolist() if values else (None, None)
    return (
        statistic(rows),
        low,
        high,
        int(rows["count"].sum()) if "count" in rows.columns else rows.height,
    )
