"""Write the meaning vectors that frame prediction and role naming use.

    python scripts/embed_synsets.py NLTK_DATA

Needs sentence-transformers, which framekg itself does not. Each WordNet verb synset, each frame
name, and each common noun is encoded, reduced by PCA and rounded to bytes. No FrameNet
definition is encoded: those quote verbs, and would give held-out verbs away.
"""

import argparse
from pathlib import Path

import nltk
import numpy as np
import polars as pl
import torch
from sentence_transformers import SentenceTransformer

DATA = Path(__file__).parents[1] / "src/framekg/data"
ENCODER = "sentence-transformers/all-mpnet-base-v2"


def write(name, encoder, texts, width):
    vectors = encoder.encode(list(texts.values()), batch_size=128, convert_to_tensor=True)
    vectors = vectors.float().numpy()
    vectors -= vectors.mean(axis=0)
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ axes[:, : -width - 1 : -1]
    rounded = np.rint(reduced / np.abs(reduced).max() * 63).astype(np.int8)
    table = pl.DataFrame({"name": list(texts), "vector": rounded})
    table.write_parquet(DATA / "lexicon" / f"{name}.parquet", compression_level=19)


def describe(synset):
    return f"{', '.join(synset.lemma_names())}: {synset.definition()}".replace("_", " ")


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("nltk_data")
    nltk.data.path.insert(0, options.parse_args().nltk_data)
    from nltk.corpus import wordnet

    encoder = SentenceTransformer(ENCODER, device="cpu", model_kwargs={"dtype": torch.bfloat16})
    verbs = {f"{one.offset():08}-v": f"to {describe(one)}" for one in wordnet.all_synsets("v")}
    frames = pl.read_parquet(DATA / "lexicon/frames.parquet")["frame"]
    write(
        "verb_vectors",
        encoder,
        verbs | {name: name.replace("_", " ").lower() for name in frames},
        128,
    )
    counted = pl.read_parquet(DATA / "english.parquet").group_by("noun").agg(pl.col("count").sum())
    nouns = counted.filter(pl.col("count") >= 4)["noun"].sort()
    write("noun_vectors", encoder, {noun: f"the {noun}" for noun in nouns}, 64)


if __name__ == "__main__":
    main()
