"""Fit the model that gives tags their parts of speech, and measure it on held-out captions.

    python -m training.tagger PARSES TAGS

Captions are reduced to bags of lemmas, and the parser's tags are taken as the truth. Every
tenth run of 500 captions is held out, so that a picture's captions stay together.

Nearly every caption has a verb and most tag sets have none, so a model of captions alone reads
"light" and "park" as verbs all over Flickr. Real tag sets are therefore mixed in, with their
priors as the truth: in such company, the model learns to leave a tag as it usually is.
"""

import argparse
import gzip
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import torch
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from framekg.lexicon import morphology, wordnet
from framekg.lexicon.packaged import table
from framekg.numerics import softmax
from framekg.parsing.picture_tags import NOUN, OTHER, ROUNDS, VERB, Tagger, choose, scale_of_others
from framekg.resources import DATA
from training.layers import Shared

WIDTH, EPOCHS, BATCH = 32, 6, 2048
DECAY, RATE, TAG_SET_WEIGHT = 0.2, 0.02, 0.5
OWN_VECTOR_FROM = 5  # rarer readings share the vector of their first sense's supersense
TEXT_WEIGHT, WORDNET_WEIGHT = 0.02, 0.1  # against a use in a caption
READINGS = {"n": NOUN, "v": VERB, "a": OTHER, "r": OTHER}


@cache
def content_word(form, tag):
    """Form, lemma and reading; None for a function word."""
    if tag in ("NN", "NNS"):
        return form, morphology.lemma(form, "n", inflected=tag == "NNS"), NOUN
    if tag.startswith("VB"):
        lemma = morphology.lemma(form, "v", inflected=tag not in ("VB", "VBP"))
        return None if lemma in ("be", "have", "do") else (form, lemma, VERB)
    return (form, form, OTHER) if tag.startswith(("JJ", "NNP", "RB")) else None


def content_words(files):
    for file in files:
        for doc in DocBin().from_disk(file).get_docs(Vocab()):
            words = (content_word(token.text.lower(), token.tag_) for token in doc)
            yield [word for word in words if word]


def usage(weighted_bags):
    """How often each lemma, and each inflected form, has each reading."""
    lemmas, forms = Counter(), Counter()
    for weight, bags in weighted_bags:
        for (form, lemma, reading), count in Counter(word for bag in bags for word in bag).items():
            lemmas[lemma, reading] += weight * count
            forms[form, reading] += weight * count
    return lemmas, forms


def wordnet_usage():
    """The readings that WordNet allows, with its own counts. Capitalised senses are names."""
    senses = table("senses").join(
        table("synsets").select("synset", "name"), on="synset", how="left"
    )
    counts = Counter()
    for lemma, pos, count, name in senses.select("lemma", "pos", "count", "name").iter_rows():
        is_name = pos == "n" and name[0].isupper()
        counts[lemma, OTHER if is_name else READINGS[pos]] += count + 0.5
    return counts


def word_table(lemma_usage, form_usage):
    """The tagger's words, and for each vector row the features that it is the sum of."""
    allowed = wordnet_usage()
    options = defaultdict(dict)
    for lemma, reading in allowed:
        options[lemma][reading] = lemma
    for form, pos, lemma in table("forms").filter("inflected").drop("inflected").iter_rows():
        reading = READINGS[pos]
        if (lemma, reading) in allowed and (reading == NOUN or reading not in options[form]):
            options[form][reading] = lemma
    kinds = {
        (lemma, READINGS[pos]): supersense
        for pos in "nv"
        for lemma, supersense in wordnet.supersenses(pos).iter_rows()
    }
    rows, words = {(): 0}, {}
    for form, readings in sorted(options.items()):
        prior, row = [-np.inf] * 3, [0] * 3
        for reading, lemma in readings.items():
            # An inflected tag shows more than its lemma would: "dancing" is seldom the noun.
            bare = form == lemma
            seen = (lemma_usage if bare else form_usage)[form, reading]
            listed = allowed[lemma, reading] * (1 if bare else 0.2)
            prior[reading] = round(float(np.log(seen + WORDNET_WEIGHT * listed)), 1)
            own = [f"{lemma}/{reading}"] * (lemma_usage[lemma, reading] >= OWN_VECTOR_FROM)
            features = (f"reading {reading}", kinds.get((lemma, reading), "other"), *own)
            row[reading] = rows.setdefault(features, len(rows))
        if readings:
            prior = [value - max(prior) for value in prior]
            words[form] = (readings.get(NOUN), readings.get(VERB), prior, row)
    for form in [form for form in words if form.count(" ") == 1 and len(form) > 6]:
        if words[form][0] and not form.endswith((" s", " a")):  # Flickr writes "icecream"
            words.setdefault(form.replace(" ", ""), words[form])
    schema = {"tag": pl.String, "noun": pl.String, "verb": pl.String}
    schema |= {"prior": pl.Array(pl.Float32, 3), "row": pl.Array(pl.Int32, 3)}
    return pl.DataFrame(
        [(tag, *rest) for tag, rest in sorted(words.items())], schema, orient="row"
    ), list(rows)


