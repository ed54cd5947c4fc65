"""The labeller against FrameNet's test documents and CrowdTruth's crowd, from raw text."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from framekg.errors import InputError
from framekg.evaluation.statistics import Statistic, calibration_error, mean
from framekg.files import PathLike
from framekg.labelling import frame_choice, labeller, pair_model
from framekg.labelling.inputs import Inputs
from framekg.lexicon import annotations, framenet
from framekg.parsing import parser, words
from framekg.parsing.tokens import Dep
from framekg.readers import cells
from framekg.readers.formats import read_columns
from framekg.readers.shards import Shard
from framekg.schema import SLOTS

AGREED = 0.7  # a frame with this crowd score is right
BASELINE = "commonest frame and element"
Trial = tuple[str, str, pl.DataFrame, Statistic]  # measure, method, rows and their statistic
_SPAN = ["frame", "element", "start", "end"]


class Gold(NamedTuple):
    """Places count a text's characters without its white space, so that spacing cannot matter."""

    texts: list[str]
    targets: pl.DataFrame  # target, line, verb, start, end, and the right `frames`
    arguments: pl.DataFrame | None = None  # target, frame, element, start, end


def _place(text: str, at: int) -> int:
    return len("".join(text[:at].split()))


def full_text(folder: PathLike, split: str) -> Gold:
    """The verb targets of FrameNet 1.7's test or development documents, less be and the modals."""
    texts, targets, arguments = list[str](), list[tuple[object, ...]](), []
    for name in annotations.DOCUMENTS[split]:
        for text, found, _ in annotations.read(Path(folder, "fulltext", f"{name}.xml")):
            texts.append(text)
            for one in found:
                verb, _, pos = one.name.rpartition(".")
                if one.finished and pos == "v" and verb not in ("be", "there be", *labeller.MODALS):
                    span = (_place(text, at) for at in (one.target[0][0], one.target[0][1]))
                    arguments += [
                        (len(targets), one.frame, element, _place(text, start), _place(text, end))
                        for start, end, element, *_ in one.arguments
                    ]
                    targets.append(
                        (len(targets), len(texts), verb.partition(" (")[0], *span, [one.frame])
                    )
    return Gold(
        texts,
        pl.DataFrame(targets, ["target", "line", "verb", "start", "end", "frames"], orient="row"),
        pl.DataFrame(arguments, ["target", *_SPAN], orient="row"),
    )


def crowdtruth(path: PathLike) -> Gold:
    """From a table of sentence, start, end, lemma, and frames such as `Getting:0.8|Taking:0.2`."""
    rows = read_columns(path, ["sentence", "start", "end", "lemma", "frames"])
    rules = {
        (name, "a whole number"): col(name).str.contains(r"^\d{1,9}$") for name in ("start", "end")
    }
    scores = col("frames").str.contains(r"^[\w-]+:\d(\.\d+)?(\|[\w-]+:\d(\.\d+)?)*$")
    cells.require(rows, str(path), rules | {("frames", "like Getting:0.8|Taking:0.2"): scores})
    if rows.is_empty():
        raise InputError(f"{path} has no rows. Add CrowdTruth's sentences under the header.")
    targets = []
    for target, (text, start, end, verb, frames) in enumerate(rows.drop(cells.LINE).iter_rows()):
        votes = (one.split(":") for one in frames.split("|"))
        agreed = [frame for frame, score in votes if float(score) >= AGREED]
        targets.append(
            (target, target + 1, verb, _place(text, int(start)), _place(text, int(end)), agreed)
        )
    columns = ["target", "line", "verb", "start", "end", "frames"]
    return Gold(rows["sentence"].to_list(), pl.DataFrame(targets, columns, orient="row"))


