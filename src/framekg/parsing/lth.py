"""Trees in the LTH scheme of the CoNLL shared tasks, turned into spaCy's.

There an auxiliary heads its verb, "to" and "that" their clauses, and "and" its second conjunct.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from framekg.parsing.tokens import Dep, Mask, Tag, Tokens

_PASSIVE = "am are is was were be been being 's 're 'm get gets got gotten getting".split()
_CHAIN = 8


def is_scheme(labels: pl.Series) -> bool:
    return bool(labels.str.to_uppercase().is_in(["SBJ", "PMOD", "VC"]).any())


def converted(tokens: Tokens, labels: pl.Series, penn: pl.Series) -> Tokens:
    label = (
        labels.str.to_uppercase().str.extract(r"^([A-Z]+)").fill_null("").to_numpy().astype("U5")
    )
    head, tag, place = tokens.head.copy(), tokens.tag, np.arange(len(label))
    is_verb, dep = tag >= Tag.BASE, np.zeros(len(label), np.int8)

    def among(*names: str) -> Mask:
        return np.isin(label, names)

    label[among("SUB") & ~is_verb & (penn != "MD").to_numpy() & (head > place)] = (
        "SBJ"  # Penn2Malt's
    )
    label[(label == "VMOD") & is_verb & (penn == "TO").to_numpy()[head]] = "IM"
    below = np.flatnonzero(among("VC", "IM", "SUB"))
    content = place.copy()
    content[head[below]] = below
    auxiliary = np.flatnonzero(content != place)
    is_be = tokens.form.gather(auxiliary).str.to_lowercase().is_in(_PASSIVE).to_numpy()
    passive = is_be & (tag[content[auxiliary]] == Tag.PAST_PARTICIPLE)
    for _ in range(_CHAIN):
        content = content[content]
    tops = auxiliary[~np.isin(auxiliary, below)]
    head[content[tops]], label[content[tops]] = head[tops], label[tops]
    head[auxiliary], label[auxiliary] = auxiliary, ""
    head = content[head]

    second = among("CONJ")
    head[second] = head[head[second]]
    has_subject, objects = np.zeros(len(label), bool), among("OBJ") & ~is_verb
    has_subject[head[among("SBJ")]] = True
    last_object = np.full(len(label), -1)
    last_object[head[objects]] = place[objects]
    on_noun = among("NMOD", "APPO") & is_verb & (head < place)
    rules = {
        Dep.SUBJECT: among("SBJ"),
        Dep.DATIVE: among("IOBJ") | (objects & (last_object[head] != place)),
        Dep.OBJECT: objects,
        Dep.PARTICLE: among("PRT"),
        Dep.CONJUNCT: second | (among("COORD") & (penn != "CC").to_numpy()),
        Dep.PREP_CLAUSE: among("PMOD") & is_verb,
        Dep.PREP_OBJECT: among("PMOD"),
        Dep.PREP: (tag == Tag.PREPOSITION) & (label != ""),
        Dep.RELATIVE_CLAUSE: on_noun & has_subject,
        Dep.NOUN_CLAUSE: on_noun,
        Dep.CLAUSE: among("OBJ") & has_subject,
        Dep.OPEN_CLAUSE: among("OBJ", "OPRD") & is_verb,
        Dep.ADVERBIAL_CLAUSE: among("ADV", "TMP", "PRP", "MNR", "LOC", "VMOD") & is_verb,
    }
    dep[:] = np.select(list(rules.values()), list(rules))
    dep[auxiliary] = np.where(
        passive, Dep.PASSIVE_AUXILIARY, np.where(is_verb[auxiliary], Dep.AUXILIARY, Dep.OTHER)
    )
    return replace(tokens, dep=dep, head=head)
