"""The frames of WordNet's verb senses, so that text tagged with senses can teach frames.

The result is model-labelled. Each lexical unit is first matched with its verb's senses, by their
definitions. Trees then learn to find a matched sense's frame with that verb's own units hidden,
which is how they find frames that FrameNet does not list for a verb.
"""

import gzip
import json

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from framekg.lexicon import wordnet
from framekg.lexicon.packaged import table
from framekg.numerics import matrix, positions, unit_rows

CANDIDATES = 24


def read_tsv(path):
    return pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)


def sense_keys(nltk_data):
    """Each verb sense's synset, by its key without the closing colons."""
    lines = (nltk_data / "corpora/wordnet/index.sense").read_text().splitlines()
    cells = (line.split() for line in lines if "%2:" in line)
    return {key.rstrip(":"): f"{offset}-v" for key, offset, *_ in cells}


def verbnet_frames(data):
    """verb, class, frame and the sense keys in `wordnet`, as VerbNet and SemLink state them."""
    members = read_tsv(data / "lexicon/verbnet-members.tsv.gz")
    semlink = json.loads(gzip.decompress((data / "lexicon/semlink-vn-fn2.json.gz").read_bytes()))
    frames = [
        sorted({*(own or "").split("|"), *semlink.get(f"{group.partition('-')[2]}-{verb}", ())})
        for group, verb, own in members["class", "verb", "framenet"].iter_rows()
    ]
    rows = members.select("verb", "class", "wordnet", frame=pl.Series(frames)).explode("frame")
    return rows.filter(pl.col("frame").is_in(table("frames")["frame"].implode()))


def _stated(nltk_data, data):
    """synset and frame: the links that people made, and the Predicate Matrix's automatic ones."""
    key = pl.col("wordnet").str.split("|")
    by_hand = verbnet_frames(data).with_columns(key).explode("wordnet")
    synset = pl.col("wordnet").replace_strict(sense_keys(nltk_data), default=None)
    automatic = read_tsv(data / "lexicon/predicate-matrix.tsv.gz").select(
        pl.col("wordnet_synset").str.strip_prefix("ili-30-"), "framenet_frame"
    )
    return by_hand.select(synset, "frame").drop_nulls().unique(), automatic.drop_nulls().unique()


class _Evidence:
    def __init__(self, units, glosses, stated):
        def vectors(kind, names):
            rows = glosses.filter(kind=kind)
            return rows["vector"].to_numpy()[positions(pl.Series(names), rows["name"])]

        self.frames = table("frames")["frame"]
        self.synsets = glosses.filter(kind="synset")["name"]
        self.units = units
        self.frame = positions(units["frame"], self.frames).copy()
        self.is_verb = (units["pos"] == "v").to_numpy()
        self.unit_frames = sparse.eye_array(len(self.frames), format="csr")[self.frame]
        self.glosses = vectors("synset", self.synsets)
        self.definitions = vectors("unit", units["id"].cast(pl.String))
        self.of_frames = [vectors(kind, self.frames) for kind in ("frame", "name")]
        self.stated = [matrix(rows, self.synsets, self.frames) for rows in stated]
        self.matches = self._match()
        self.matched = sparse.csr_array(
            (self.matches["match"], (self.matches["at"], self.matches["unit"])),
            (len(self.synsets), units.height),
        )

    def _match(self):
        """unit, synset `at`, and `match`: how surely the unit covers that sense, from 0 to 1."""
        verbs = self.units.with_row_index("unit").filter(pos="v")
        rows = verbs.join(wordnet.senses("v"), on="lemma", maintain_order="left")
        unit, at = rows["unit"].to_numpy(), positions(rows["synset"], self.synsets).copy()
        frame, gloss = self.frame[unit], self.glosses[at]
        others = (self.unit_frames.T @ self.definitions + self.of_frames[0])[frame]
        score = 9 * (gloss * self.definitions[unit]).sum(1) + 9 * (gloss * unit_rows(others)).sum(1)
        score += 1.2 * self.stated[0][at, frame] + 0.4 * self.stated[1][at, frame]
        synonyms = (pl.len().over("synset", "frame") - 1).clip(upper_bound=3)
        score = pl.Series(score) + 0.5 * synonyms + 0.15 * pl.col("share").log()
        rows = rows.with_columns(at=pl.Series(at), score=score)
        rows = rows.with_columns(best=pl.col("score").max().over("unit"))
        within_unit = (pl.col("score") - pl.col("best")).exp()
        within_sense = (pl.col("score") - pl.col("score").max().over("lemma", "synset")).exp()
        # WordNet may lack the unit's sense altogether, and its best match is then a poor one.
        usual = pl.col("score").filter(within_unit == 1).quantile(0.3)
        overall = (pl.col("score") - usual).clip(upper_bound=0).exp() ** 0.5
        return rows.with_columns(match=within_unit**0.7 * within_sense**0.7 * overall)

    def describe(self, at, lemmas):
        """(senses, CANDIDATES, signals) and the frames, with each lemma's own verb units hidden."""
        same = positions(pl.Series(lemmas), (names := self.units["lemma"].unique()))[:, None]
        same = same == positions(self.units["lemma"], names)
        shown = ~(same & self.is_verb)

        def by_frame(values):
            return np.asarray((values * shown) @ self.unit_frames, np.float32)

        near = self.glosses[at] @ self.definitions.T
        up, group, derived = (
            matrix(wordnet.links(name), self.synsets, self.synsets)
            for name in ("hypernym", "group", "entails")
        )
        own = sparse.eye_array(len(self.synsets), format="csr")[at]
        kin = (own, up[at], up[at] @ up, own @ up.T, up[at] @ up.T, (group + derived)[at])
        signals = [by_frame((link @ self.matched).toarray()) for link in kin]
        signals += [
            by_frame(np.exp(15 * (near - 1)) * kind) for kind in (self.is_verb, ~self.is_verb)
        ]
        signals += [np.exp(12 * (self.glosses[at] @ one.T - 1)) for one in self.of_frames]
        signals.append(by_frame(same))
        shares = [one / (one.sum(1, keepdims=True) + 1e-12) for one in signals]
        mean = by_frame(near) / (by_frame(1.0) + 0.3)
        votes = sum(map(np.sqrt, shares)) + 4 * mean
        votes += sum(one[at].toarray() for one in self.stated) * self.use_stated
        best = np.argsort(-votes, axis=1, kind="stable")[:, :CANDIDATES]
        columns = (
            *signals,
            *shares,
            mean,
            mean - mean.max(1, keepdims=True),
            by_frame(self.is_verb),
        )
        return np.stack([np.take_along_axis(one, best, 1) for one in columns], -1), best

    def describe_all(self, rows, *, stated):
        self.use_stated = stated
        parts = [
            self.describe(part["at"].to_numpy(writable=True), part["lemma"])
            for part in rows.iter_slices(1000)
        ]
        features, frames = map(np.concatenate, zip(*parts, strict=True))
        rows = rows[np.repeat(np.arange(rows.height), CANDIDATES)]
        return rows.with_columns(frame=self.frames.gather(frames.ravel())), np.vstack(features)


