"""Gathers the training sentences, parses them, and lines their labels up with the tokens.

python -m training.labeller.examples NLTK_DATA DATA WORK
"""

import argparse
import pickle
import random
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from framekg.labelling.inputs import WINDOW, Inputs
from framekg.labelling.labeller import main_verbs
from framekg.lexicon import morphology
from framekg.lexicon.annotations import DOCUMENTS
from framekg.lexicon.framenet import element_ranges
from framekg.lexicon.packaged import table
from framekg.parsing import parser
from framekg.parsing.slots import link
from framekg.parsing.spacy_documents import to_tokens
from training.labeller import glosses, rewriting, sources, synset_frames

_SHARED_RUN = 60  # letters in a row; a sentence that shares so many with a held-out one repeats it


@dataclass
class Example:
    """A sentence as tokens. Its uses hold token numbers, with `end` the last token."""

    source: str
    start: int
    end: int
    uses: list[sources.Use]


@dataclass
class Examples:
    inputs: Inputs
    is_verb: np.ndarray  # for each token: 1, 0, or -1 where the sources cannot tell
    examples: list[Example]
    hidden: set[tuple[str, str]]


def hidden_units(running):
    """Units that training never sees, on which calibration learns how far to trust the lexicon.

    They are rare in running text, so little is lost.
    """
    seen = {(use.lemma, *use.frames) for one in running for use in one.uses}
    verbs = table("units").filter(pos="v")
    verbs = verbs.filter(pl.len().over("frame") > 3, pl.col("annotated") >= 4)
    units = set(verbs["lemma", "frame"].iter_rows()) - seen
    return {unit for unit in units if zlib.crc32(" ".join(unit).encode()) % 14 == 0}


def without_repeats(sentences, held_out):
    """The sentences that repeat none of `held_out`, whole or in a long part."""
    whole = {sources.fingerprint(one.text) for one in held_out}
    runs = {
        text[at : at + _SHARED_RUN] for text in whole for at in range(len(text) - _SHARED_RUN + 1)
    }
    for one in sentences:
        text = sources.fingerprint(one.text)
        if text not in whole and runs.isdisjoint(
            text[at : at + _SHARED_RUN] for at in range(len(text))
        ):
            yield one


def merged(sentences):
    """One sentence for each text, with the first label of each word."""
    by_text = {}
    for one in sentences:
        first = by_text.setdefault(one.text.rstrip(), replace(one, uses=[]))
        for use in sorted(one.uses, key=lambda use: not use.complete):
            if all(use.start != other.start for other in first.uses):
                first.uses.append(use)
    return list(by_text.values())


def gather(nltk_data, data, work):
    folder = nltk_data / "corpora/framenet_v17"
    split = {f"{name}.xml": "dev" for name in DOCUMENTS["tuning"]}
    split |= {f"{name}.xml": "test" for name in DOCUMENTS["test"]}
    running = list(sources.full_text(folder, split))
    text, dev, test = (
        [one for one in running if one.source == part] for part in ("text", "dev", "test")
    )
    hidden = hidden_units([*text, *dev])
    units = table("units").filter(
        ~pl.concat_list("lemma", "frame").is_in([*map(list, hidden)]) | (pl.col("pos") != "v")
    )
    senses = synset_frames.fit(units, glosses.table(nltk_data, work), nltk_data, data)
    senses.write_parquet(work / "synset_frames.parquet")
    frames = defaultdict(list)
    for lemma, synset, *frame in senses.iter_rows():
        frames[lemma, synset].append(frame)

    others = [
        *text,
        *sources.lexical_examples(folder),
        *sources.definition_examples(folder),
        *sources.propbank_examples(data),
        *sources.semcor(nltk_data, frames),
        *sources.wordnet_examples(nltk_data, frames),
    ]
    kept, unseen = [], []
    for one in merged(without_repeats(others, [*dev, *test])):
        if not any(
            (use.lemma, frame) in hidden
            for use in one.uses
            if not use.by_sense
            for frame in use.frames
        ):
            kept.append(one)
        elif one.source == "example":
            unseen.append(replace(one, source="hidden"))
    rng = random.Random(0)
    rewritten = [rewriting.rewritten(one, rng) for one in kept if one.source == "example"]
    kept += [*filter(None, rewritten), *rewriting.borrowed(kept, units, rng)]
    return [*kept, *merged(dev), *unseen], hidden


