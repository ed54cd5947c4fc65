"""A use's frame: the network's scores for all frames, plus what the lexicon says of its verb.

`training/labeller/calibrate.py` writes the table of verbs and fits the weights.
"""

import json
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from polars import col

from framekg.labelling.inputs import FOLDER
from framekg.lexicon.packaged import table
from framekg.numerics import Floats, positions, softmax
from framekg.parsing import words
from framekg.parsing.tokens import Indices, Tokens

_LONGEST_UNIT = 4  # words
_listed = col("listed")
SIGNALS = {
    "listed": _listed,
    "examples": _listed * col("examples").log1p(),
    "running": _listed * col("running").log1p(),
    "covered": _listed * col("covered"),
    "listed senses": _listed * (col("senses") / 0.05).log1p(),
    "other senses": ~_listed * (col("senses") / 0.02).log1p(),
    "guessed": (col("guessed") / 0.02).log1p(),
    "namesake": ~_listed & col("namesake"),
    "of a phrase": _listed & col("name").str.contains(" "),
    "of a part": _listed & col("partial"),
}


@cache
def settings() -> dict[str, Any]:
    return dict(json.loads((FOLDER / "settings.json").read_text("utf-8")))


@cache
def lexicon() -> pl.DataFrame:
    """name, frame; whether FrameNet has it `listed`, with how many `examples` and `running` uses,
    or has a `namesake` noun or adjective; its share of the verb's WordNet `senses`, and the share
    of those that the listed frames have `covered`; and the pair model's `guessed` probability."""
    return pl.read_parquet(FOLDER / "verbs.parquet", glob=False)


def names_of(tokens: Tokens, verbs: Indices, ends: Indices, verb: pl.Series) -> pl.DataFrame:
    """use and name: each use's `verb`, that less its particle (`partial`), and its lemma with the
    words that follow, which may be a unit such as "take place"."""
    lemma = verb.str.extract(r"^(\S+)")
    names, run = [verb, lemma], lemma
    for step in range(1, _LONGEST_UNIT):
        after = words.lower(tokens, np.where(verbs + step < ends, verbs + step, -1))
        names.append(run := run + " " + after)
    rows = pl.concat(
        name.to_frame("name").with_columns(partial=at == 1).with_row_index("use")
        for at, name in enumerate(names)
    )
    return rows.drop_nulls().unique(["use", "name"], keep="first", maintain_order=True)


def signals(names: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """use, name, a frame's `number`, `is_listed` and the SIGNALS, for the frames in `known`."""
    rows = names.join(known, on="name", maintain_order="left_right")
    best = rows.sort(~_listed, "partial", -col("senses"), maintain_order=True)
    best = best.unique(["use", "frame"], keep="first", maintain_order=True)
    numbers = positions(best["frame"], table("frames")["frame"])
    values = {name: value.cast(pl.Float32) for name, value in SIGNALS.items()}
    return best.select("use", "name", number=numbers, is_listed=_listed & ~col("partial"), **values)


def lacking(names: pl.DataFrame, known: pl.DataFrame, uses: int) -> Floats:
    """(uses, 1): the share of each verb's senses that FrameNet lacks."""
    shares = names.join(known["name", "covered"], on="name", maintain_order="left")
    shares = shares.unique("use", keep="first")
    found = np.ones((uses, 1), np.float32)
    found[shares["use"], 0] = 1 - shares["covered"].to_numpy()
    return found


def mixed(scores: Any, lacks: Any, weights: Any) -> Any:
    """The network's two sets of scores as one. WordNet's has more say where FrameNet `lacks` more.
    Takes arrays or tensors."""
    shares = weights[:2] + weights[2:] * lacks
    return shares[:, :1] * scores[:, 0, :-1] + shares[:, 1:] * scores[:, 1, :-1]


def choose(scores: Floats, names: pl.DataFrame, verb: pl.Series, given: Indices) -> pl.DataFrame:
    """For each use: verb, the frame's `number`, frame, frame_confidence and predicted. `given`
    holds frames that are known, or -1."""
    weights, rows = settings()["frames"], signals(names, lexicon())
    summed = mixed(scores, lacking(names, lexicon(), len(verb)), np.float32(weights["network"]))
    bonus = rows.select(pl.sum_horizontal(col(name) * weights[name] for name in SIGNALS))
    summed[rows["use"], rows["number"]] += bonus.to_series().to_numpy()
    # Only WordNet's senses have taught the network that a use may have no frame.
    framed = 1 - weights["no frame"] * softmax(scores[:, 1])[:, -1]
    number = summed.argmax(1)
    confidence = np.where(given >= 0, 1, softmax(summed).max(1) * framed)
    chosen = pl.DataFrame(
        {
            "verb": verb,
            "number": np.where(given >= 0, given, number),
            "frame_confidence": confidence,
        }
    ).with_row_index("use")
    units = rows.filter("is_listed")["use", "number", "name"]
    likely = col("frame_confidence") >= weights["least"]
    return chosen.join(units, on=["use", "number"], how="left", maintain_order="left").select(
        pl.when(likely).then(pl.coalesce("name", "verb")).otherwise("verb").alias("verb"),
        pl.when(likely).then(col("number", "frame_confidence")),
        frame=pl.when(likely).then(table("frames")["frame"].gather(chosen["number"])),
        predicted=likely & col("name").is_null(),
    )
