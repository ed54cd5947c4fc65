"""Each use of a verb in its sentence: its frame, and its arguments' spans and frame elements."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from framekg.labelling import fillers, frame_choice, runtime
from framekg.labelling.inputs import WINDOW, Inputs
from framekg.labelling.runtime import Verbs
from framekg.lexicon import morphology, spelling
from framekg.lexicon.framenet import element_ranges
from framekg.lexicon.packaged import table
from framekg.numerics import Floats
from framekg.parsing import parser, slots, words
from framekg.parsing.parsed import Parsed
from framekg.parsing.sentences import Sentences
from framekg.parsing.tokens import Dep, Indices, Mask, Tag, Tokens

_AT_ONCE = 10_000  # possible verbs; bounds the memory that a large shard takes
MODALS = "can could may might must shall should will would ought ca wo".split()


class Labels(NamedTuple):
    uses: pl.DataFrame  # token, verb, frame, frame_confidence, predicted
    arguments: pl.DataFrame  # token, first, last, element, confidence, and what `fillers` adds
    conjuncts: pl.Series  # the tokens that are coordinated with an earlier one


def _marks_the_future(tokens: Tokens) -> Mask:
    """The "going" of "going to leave"."""
    form = tokens.form.str.to_lowercase()
    before_verb = pl.Series(tokens.tag == Tag.BASE).shift(-2)
    going = form.is_in(["going", "gon"]) & form.shift(-1).is_in(["to", "na"]) & before_verb
    return np.asarray(going.fill_null(False).to_numpy())


def main_verbs(tokens: Tokens) -> Mask:
    auxiliary = np.isin(tokens.dep, (Dep.AUXILIARY, Dep.PASSIVE_AUXILIARY))
    return np.asarray((tokens.tag >= Tag.BASE) & ~auxiliary)


def _may_be_verbs(tokens: Tokens) -> Mask:
    """Taggers take many a verb for a noun, an adjective or an auxiliary,
    above all in orders and captions."""
    form = spelling.respelt(tokens.form.str.to_lowercase())
    known = form.is_in(morphology.verb_forms()) & ~form.is_in(MODALS)
    return np.asarray(known.fill_null(False).to_numpy())


def _needed(tokens: Tokens, verbs: Indices, tagged: Mask) -> Floats:
    """The score that makes each word a verb. FrameNet takes many a participle for a verb where
    treebanks see a noun or an adjective."""
    least = frame_choice.settings()["verbs"]
    participle = words.lower(tokens, verbs).str.contains("(ing|ed)$").to_numpy()
    by_tag = np.where(tagged, least["tagged"], least["other"])
    return np.asarray(np.where(participle, least["participle"], by_tag))


def in_windows(inputs: Inputs, verbs: Indices, start: Indices, end: Indices) -> Verbs:
    """A long sentence is read in overlapping windows, each verb near the middle of its own."""
    offset, stride = inputs.offset, WINDOW // 3
    centred = (offset[verbs] - offset[start] - stride) // stride * stride + offset[start]
    opening = np.maximum(np.minimum(centred, offset[end] - WINDOW), offset[start])
    closing = np.searchsorted(offset, opening + WINDOW, side="right") - 1
    return Verbs(verbs, np.searchsorted(offset, opening), np.minimum(end, closing))


def without_overlaps(first: Indices, last: Indices, probability: Floats, least: float) -> Mask:
    """(verbs, spans): the likeliest spans that do not overlap."""
    kept, row = np.zeros(first.shape, bool), np.arange(len(first))
    for best in np.argsort(-probability, axis=1, kind="stable").T:
        crossing = (first <= last[row, best, None]) & (last >= first[row, best, None])
        kept[row, best] = (probability[row, best] >= least) & ~(kept & crossing).any(1)
    return kept


def log_odds(probability: Floats) -> Floats:
    bounded = probability.astype(float).clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(bounded / (1 - bounded)))


def _arguments(
    inputs: Inputs, verbs: Verbs, uses: pl.DataFrame, encoded: runtime.Encoded
) -> pl.DataFrame:
    framed = uses.drop_nulls("number")
    at, frame = framed["at"].to_numpy(), framed["number"].to_numpy()
    own = Verbs(*(column[at] for column in verbs))
    first, last, place, probability = runtime.spans(
        inputs, own, frame, encoded.words, encoded.first_word[at]
    )
    weights = frame_choice.settings()["arguments"]
    row, span = np.nonzero(without_overlaps(first, last, probability, weights["least"]))
    starts = np.array([rows.start for rows in element_ranges().values()])
    elements = table("elements")[starts[frame[row]] + place[row, span]]
    odds = weights["slope"] * log_odds(probability[row, span]) + weights["shift"]
    within_frame = 1 / (1 + np.exp(-odds))
    spans = pl.DataFrame(
        {
            "token": own.token[row],
            "first": first[row, span],
            "last": last[row, span],
            "element": elements["element"],
            "is_core": elements["core_type"].str.starts_with("Core"),
            "confidence": within_frame * framed["frame_confidence"].to_numpy()[row],
        }
    )
    # The rest of "kick the bucket" or "pour out" is part of the verb.
    rest = framed["verb"].gather(row).str.split(" ").list.slice(1)
    ends_verb = words.lower(inputs.tokens, last[row, span]).eq_missing(rest.list.last())
    is_short = col("last") - col("first") < rest.list.len()
    return spans.filter(~(is_short & ends_verb)).sort("token", "first")


def label(parsed: Parsed, sentences: Sentences, frames: Mapping[int, str] | None = None) -> Labels:
    """`frames` gives the frames of some tokens, as when only arguments are to be found.

    The network always reads the packaged parser's tree, as it did in training. Another tree that
    came with the sentences decides which words are verbs, and their lemmas and slots.
    """
    if parsed.tree and parsed.by_packaged:
        shown = parsed.tree
    else:
        shown = (reparsed := parser.reparse(sentences)), slots.link(reparsed)
    inputs, (tokens, links) = Inputs.of(*shown), parsed.tree or shown
    tagged, trusted = main_verbs(tokens), tokens is not shown[0]
    candidates = tagged if trusted else tagged | _may_be_verbs(tokens)
    possible = np.flatnonzero(candidates & ~_marks_the_future(tokens))
    named = pl.DataFrame({"token": possible, "verb": slots.verb_names(tokens, links, possible)})
    named = named.filter(words.IS_VERB)
    numbers = {frame: number for number, frame in enumerate(element_ranges())}
    given = {token: numbers[frame] for token, frame in (frames or {}).items()}
    found = []
    for part in named.iter_slices(_AT_ONCE) if named.height else [named]:
        token = part["token"].to_numpy()
        start, end = (sentences.bounds[sentences.sentence[token] + side] for side in (0, 1))
        encoded = runtime.encode(inputs, verbs := in_windows(inputs, token, start, end))
        at = np.flatnonzero(trusted | (encoded.is_verb >= _needed(tokens, token, tagged[token])))
        verb, token = part["verb"].gather(at), token[at]
        names = frame_choice.names_of(tokens, token, end[at], verb)
        known = np.array([given.get(one, -1) for one in token.tolist()], np.intp)
        uses = frame_choice.choose(encoded.frames[at], names, verb, known)
        uses = uses.with_columns(token=token, at=at)
        found.append((uses.drop("number", "at"), _arguments(inputs, verbs, uses, encoded)))
    uses, arguments = (pl.concat(parts) for parts in zip(*found, strict=True))
    return Labels(
        uses.with_columns(col("frame_confidence").cast(pl.Float64).round(3)),
        fillers.describe(tokens, links, arguments.with_columns(col("confidence").round(3))),
        pl.Series(np.flatnonzero(tokens.dep == Dep.CONJUNCT)),
    )