def _is_verb(word, tag, parsed_as_verb):
    """By the source's own tag, which is the Penn Treebank's, the BNC's or TreeTagger's."""
    if morphology.lemma(word, "v") in ("be", "have", "do") or not word[0].isalpha():
        return int(parsed_as_verb and morphology.lemma(word, "v") != "be" and word.isalpha())
    if tag is None:
        return -1
    tag = tag.upper()
    if tag.startswith(("VV", "VB")):
        return 1 if parsed_as_verb or "-" not in tag else -1
    # Taggers do not agree where a participle becomes an adjective.
    return -1 if parsed_as_verb and (word.endswith(("ed", "ing", "en")) or "VV" in tag) else 0


def _on_tokens(use, starts, offset):
    def token(at):
        return offset + max(bisect_right(starts, at) - 1, 0)

    frame = next(iter(use.frames))
    rows = element_ranges().get(frame, range(0))
    names = table("elements")["element"][rows.start : rows.stop].to_list() if use.arguments else []
    arguments = [
        (token(one.start), offset + bisect_left(starts, one.end) - 1, names.index(one.element))
        for one in use.arguments
        if one.element in names
    ]
    verb = token(use.start)
    arguments = [one for one in arguments if one[0] <= one[1] and not one[0] <= verb <= one[1]]
    return replace(use, start=verb, arguments=arguments)


def prepare(sentences, hidden):
    nlp = parser.load(None)
    docs = [nlp.make_doc(" ".join(one.text.split())) for one in sentences]
    for at in range(0, len(docs), 5000):
        parser.annotate(docs[at : at + 5000], None)
    tokens = to_tokens(docs)
    inputs = Inputs.of(tokens, link(tokens))
    main_verb = main_verbs(tokens)
    is_verb, examples, offset = np.full(len(tokens.tag), -1, np.int8), [], 0
    for one, doc in zip(sentences, docs, strict=True):
        words, starts, at = [token.text for token in doc], [], 0
        for number, word in enumerate(words):
            starts.append(at := one.text.index(word, at))
            is_verb[offset + number] = _is_verb(
                word.lower(), one.tags.get(at), main_verb[offset + number]
            )
            at += len(word)
        uses = [_on_tokens(use, starts, offset) for use in one.uses]
        for use in uses:
            if one.source not in ("definition", "propbank", "wordnet") or use.start == offset:
                is_verb[use.start] = use.is_verb
        if 0 < inputs.offset[offset + len(doc)] - inputs.offset[offset] <= WINDOW:
            examples.append(Example(one.source, offset, offset + len(doc), uses))
        offset += len(doc)
    return Examples(inputs, is_verb, examples, hidden)


def load(work):
    return pickle.loads((work / "examples.pickle").read_bytes())


def main():
    options = argparse.ArgumentParser(description=__doc__)
    for name in ("nltk_data", "data", "work"):
        options.add_argument(name, type=Path)
    args = options.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    found = prepare(*gather(args.nltk_data, args.data, args.work))
    (args.work / "examples.pickle").write_bytes(pickle.dumps(found))
    sizes = defaultdict(Counter)
    for one in found.examples:
        pieces = int(found.inputs.offset[one.end] - found.inputs.offset[one.start])
        sizes[one.source].update(sentences=1, pieces=pieces, uses=len(one.uses))
    for source, size in sizes.items():
        print(source, dict(size))


if __name__ == "__main__":
    from training.labeller.examples import main  # so that pickle finds the classes again

    main()
