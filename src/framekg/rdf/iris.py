"""IRIs of FrameNet's and WordNet's things, byte for byte as PreMOn, Framester, CILI and Princeton
mint them. Each function maps columns of names to a column of IRIs."""

import polars as pl

from framekg.rdf.namespaces import PREFIXES

FRAMESTER = "https://w3id.org/framester/"
FRAMENET_PAGES = "https://framenet2.icsi.berkeley.edu/fnReports/data/"


def frame(name: pl.Expr) -> pl.Expr:
    return PREFIXES["pm"] + "fn17-" + name.str.to_lowercase()


def element(frame_name: pl.Expr, name: pl.Expr) -> pl.Expr:
    return frame(frame_name) + "@" + name.str.to_lowercase()


def lexical_unit(lexemes: pl.Expr, frame_name: pl.Expr) -> pl.Expr:
    """A verb's unit. `lexemes` are in the order of FrameNet's file, not of the phrase."""
    cleaned = lexemes.list.join("+").str.replace_all(r"[^A-Za-z0-9_+-]", "")
    return PREFIXES["pm"] + "co-v-" + cleaned + "-fn17-" + frame_name.str.to_lowercase()


def framester_frame(name: pl.Expr) -> pl.Expr:
    return FRAMESTER + "framenet/abox/frame/" + name


def framester_element(frame_name: pl.Expr, name: pl.Expr) -> pl.Expr:
    return FRAMESTER + "framenet/abox/fe/" + name + "." + frame_name.str.to_lowercase()


def framester_unit(name: pl.Expr) -> pl.Expr:
    """`name` is FrameNet 1.5's, such as `band together.v`."""
    return FRAMESTER + "framenet/abox/lu/" + name.str.replace_all(" ", "_")


def framester_synset(synset_id: pl.Expr, first_lemma: pl.Expr, sense: pl.Expr) -> pl.Expr:
    pos = synset_id.str.slice(-1).replace({"n": "noun", "v": "verb"})
    name = pl.format("{}-{}-{}", first_lemma.str.replace_all("['/]", "_"), pos, sense)
    return FRAMESTER + "wn/wn30/instances/synset-" + name


def synset(synset_id: pl.Expr) -> pl.Expr:
    return PREFIXES["wn30"] + synset_id


def ili(number: pl.Expr) -> pl.Expr:
    return PREFIXES["ili"] + "i" + number.cast(pl.String)


def frame_page(name: pl.Expr) -> pl.Expr:
    return FRAMENET_PAGES + "frame/" + name + ".xml"


def unit_page(number: pl.Expr) -> pl.Expr:
    return FRAMENET_PAGES + "lu/lu" + number.cast(pl.String) + ".xml"
