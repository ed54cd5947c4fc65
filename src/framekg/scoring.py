"""Scoring verb–noun pairs with the model of a build."""

from os import PathLike as OsPath

import polars as pl
from polars import col

from framekg.counting.totals import english
from framekg.errors import InputError
from framekg.files import PathLike
from framekg.induction import evidence, plausibility
from framekg.labelling import pair_model
from framekg.lexicon import morphology, spelling, wordnet
from framekg.lexicon.packaged import table
from framekg.readers import cells
from framekg.readers.counted import frame_name
from framekg.readers.formats import read_columns
from framekg.schema import SLOTS, Tables
from framekg.senses import naming
from framekg.store import folder
from framekg.store.graph import Graph

REQUIRED = ("verb", "slot", "noun")
RESULTS = ("score", "frame", "frame_element", "confidence")


def _lemma(word: str, pos: str, known: pl.Series) -> str:
    return (
        usual
        if (usual := spelling.usual(word)) != word and usual in known
        else morphology.lemma(word, pos)
    )


def _lemmas(words: pl.Series, known: pl.Series, pos: str) -> pl.Series:
    """A word is looked up by its lemma and usual spelling, unless the build has it as it is."""
    others = words.filter(~words.is_in(known.implode())).unique()
    return words.replace({word: _lemma(word, pos, known) for word in others} or {"": ""})


def checked(pairs: pl.DataFrame, where: str) -> pl.DataFrame:
    """verb, slot, preposition, noun and frame, spelt as in the tables; "" where one is
    not given."""
    if missing := [name for name in REQUIRED if name not in pairs.columns]:
        raise InputError(f"{where} has no column named {', '.join(missing)}.")
    rows = pairs if cells.LINE in pairs.columns else pairs.with_row_index(cells.LINE, 1)
    rows = rows.with_columns(
        pl.lit("").alias(name) for name in ("preposition", "frame") if name not in rows.columns
    )
    rows = rows.select(
        cells.LINE,
        *map(cells.tidy_word, (*REQUIRED, "preposition")),
        col("frame").cast(pl.String).fill_null(""),
    )
    cells.require(
        rows,
        where,
        {
            **cells.one_of("slot", SLOTS),
            ("frame", "empty or a FrameNet 1.7 frame"): frame_name().is_not_null(),
        },
    )
    preposition = pl.when(slot="indirect").then("preposition").otherwise(pl.lit(""))
    return rows.select("verb", "slot", preposition, "noun", frame_name())


def plausibilities(asked: pl.DataFrame, tables: Tables, method: str, modality: str) -> pl.Series:
    if method == "paper":
        associations = tables["associations"].filter(modality=modality)
        return plausibility.selectional_association(asked, associations, tables["memberships"])
    return plausibility.plausibility(
        asked, evidence.in_modality(tables["counts"], modality, method), tables["vectors"]
    )


def names(asked: pl.DataFrame, tables: Tables, aligner: pair_model.Aligner) -> pl.DataFrame:
    """frame, element and confidence; empty for a word that neither the build nor WordNet has,
    unless the frame is given, in which the slot alone says much."""
    # A verb too rare for the graph keeps the frames that it has before any corpus is seen.
    unseen = (
        aligner.candidates().join(tables["verbs"], on="verb", how="anti").rename({"prior": "share"})
    )
    alignments = pl.concat(
        rows["verb", "frame", "share"] for rows in (tables["alignments"], unseen)
    )
    namers = naming.namers_of(
        aligner, asked, tables["memberships"], [english(), tables["counts"].lazy()]
    )
    named = naming.name_pairs(namers, asked, alignments)
    known = pl.lit(True)
    for word, more in (("noun", []), ("verb", [alignments["verb"], table("units")["lemma"]])):
        words = pl.concat(
            [tables["counts"][word].unique(), wordnet.senses(word[0])["lemma"], *more]
        )
        known &= pl.lit(asked[word].is_in(words.implode()))
    return named.select(pl.when(known | (asked["frame"] != "")).then(pl.all()))


def score(
    graph: Graph, pairs: PathLike | pl.DataFrame, *, modality: str | None = None
) -> pl.DataFrame:
    """The rows of `pairs`, in order, with `score`, `frame`, `frame_element` and `confidence`.

    `pairs` is a table or a file with `verb`, `slot` and `noun`, and optionally `preposition` and
    `frame`. A higher score is more plausible. What cannot be scored or named is null.
    """
    manifest, where = graph.require_build("score"), "The table of pairs"
    if isinstance(pairs, str | OsPath):
        where, numbered = str(pairs), read_columns(pairs, REQUIRED, None)
        pairs = numbered.drop(cells.LINE)
    else:
        numbered = pairs
    asked = checked(numbered, where)
    if asked.is_empty():
        raise InputError(f"{where} has no rows. Add a verb, a slot and a noun under the header.")
    tables = {
        name: graph.table(name)
        for name in ("vectors", "verbs", "memberships", "alignments", "associations")
    } | {"counts": graph.pairs().collect()}
    asked = asked.with_columns(
        _lemmas(asked[word], tables["counts"][word].unique(), word[0]) for word in ("verb", "noun")
    )
    # A build of format 1 with held-out verbs has models of its own.
    refitted = [name for name in manifest["files"] if name.startswith(folder.ALIGNER + "/")]
    for name in refitted:
        graph.stored(name)  # checks its hash
    held_out = manifest["settings"]["hold_out_verbs"]
    aligner = (
        pair_model.load(graph.path / folder.ALIGNER) if refitted else pair_model.without(held_out)
    )
    named = names(asked, tables, aligner)
    return pairs.drop(RESULTS, strict=False).with_columns(
        plausibilities(
            asked, tables, manifest["settings"]["method"], graph.modality(modality)
        ).round(6),
        frame=named["frame"].fill_null(asked["frame"].replace("", None)),
        frame_element=named["element"],
        confidence=named["confidence"],
    )
