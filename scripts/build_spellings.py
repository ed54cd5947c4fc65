"""Write the lexicon's tables of spellings and of letter case.

    python scripts/build_spellings.py DICT DATA

DICT has SCOWL's word lists american-english and british-english, and both as -large, as Debian's
packages wamerican and wbritish have them. DATA has the folder `text`.

spellings   variant, usual: British forms with their American ones, and the accented words of the
            English counts with their plain ones
casing      word, capital: where the text goes against the rule that WordNet's words are lower-case
            and all others are names
"""

import argparse
import gzip
import re
from pathlib import Path

import polars as pl

from framekg.counting.totals import ENGLISH
from framekg.lexicon import spelling
from framekg.lexicon.packaged import table
from framekg.resources import DATA

CHANGES = """
    (?<=..)our>or (?<=..[iy])s(?=e|ing|ation|able|ance|ant)>z (?<=..[tbghv])re(?=s?$|[a-z]{4})>er
    (?<=[tbghv])r(?=ed$|ing$)>er (?<=.[aeiou])ll(?=e|ing|or|ous|ist)>l
    (?<=..[aio])l(?=s?$|ment|ful)>ll (?<=log)ue(?=s?$)> (?<=..en)c(?=e|ing)>s [ao]e(?=..)>e
    ement>ment oul(?=d|t)>ol mme(?=s?$)>m tyre>tire plough>plow grey>gray cheque>check kerb>curb
    pyjama>pajama draught>draft sceptic>skeptic aluminium>aluminum jewellery>jewelry
    practis>practic aeroplane>airplane moustache>mustache storeys>stories storey>story gaol>jail
    sulph>sulf cosy>cozy yoghurt>yogurt omelette>omelet ageing>aging artefact>artifact
    mollusc>mollusk speciality>specialty chilli>chili
""".split()
# Americans too mostly write the longer forms of these.
LONGER = "(dia|epi|mono|pro|trave|ana)logue|archaeo|aesthet|amoeb|caesar|appris"


def rewritten(word):
    """The word with one or two of the changes."""
    found = [word]
    for _ in range(2):
        found += [re.sub(*change.split(">"), one) for one in found for change in CHANGES]
        found = list(dict.fromkeys(found))
    return found[1:]


def spellings(folder):
    american, british, all_american, all_british = (
        {
            word
            for word in (folder / name).read_text("utf-8").split()
            if re.fullmatch("[a-z]+", word)
        }
        for name in (
            "american-english",
            "british-english",
            "american-english-large",
            "british-english-large",
        )
    )
    lemmas = dict(
        table("forms")
        .filter(pl.col("pos").is_in(["n", "v"]))
        .sort("inflected")["form", "lemma"]
        .rows()
    )
    senses = {
        lemma: set(own) for lemma, own in table("senses").group_by("lemma").agg("synset").rows()
    }

    def is_variant(word, other):
        own, theirs = (senses.get(lemmas.get(one, one), set()) for one in (word, other))
        if own and theirs and not own & theirs:
            return False
        # Dictionaries of American English have "theatre" and "grey" too.
        theirs = {one for one in theirs if one[-1] in {synset[-1] for synset in own}}
        alike = len(own & theirs) > 0.5 * len(own | theirs)
        listed = word not in all_american or (word in british and word not in american)
        return other in all_american and (listed or (alike and other in american))

    pairs = {}
    for word in sorted(all_british):
        if usual := [other for other in rewritten(word) if is_variant(word, other)]:
            other = min(usual, key=lambda one: (one not in american, one in all_british))
            pairs |= {other: word} if re.match(LONGER, word) else {word: other}
    pairs = {word: pairs.get(usual, usual) for word, usual in pairs.items()}
    pairs = {
        word: usual for word, usual in pairs.items() if not word.endswith("lyses")
    }  # a noun too
    counted = pl.read_parquet(ENGLISH).select(
        word=pl.concat_list("verb", "noun").explode().unique()
    )
    accented = counted.filter(
        pl.col("word").str.contains(r"[^\x00-\x7f]") & ~pl.col("word").str.contains(r"\W")
    )["word"]
    pairs |= {word: pairs.get(plain := spelling.unaccented(word), plain) for word in accented}
    return pl.DataFrame(
        sorted(pair for pair in pairs.items() if pair[0] != pair[1]),
        ["variant", "usual"],
        orient="row",
    )


def casing(data):
    parts = []
    for path in sorted(data.glob("text/*.gz")):
        lines = pl.Series("word", gzip.decompress(path.read_bytes()).decode().split("\n"))
        inside = lines.str.extract_all(r"[a-z,] [A-Za-z][a-z]+\b").explode().str.slice(2)
        parts.append(inside.value_counts())
    word = pl.col("word")
    rows = (
        pl.concat(parts)
        .drop_nulls()
        .group_by(word.str.to_lowercase())
        .agg(
            capital=pl.col("count").filter(word.str.contains("^[A-Z]")).sum()
            > 0.7 * pl.col("count").sum(),
            count=pl.col("count").sum(),
        )
    )
    known = word.is_in(table("forms")["form"].implode())
    return (
        rows.filter(
            pl.col("capital") == known, pl.col("count") >= pl.when("capital").then(3).otherwise(100)
        )
        .drop("count")
        .sort("word")
    )


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("dict", type=Path)
    options.add_argument("data", type=Path)
    args = options.parse_args()
    for name, rows in (("spellings", spellings(args.dict)), ("casing", casing(args.data))):
        rows.write_parquet(DATA / "lexicon" / f"{name}.parquet", compression_level=19)
        print(name, rows.height)
