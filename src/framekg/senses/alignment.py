"""What was induced, under FrameNet's and WordNet's names."""

from dataclasses import replace

import polars as pl

from framekg.induction.induce import Induced
from framekg.labelling.pair_model import Aligner
from framekg.senses import naming, new_verbs, synsets


def _verbs(induced: Induced) -> pl.DataFrame:
    strengths = {"sps": induced.modality, "text_sps": "text", "visual_sps": "visual"}
    verbs = induced.associations.group_by("verb").agg(
        pl.col("sps").filter(modality=modality).first().alias(name)
        for name, modality in strengths.items()
    )
    return synsets.verb_synsets(induced.words("verb").join(verbs, on="verb").sort("verb"))


def align(induced: Induced, aligner: Aligner, background: pl.LazyFrame) -> dict[str, pl.DataFrame]:
    """A build's tables, but for the communities. `background` are more counts to learn a verb's
    slots from."""
    pairs, vectors, _, companions = induced.clustered
    verbs = _verbs(induced)
    clusters, nouns = synsets.name_clusters(induced.memberships, companions)
    namers = naming.namers_of(aligner, pairs, induced.memberships, [background, pairs.lazy()])
    weighed = induced.weighed()
    guessed = new_verbs.predict(aligner, namers, weighed, verbs["verb"])
    aligner = replace(aligner, predicted=pl.concat([aligner.predicted, guessed]))
    candidates = aligner.candidates().join(verbs, on="verb", how="semi")
    alignments = naming.align_verbs(namers, weighed, candidates)
    return {
        "verbs": verbs,
        "nouns": nouns.join(induced.words("noun"), on="noun", maintain_order="left"),
        "clusters": clusters,
        "memberships": induced.memberships,
        "associations": induced.associations.drop("sps"),
        "roles": pl.concat(
            naming.name_roles(namers, *some, alignments) for some in induced.roles()
        ),
        "alignments": alignments,
        "counts": pairs,
        "vectors": vectors,
    }
