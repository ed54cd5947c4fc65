"""Train the packaged parser on the parses that scripts/parse_corpus.py kept.

    python -m training.parser PARSES --output FIRST
    python -m training.parser PARSES --start-from FIRST --words 22000000

The first round takes 50 minutes on one core. The second takes 20, at half the learning rate, and
writes src/framekg/data/parser.
"""

import argparse
import gc
import random
import time
from itertools import islice
from pathlib import Path

import spacy
from thinc.api import Adam, Config, NumpyOps, fix_random_seed, set_current_ops

from framekg.resources import DATA
from training.parser_examples import example, passages

FILES_MIXED = 8
PEAK_RATE = 0.003


def stream(parses, vocab, rng):
    """Passages without end, shuffled across several files at a time."""
    files = sorted(parses.glob("*/*.spacy"))
    while True:
        rng.shuffle(files)
        for start in range(0, len(files), FILES_MIXED):
            mixed = [
                one
                for file in files[start : start + FILES_MIXED]
                for one in passages(file, vocab, rng)
            ]
            rng.shuffle(mixed)
            yield from mixed


def resumed(folder, actions):
    """A trained pipeline that also has each of these parser actions."""
    nlp = spacy.load(folder)
    parser = nlp.get_pipe("parser")
    for action, labels in actions.items():
        for label in labels:
            known = parser.moves.n_moves
            parser.moves.add_action(action, label)
            # On loading, spaCy orders added actions by this number; its own can tie, which
            # would give the trained weights to the wrong actions.
            if parser.moves.n_moves > known:
                parser.moves.labels[action][label] = -parser.moves.n_moves
    parser._resize()
    return nlp


def train(parses, output, words, start_from):
    fix_random_seed(0)
    set_current_ops(NumpyOps(use_blis=False))
    gc.disable()  # millions of small objects and no cycles worth the scans
    config = Config().from_disk(Path(__file__).with_name("parser.cfg"))
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.meta |= {"name": "framekg", "version": "1.0.0", "license": "Apache-2.0"}
    source = stream(parses, spacy.blank("en").vocab, random.Random(words))
    sample = [example(nlp.vocab, passage) for passage in islice(source, 8000)]
    nlp.initialize(lambda: sample)
    rate = PEAK_RATE
    if start_from:
        nlp, rate = resumed(start_from, nlp.get_pipe("parser").moves.labels), PEAK_RATE / 2
    optimizer = Adam(rate, L2=0.01, L2_is_weight_decay=True, grad_clip=1.0)
    seen, step, started, losses = 0, 0, time.monotonic(), {}
    while seen < words:
        batch, size = [], 0
        while size < (3000 if start_from else 1000 + 3000 * seen / words):
            batch.append(example(nlp.vocab, next(source)))
            size += len(batch[-1])
        step += 1
        seen += size
        optimizer.learn_rate = rate * min(step / 200, max(1 - seen / words, 0.01))
        nlp.update(batch, sgd=optimizer, losses=losses)
        if step % 200 == 0:
            gc.collect(0)
        if step % 1000 == 0 or seen >= words:
            print(f"{seen:,} words, {time.monotonic() - started:.0f} s, {losses}", flush=True)
            losses = {}
            save(nlp, output)


def save(nlp, output):
    """Write the weights alone: the vocabulary holds the corpus's words, which nothing needs."""
    output.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output, exclude=["vocab"])
    vocab = spacy.blank("en").vocab
    for label in (*nlp.get_pipe("tagger").labels, *nlp.get_pipe("parser").labels):
        vocab.strings.add(label)
    vocab.to_disk(output / "vocab")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parses", type=Path)
    options.add_argument("--output", type=Path, default=DATA / "parser")
    options.add_argument("--words", type=int, default=60_000_000)
    options.add_argument("--start-from", type=Path, help="a trained pipeline to go on from")
    args = options.parse_args()
    train(args.parses, args.output, args.words, args.start_from)
