"""The labeller's two ONNX networks, run over batches. `training/labeller` makes them."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from framekg.labelling.inputs import FOLDER, Inputs
from framekg.numerics import Floats
from framekg.parsing.tokens import Indices

_BATCH = 640  # pieces or words; more would fall out of a core's cache


@cache
def _session(name: str) -> Any:
    # By default onnxruntime reports its use over the network, and framekg never does.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the caller had imported it already
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core has a process
    options.enable_mem_pattern = False  # no two batches have one shape
    path = str(FOLDER / f"{name}.onnx")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _batches(sizes: Indices, *, exact: bool) -> Iterator[Indices]:
    """Rows of like size together; with `exact`, of the same."""
    order = np.argsort(sizes, kind="stable")
    kinds = sizes[order] if exact else sizes[order] // 4
    for rows in np.split(order, np.flatnonzero(np.diff(kinds)) + 1) if len(order) else ():
        yield from np.array_split(rows, min(len(rows), sizes[rows].sum() // _BATCH + 1))


class Verbs(NamedTuple):
    """Tokens, each with the window in which it is read."""

    token: Indices
    start: Indices
    end: Indices


class Encoded(NamedTuple):
    is_verb: Floats  # (verbs,) as log odds
    frames: Floats  # (verbs, 2, frames + 1): by FrameNet's annotators, and by WordNet's senses
    words: Floats  # the windows' words, end to end
    first_word: Indices  # of each verb's window, in `words`


def encode(inputs: Inputs, verbs: Verbs) -> Encoded:
    """Nothing is padded and no scale depends on the batch, so neighbours change no result."""
    (start, end), window = np.unique(np.stack(verbs[1:]), axis=1, return_inverse=True)
    first_word = np.cumsum(end - start) - (end - start)
    shapes = [output.shape for output in _session("reader").get_outputs()]
    is_verb = np.empty(len(window), np.float32)
    frames = np.empty((len(window), *shapes[1][1:]), np.float32)
    words = np.empty(((end - start).sum(), shapes[2][-1]), np.float32)
    for rows in _batches(inputs.offset[end] - inputs.offset[start], exact=True):
        own = np.flatnonzero(np.isin(window, rows))
        pieces, first = inputs.windows(start[rows], end[rows])
        tokens, present = inputs.grid(start[rows], end[rows])
        given = {
            "pieces": pieces,
            "first": first,
            "syntax": inputs.syntax(tokens),
            "row": np.searchsorted(rows, window[own]),
            "verb": (verbs.token - verbs.start)[own],
        }
        is_verb[own], frames[own], found = _session("reader").run(None, given)
        words[(tokens + (first_word - start)[rows, None])[present]] = found[present]
    return Encoded(is_verb, frames, words, first_word[window])


def spans(
    inputs: Inputs, verbs: Verbs, frame: Indices, words: Floats, first_word: Indices
) -> tuple[Indices, Indices, Indices, Floats]:
    """Each verb's likeliest spans, (verbs, spans): their first and last tokens, their likeliest
    element's place in the frame, and its probability."""
    shape = (len(frame), _session("arguer").get_outputs()[0].shape[1])
    first, last, element = np.empty((3, *shape), np.intp)
    probability = np.empty(shape, np.float32)
    for rows in _batches(verbs.end - verbs.start, exact=False):
        token, start, end = (column[rows] for column in verbs)
        tokens, present = inputs.grid(start, end)
        relations, phrases = inputs.relations(token, start, end)
        given = {
            "words": words[tokens + (first_word[rows] - start)[:, None]],
            "present": present,
            "verb": token - start,
            "relations": relations,
            "phrases": phrases,
            "frame": frame[rows],
        }
        first[rows], last[rows], element[rows], probability[rows] = _session("arguer").run(
            None, given
        )
    return first + verbs.start[:, None], last + verbs.start[:, None], element, probability