def fit(units, glosses, nltk_data, data):
    """lemma, synset, frame and probability. What a sense's rows leave of 1 is "no frame"."""
    stated = _stated(nltk_data, data)
    evidence = _Evidence(units, glosses, stated)
    matches = evidence.matches.group_by("lemma", "synset", "frame").agg(pl.col("match").max())
    keys = ["lemma", "synset", "frame"]
    sure = (
        evidence.matches.filter(pl.col("match") > 0.9)["lemma", "synset", "at"]
        .unique()
        .sort(pl.all())
    )
    rows, features = evidence.describe_all(sure, stated=False)
    right = (
        rows.join(matches, on=keys, how="left", maintain_order="left")["match"].fill_null(0) > 0.5
    )
    trees = HistGradientBoostingClassifier(
        max_iter=150, learning_rate=0.07, min_samples_leaf=60, max_features=0.4, random_state=0
    ).fit(features, right)

    senses = wordnet.senses("v").select("lemma", "synset")
    senses = senses.with_columns(at=positions(senses["synset"], evidence.synsets))
    rows, features = evidence.describe_all(senses, stated=True)
    rows = rows.with_columns(found=trees.predict_proba(features)[:, 1])
    rows = rows.join(matches, on=keys, how="full", coalesce=True)
    for name, links in zip(("by_hand", "automatic"), stated, strict=True):
        links = links.rename(dict(zip(links.columns, keys[1:], strict=True)))
        rows = rows.join(links.with_columns(pl.lit(1).alias(name)), on=keys[1:], how="left")
    found = pl.col("found").fill_null(0).clip(0.003, 0.9)
    odds = (
        found
        / (1 - found)
        * (1 + 4 * pl.col("by_hand").fill_null(0) + pl.col("automatic").fill_null(0))
    )
    # A unit that matches the sense is worth far more than any guess; a poor match, a little more.
    match = pl.col("match").fill_null(0)
    odds = odds * (1 + 2 * pl.col("match").is_not_null() + 30 * match) + 10 * match**2
    # Frames that are each unlikely add up to nothing that a linguist would accept.
    rows = rows.with_columns(odds=odds * (odds / 0.08).clip(upper_bound=1))
    rows = rows.with_columns(
        probability=pl.col("odds") / (pl.col("odds").sum().over(keys[:2]) + 0.12)
    )
    return rows.filter(pl.col("probability") >= 0.02).select(*keys, "probability").sort(keys)
