"""What the role model knows of slots, nouns, verbs and frame elements.

Each function gives a table of item, feature and value.
"""

from collections.abc import Sequence

import polars as pl

from framekg.lexicon import framenet, wordnet
from framekg.lexicon.packaged import table

SLOT = pl.format("{} {}", "slot", "preposition")
ELEMENT = pl.format("{}.{}", "frame", "element")


def _features(
    rows: pl.DataFrame, item: str, value: pl.Expr | float = 1.0, **named: pl.Expr
) -> pl.DataFrame:
    amount = (value if isinstance(value, pl.Expr) else pl.lit(value)).cast(pl.Float64)
    return pl.concat(
        rows.select(item=item, feature=pl.format(name + " {}", feature), value=amount)
        for name, feature in named.items()
    ).drop_nulls()


def _items(words: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame({"lemma": pl.Series(words, dtype=pl.String)})


def of_slots(slots: Sequence[str]) -> pl.DataFrame:
    """`slots` are like "object " and "indirect out of"."""
    words = pl.col("lemma").str.split(" ")
    return _features(
        _items(slots),
        "lemma",
        slot=words.list.first(),
        phrase=pl.col("lemma"),
        opens=words.list.get(1),
    )


def of_nouns(nouns: Sequence[str]) -> pl.DataFrame:
    senses = wordnet.senses("n").join(_items(nouns), on="lemma").filter(pl.col("share") > 0.03)
    above = senses.join(wordnet.ancestors(senses["synset"]), on="synset")
    kinds = senses.join(table("synsets"), on="synset")
    return pl.concat(
        [
            _features(_items(nouns), "lemma", 0.5, noun=pl.col("lemma")),
            _features(above, "lemma", 0.5 * pl.col("share"), under=pl.col("ancestor")),
            _features(kinds, "lemma", pl.col("share"), kind=pl.col("supersense")),
        ]
    )


def slot_usage(counts: pl.LazyFrame, verbs: Sequence[str]) -> pl.DataFrame:
    """verb, slot, preposition and count, from the text in a table of pairs."""
    uses = counts.filter(pl.col("verb").is_in(list(verbs)), modality="text")
    return uses.group_by("verb", "slot", "preposition").agg(pl.col("count").sum()).collect()


def of_verbs(verbs: Sequence[str], usage: pl.DataFrame) -> pl.DataFrame:
    """`usage` is as `slot_usage` gives it."""
    senses = wordnet.senses("v").join(_items(verbs), on="lemma").join(table("synsets"), on="synset")
    classes = table("verbnet").join(_items(verbs), left_on="verb", right_on="lemma")
    share = 1 / pl.len().over("verb").sqrt()
    how_often = (pl.col("count") / (pl.col("count").sum().over("verb") + 10)).sqrt()
    return pl.concat(
        [
            _features(
                senses,
                "lemma",
                pl.col("share"),
                transitive=pl.col("transitive"),
                kind=pl.col("supersense"),
            ),
            _features(usage.filter(how_often > 0.1), "verb", 2 * how_often, takes=SLOT),
            _features(
                classes, "verb", share, verbnet=pl.col("class").str.extract(r"^(.+?-[\d.]+)")
            ),
        ]
    )


def of_elements(items: Sequence[str]) -> pl.DataFrame:
    """Elements share features with their namesakes and ancestors, so that what is learnt of
    annotated elements carries over to frames with few annotations or none."""
    is_core = pl.col("core_type") == "Core"
    elements = table("elements").with_columns(
        item=ELEMENT,
        place=pl.when(is_core).then(is_core.cum_sum().over("frame").clip(upper_bound=5)),
        cores=is_core.sum().over("frame").clip(upper_bound=4),
        agentive=(is_core & pl.col("element").is_in(["Agent", "Cause"])).any().over("frame"),
    )
    links = table("element_relations").select(
        "relation",
        child=pl.format("{}.{}", "child", "child_element"),
        parent=pl.format("{}.{}", "parent", "parent_element"),
    )
    inherited = framenet.closure(links.filter(relation="Inheritance"))
    others = links.filter(
        pl.col("relation").is_in(["Using", "Perspective_on", "Causative_of", "Inchoative_of"])
    )
    types = framenet.closure(table("semantic_types").rename({"type": "child"}))
    words = elements.with_columns(word=pl.col("element").str.to_lowercase().str.split("_"))
    name = pl.col("element")
    heads = words.with_columns(
        head=pl.col("word").list.filter(pl.element().str.len_chars() > 2).list.last()
    )
    of_heads = of_nouns(heads["head"].drop_nulls().unique().to_list()).rename({"item": "head"})
    described = pl.concat(
        [
            _features(
                elements,
                "item",
                element=pl.col("item"),
                name=name,
                core=pl.col("core_type"),
                core_name=pl.format("{} {}", "core_type", name),
                agentive=pl.format("{} {}", "agentive", name),
                place=pl.format("{} of {} {}", "place", "cores", "agentive"),
                type=pl.col("semantic_type"),
                ending=pl.when(is_core).then(name.str.slice(-2)),
            ),
            _features(words.explode("word"), "item", 0.5, word=pl.col("word")),
            _features(
                heads.join(of_heads, on="head"),
                "item",
                0.6 * pl.col("value"),
                named=pl.col("feature"),
            ),
            _features(inherited, "child", 0.7, element=pl.col("parent")),
            _features(others, "child", 0.5, element=pl.col("parent")),
            _features(
                elements.join(types, left_on="semantic_type", right_on="child"),
                "item",
                0.5,
                type=pl.col("parent"),
            ),
        ]
    )
    return described.filter(pl.col("item").is_in(list(items)))


def of_frames(frames: Sequence[str]) -> pl.DataFrame:
    links = table("frame_relations").select("relation", "child", "parent")
    inherited = framenet.closure(links.filter(relation="Inheritance"))
    cores = table("elements").filter(core_type="Core")
    described = pl.concat(
        [
            _features(table("frames"), "frame", frame=pl.col("frame")),
            _features(inherited, "child", 0.5, frame=pl.col("parent")),
            _features(links.filter(relation="Using"), "child", 0.3, frame=pl.col("parent")),
            _features(cores, "frame", 0.3, core=pl.col("element")),
        ]
    )
    return described.filter(pl.col("item").is_in(list(frames)))