class _Labelled:
    """Gold texts, parsed, with each target's tokens."""

    def __init__(self, gold: Gold) -> None:
        texts = [" ".join(text.split()) for text in gold.texts]
        shard = Shard("text", "text", "", texts, list(range(1, len(texts) + 1)))
        self.parsed = parser.parse(shard, None, placed=True)
        assert self.parsed.sentences
        self.sentences = sentences = self.parsed.sentences
        tokens = pl.DataFrame(
            {"number": sentences.sentence, "size": sentences.form.str.len_chars()}
        )
        tokens = tokens.with_columns(token=pl.int_range(pl.len()))
        placed = sentences.places.join(tokens, on="number", maintain_order="left_right")
        end = col("size").cum_sum().over("line").cast(pl.Int64)
        self.tokens = placed.select("line", "token", start=end - col("size"), end=end)
        found = gold.targets.join(self.tokens, on="line", suffix="_of_token")
        found = found.filter(
            col("start_of_token") <= col("start"), col("end_of_token") > col("start")
        )
        self.targets = gold.targets.join(found["target", "token"], on="target", how="left")

    def frames(self, labels: labeller.Labels) -> pl.DataFrame:
        uses = labels.uses.select("token", "frame", confidence="frame_confidence")
        return _judged(self.targets.join(uses, on="token", how="left"))

    def spans(self, found: pl.DataFrame) -> pl.DataFrame:
        """`found` has token, frame, element, first and last."""
        rows = self.targets["target", "line", "verb", "token"].join(found, on="token")
        for edge, place in (("first", "start"), ("last", "end")):
            rows = rows.join(
                self.tokens.select("line", place, col("token").alias(edge)), on=["line", edge]
            )
        return rows

    def arguments(self, labels: labeller.Labels) -> pl.DataFrame:
        return self.spans(labels.arguments.join(labels.uses["token", "frame"], on="token"))

    def by_look_up(self, frames: pl.DataFrame) -> pl.DataFrame:
        """The parser's phrases, each as the element that FrameNet has most often in its slot."""
        assert self.parsed.tree
        tokens, links = self.parsed.tree
        inputs, keys = Inputs.of(tokens, links), ["frame", "slot", "preposition"]
        first, last = inputs.first[links.noun], inputs.last[links.noun]
        phrases = pl.DataFrame(
            {
                "token": links.verb,
                "slot": pl.Series(SLOTS).gather(links.slot),
                "preposition": words.lower(tokens, links.case).fill_null(""),
                "first": np.where(links.case >= 0, np.minimum(first, links.case), first),
                "last": np.where(
                    (links.noun < links.verb) & (last >= links.verb), links.noun, last
                ),
            }
        ).filter(tokens.dep[links.noun] != Dep.CONJUNCT)
        totals = framenet.fillers().group_by(*keys, "element").agg(col("count").sum())
        usual = totals.sort(-col("count"), "element").unique(keys, keep="first").drop("count")
        return self.spans(
            phrases.join(frames["token", "frame"].unique(), on="token").join(usual, on=keys)
        )


def _judged(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(right=col("frames").list.contains(col("frame")).fill_null(False))


def _commonest(targets: pl.DataFrame) -> pl.DataFrame:
    """Each verb's most annotated frame in the training data, or else the pair model's guess."""
    listed = (
        frame_choice.lexicon()
        .filter("listed")
        .sort("running", "examples", "frame", descending=True)
    )
    guesses = [listed.select("frame", verb="name"), pair_model.without().predicted["frame", "verb"]]
    return _judged(
        targets.join(pl.concat(guesses).unique("verb", keep="first"), on="verb", how="left")
    )


def _against(found: pl.DataFrame, gold: Gold) -> pl.DataFrame:
    """A row for each span that was `found` or is `gold`."""
    assert gold.arguments is not None
    wanted = gold.arguments.join(gold.targets["target", "verb"], on="target").with_columns(
        gold=True
    )
    rows = found.with_columns(found=True).join(
        wanted, on=["target", "verb", *_SPAN], how="full", coalesce=True
    )
    return rows.with_columns(right=(col("found") & col("gold")).fill_null(False))


def span_f1(rows: pl.DataFrame) -> float:
    """
    >>> span_f1(pl.DataFrame({"found": [1, 1, 0], "gold": [1, 0, 1], "right": [1, 0, 0]}))
    0.5
    """
    return float(
        rows.select(2 * col("right").sum() / (col("found").sum() + col("gold").sum())).item()
    )


def on_full_text(gold: Gold) -> Iterator[Trial]:
    text = _Labelled(gold)
    labels, commonest = labeller.label(text.parsed, text.sentences), _commonest(text.targets)
    right = text.targets.drop_nulls("token").with_columns(frame=col("frames").list.first())
    given = labeller.label(text.parsed, text.sentences, dict(right["token", "frame"].iter_rows()))
    yield "frame", "labeller", text.frames(labels), mean("right")
    yield "frame", BASELINE, commonest, mean("right")
    spans = _against(text.arguments(labels), gold)
    for measure, ours, frames in (
        ("arguments, F1", spans, commonest),
        ("arguments given the frame, F1", _against(text.arguments(given), gold), right),
    ):
        yield measure, "labeller", ours, span_f1
        yield measure, BASELINE, _against(text.by_look_up(frames), gold), span_f1
    yield "calibration error, arguments", "labeller", spans.filter("found"), calibration_error


def on_crowdtruth(gold: Gold) -> Iterator[Trial]:
    text = _Labelled(gold)
    ours = text.frames(labeller.label(text.parsed, text.sentences))
    listed = framenet.verb_frames().group_by("verb").agg(listed="frame")
    is_listed = col("frames").list.set_intersection("listed").list.len() > 0
    for measure, chosen in (
        ("outside frames", pl.lit(True)),
        ("outside frames, a sense that FrameNet lacks", col("listed").is_not_null() & ~is_listed),
        ("outside frames, a verb that FrameNet lacks", col("listed").is_null()),
    ):
        for method, rows in (("labeller", ours), (BASELINE, _commonest(text.targets))):
            yield (
                measure,
                method,
                rows.join(listed, on="verb", how="left").filter(chosen),
                mean("right"),
            )
    yield (
        "calibration error, outside frames",
        "labeller",
        ours.drop_nulls("frame"),
        calibration_error,
    )
