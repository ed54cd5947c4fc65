"""Frames for a verb that only the user's corpus has, from its nouns and from how it is formed."""

import re

import numpy as np
import polars as pl

from framekg.labelling.pair_model import Aligner
from framekg.lexicon import framenet, morphology
from framekg.numerics import Floats, matrix, softmax
from framekg.senses.naming import Namers, rows_by

# Fitted by training/new_verbs.py, in the order of `signals`.
BLEND = np.array([1.33, 4.75, 5.39, 7.85], np.float32)
_KEPT, _HALF_SURE, _MOST_PAIRS = 3, 4, 200


def _stem(verb: str) -> str:
    """ "freeze" for "freeze down", "refreeze" and "flash-freeze"."""
    first = verb.partition(" ")[0]
    return first if first != verb else re.sub(f"^(.*-|{morphology.PREFIXES})(?=.{{4}})", "", verb)


def signals(
    aligner: Aligner, namers: Namers, pairs: pl.DataFrame, verbs: list[str]
) -> tuple[Floats, list[str]]:
    """(verbs, frames, signals), and those frames: how many verbs a frame has, how well the pairs
    fit it, and whether it is a frame of the verb's stem, or of a noun or adjective spelt alike."""
    sizes = framenet.verb_frames(aligner.held_out).group_by("frame").len().sort("frame")
    frames, fit = sizes["frame"].to_list(), np.zeros((len(verbs), sizes.height), np.float32)
    evidence, place = np.sqrt(pairs["evidence"].to_numpy()), {v: at for at, v in enumerate(verbs)}
    for (verb,), rows in rows_by(pairs.select("verb")):
        if verb in place:
            rows = rows[np.argsort(-evidence[rows], kind="stable")[:_MOST_PAIRS]]
            ratios = np.log(namers[verb].fit(frames, rows)[:, :-1])
            fit[place[verb]] = evidence[rows] @ ratios / (evidence[rows].sum() + _HALF_SURE)
    stems = pl.DataFrame({"new": verbs, "verb": [*map(_stem, verbs)]}).filter(
        pl.col("new") != pl.col("verb")
    )
    inherited = stems.join(aligner.candidates(), on="verb")["new", "frame", "prior"]
    namesakes = framenet.units().filter(pl.col("pos") != "v")["lemma", "frame"].unique()
    columns = (
        np.log(sizes["len"].to_numpy()),
        fit,
        np.sqrt(matrix(inherited, verbs, frames).toarray()),
        matrix(namesakes, verbs, frames).toarray(),
    )
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32), frames


def predict(
    aligner: Aligner, namers: Namers, pairs: pl.DataFrame, verbs: pl.Series
) -> pl.DataFrame:
    """verb, frame and probability, for those of `verbs` that the aligner has no frame for."""
    new = verbs.filter(~verbs.is_in(aligner.candidates()["verb"].implode()))
    if new.is_empty():
        return aligner.predicted.clear()
    described, frames = signals(aligner, namers, pairs, new.to_list())
    probability = softmax(described @ BLEND).round(4)
    best = np.argsort(-probability, axis=1, kind="stable")[:, :_KEPT]
    return pl.DataFrame(
        {
            "verb": new.gather(np.repeat(np.arange(len(new)), _KEPT)),
            "frame": pl.Series(frames).gather(best.ravel()),
            "probability": np.take_along_axis(probability, best, 1).ravel().astype(float).round(4),
        }
    )