def real_tags(folder):
    for file in sorted(folder.glob("*.tsv.gz")):
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            for tags in sorted({line.rstrip("\n").split("\t")[-1] for line in lines}):
                yield [(tag, tag, -1) for tag in tags.split(",")]


def tag_table(bags):
    rows = [
        (picture, lemma, reading) for picture, bag in enumerate(bags) for _, lemma, reading in bag
    ]
    tags = pl.DataFrame(rows, ["picture", "tag", "truth"], orient="row")
    return tags.unique(["picture", "tag"], keep="first", maintain_order=True)


def fit(words, features, tags):
    rows = [str(row) for row in range(len(features))]
    described = pl.DataFrame({"item": rows, "feature": [*map(list, features)]}).explode("feature")
    torch.manual_seed(0)
    vectors = Shared(described.drop_nulls(), rows, 2 * WIDTH, dropout=0)
    torch.nn.init.normal_(vectors.vectors, std=0.1)
    known = tags.join(words, on="tag", maintain_order="left")
    picture, prior, row, truth = (
        known[name].to_numpy() for name in ("picture", "prior", "row", "truth")
    )
    labelled = (truth >= 0)[:, None]
    target = np.where(
        labelled, np.eye(3, dtype=np.float32)[truth], softmax(prior - np.float32([0, 1, 0]))
    )
    possible = np.isfinite(np.take_along_axis(prior, truth[:, None], axis=1))
    mass = np.where(labelled, possible, np.float32(TAG_SET_WEIGHT))
    pictures = np.split(np.arange(len(picture)), np.flatnonzero(np.diff(picture)) + 1)
    prior, row, target, mass = map(torch.tensor, (prior, row, target, mass))
    optimiser = torch.optim.AdamW(vectors.parameters(), RATE, eps=1e-6, weight_decay=DECAY)
    batches = -(-len(pictures) // BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, EPOCHS * batches)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(pictures)).tensor_split(batches):
            sizes = torch.tensor([len(pictures[one]) for one in batch])
            at = np.concatenate([pictures[one] for one in batch])
            scale = torch.tensor(scale_of_others(sizes.numpy())).repeat_interleave(sizes)[:, None]
            expects, offers = vectors(row[at].flatten().long()).view(len(at), 3, -1).chunk(2, -1)
            scores, loss = prior[at], 0
            for _ in range(ROUNDS):
                offered = (scores.detach().softmax(1)[..., None] * offers).sum(1)
                summed = torch.segment_reduce(offered, "sum", lengths=sizes)
                context = (summed.repeat_interleave(sizes, 0) - offered) * scale
                scores = prior[at] + (expects * context[:, None]).sum(2)
                loss -= (scores.log_softmax(1).clamp(min=-50) * target[at] * mass[at]).sum()
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    return Tagger(words, *np.hsplit(vectors(torch.arange(len(rows))).detach().numpy(), 2))


def report(tagger, tags, lemma_usage):
    chosen = choose(tags, tagger).drop_nulls().filter(pl.col("truth") != OTHER)
    ambiguous = chosen.filter(pl.col("noun") == pl.col("verb"))
    truth = ambiguous["truth"].to_numpy()
    print(f"{len(truth):,} held-out uses of lemmas that are both noun and verb; error rates:")
    for name, counts in (("WordNet", wordnet_usage()), ("the training data", lemma_usage)):
        commonest = [max(range(3), key=lambda one: counts[tag, one]) for tag in ambiguous["tag"]]
        print(f"  most frequent part of speech in {name}: {np.mean(commonest != truth):.4f}")
    print(f"  joint choice: {np.mean(ambiguous['reading'].to_numpy() != truth):.4f}")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parses", type=Path)
    options.add_argument("tags", type=Path)
    args = options.parse_args()
    parses = args.parses
    bags = list(content_words(sorted(parses.glob("captions/*.spacy"))))
    training = [bag for at, bag in enumerate(bags) if at // 500 % 10]
    held_out = [bag for at, bag in enumerate(bags) if not at // 500 % 10]
    text = content_words(sorted(parses.glob("text/*.00.spacy")))
    lemma_usage, form_usage = usage([(1, training), (TEXT_WEIGHT, text)])
    tagger = fit(
        *word_table(lemma_usage, form_usage), tag_table([*training, *real_tags(args.tags)])
    )
    report(tagger, tag_table(held_out), lemma_usage)
    (DATA / "tagger").mkdir(exist_ok=True)
    tagger.words.write_parquet(DATA / "tagger/words.parquet", compression_level=19)
    vectors = {name: getattr(tagger, name).astype(np.float16) for name in ("expects", "offers")}
    np.savez_compressed(DATA / "tagger/vectors.npz", **vectors)
