"""Turn WordNet 3.0, FrameNet 1.7 and VerbNet 3 into the tables in src/framekg/data/lexicon.

    python scripts/build_lexicon.py NLTK_DATA --parser en_core_web_md

NLTK_DATA holds the corpora wordnet, omw-1.4, framenet_v15, framenet_v17 and verbnet3.
Only facts are kept: no definition, gloss or sentence.

forms              form, pos, lemma, inflected
senses             lemma, pos, sense, synset, count
synsets            synset, name, name_sense, supersense, ili, transitive, hyponyms
links              synset, relation, target
verbnet            verb, class
frames             frame, in_framester
elements           frame, element, order, core_type, semantic_type, in_framester
frame_relations    relation, parent, child
element_relations  relation, parent, parent_element, child, child_element
semantic_types     type, parent
units              lemma, pos, frame, id, lexemes, framester_name, annotated, in_running_text,
                   spelt (the lemma in FrameNet's own spelling)
fillers            verb, frame, element, slot, preposition, noun, kind, count
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
from framenet_fillers import annotations, fillers

from framekg.lexicon.annotations import NS
from framekg.lexicon.spelling import usual
from framekg.lexicon.wordnet import ancestors
from framekg.resources import DATA

# Plurals that mean something of their own, although WordNet's counts favour the singular.
PLURALS = set("glasses pants shorts jeans goods clothes sunglasses trousers stairs works".split())
TRANSITIVE_FRAMES = {8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31}
ILI_BEFORE = {"v": 21777, "n": 35544}  # CILI numbers synsets in the order of their offsets


def write(name, rows, columns):
    table = (
        rows
        if isinstance(rows, pl.DataFrame)
        else pl.DataFrame(rows, columns.split(), orient="row", infer_schema_length=None)
    )
    table.write_parquet(
        DATA / "lexicon" / f"{name}.parquet", compression_level=19, row_group_size=50_000
    )
    print(name, table.height)


def inflections(lemma, pos):
    if re.search("[^aeiou]y$", lemma):
        yield lemma[:-1] + "ies"
    if re.search("(s|x|z|ch|sh|o)$", lemma):
        yield lemma + "es"
    if not lemma.endswith("s"):
        yield lemma + "s"
    if pos == "n" and lemma.endswith("man"):
        yield lemma[:-3] + "men"
    if pos == "v":
        stem = lemma.removesuffix("e")
        yield from (stem + "ed", stem + "ing")
        if lemma.endswith(("ee", "oe", "ye")):
            yield lemma + "ing"
        if re.search("[^aeiou]y$", lemma):
            yield lemma[:-1] + "ied"


def forms(corpus, counts):
    for pos, name in (("a", "adj"), ("n", "noun"), ("r", "adv"), ("v", "verb")):
        lemmas = counts[pos]
        bases = defaultdict(dict)
        for lemma in lemmas if pos in "nv" else ():
            head, gap, rest = lemma.partition(" ") if pos == "v" else (lemma, "", "")
            # A short stem doubles its last letter: "hoping" is not from "hop".
            doubles = pos == "v" and re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", head)
            for form in inflections(head, pos):
                if not doubles or form.endswith("s"):
                    bases[form + gap + rest][lemma] = lemmas[lemma]
            for ending in ("ed", "ing") if doubles else ():
                bases[head + head[-1] + ending + gap + rest][lemma] = lemmas[lemma]
        for line in (corpus / f"{name}.exc").read_text().splitlines():
            form, *listed = (word.replace("_", " ") for word in line.split())
            bases[form] |= {base: lemmas[base] + 0.5 for base in listed if base in lemmas}
        rows = [(lemma, pos, lemma, False) for lemma in lemmas]
        for form, options in bases.items():
            best = max(sorted(options), key=options.get, default=form)
            own = pos == "n" and (form in PLURALS or lemmas.get(form, 0) > options.get(best, 0))
            if best != form and not own:
                rows.append((form, pos, best, True))
        yield from sorted(rows)


def wordnet_tables(root):
    import nltk

    nltk.data.path.insert(0, str(root))
    from nltk.corpus import wordnet

    assert wordnet.synset("kill.v.01").offset() == 1323958, "these are not WordNet 3.0's offsets"

    def key(synset):
        return f"{synset.offset():08}-{synset.pos().replace('s', 'a')}"

    senses, numbers, counts = [], {}, defaultdict(Counter)
    for line in (root / "corpora/wordnet/index.sense").read_text().splitlines():
        sense_key, offset, number, count = line.split()
        name, kind = sense_key.split("%")
        lemma, pos = name.replace("_", " "), " nvara"[int(kind[0])]
        senses.append((lemma, pos, int(number), f"{offset}-{pos}", int(count)))
        numbers[name, f"{offset}-{pos}"] = int(number)
        counts[pos][lemma] += int(count)
    write("senses", sorted(senses, key=lambda row: (row[1], row)), "lemma pos sense synset count")
    write("forms", list(forms(root / "corpora/wordnet", counts)), "form pos lemma inflected")

    synsets, links = [], set()
    for pos, before in ILI_BEFORE.items():
        for ili, synset in enumerate(sorted(wordnet.all_synsets(pos), key=key), before + 1):
            name = synset.lemmas()[0].name()
            transitive = bool(TRANSITIVE_FRAMES & set(synset.frame_ids()))
            number = numbers[name.lower(), key(synset)]
            synsets.append((key(synset), name, number, synset.lexname(), ili, transitive))
            related = {"hypernym": synset.hypernyms() + synset.instance_hypernyms()}
            if pos == "v":
                lemmas = synset.lemmas()
                related |= {
                    "group": synset.verb_groups() + synset.also_sees(),
                    "entails": synset.entailments() + synset.causes(),
                    "antonym": [other.synset() for one in lemmas for other in one.antonyms()],
                    "derived": [
                        other.synset()
                        for one in lemmas
                        for other in one.derivationally_related_forms()
                    ],
                }
            links |= {(key(synset), kind, key(to)) for kind in related for to in related[kind]}
    # WordNet 3.0 has one hypernym cycle: restrain and inhibit.
    links.discard(("02422663-v", "hypernym", "02423762-v"))
    write("links", sorted(links), "synset relation target")
    below = Counter(ancestors(pl.Series([row[0] for row in synsets]))["ancestor"])
    rows = [(*row, below[row[0]] - 1) for row in synsets]
    write("synsets", rows, "synset name name_sense supersense ili transitive hyponyms")


def verbnet_table(root):
    members = {
        (member.get("name").replace("_", " ").lower(), group.get("ID"))
        for file in (root / "corpora/verbnet3").glob("*.xml")
        for group in ElementTree.parse(file).iter()
        for member in group.findall("MEMBERS/MEMBER")
    }
    write("verbnet", sorted(members), "verb class")


def frame_files(folder):
    return [ElementTree.parse(file).getroot() for file in sorted(folder.glob("frame/*.xml"))]


def unit_lemma(unit):
    """`swing (into).v` is "swing": bracketed hints are no part of the word."""
    name = re.sub(r"\(.*?\)+|\[.*?\]", "", unit.get("name").rpartition(".")[0])
    return " ".join(name.lower().replace("_", " ").split())


def framenet_tables(root, parser):
    folder = root / "corpora/framenet_v17"
    # Framester is built on FrameNet 1.5, so only names that both versions have can be linked.
    old = {frame.get("name"): frame for frame in frame_files(root / "corpora/framenet_v15")}
    frames, elements, units = [], [], {}
    for frame in frame_files(folder):
        name = frame.get("name")
        before = old.get(name, ElementTree.Element("none"))
        frames.append((name, name in old))
        old_elements = {element.get("name") for element in before.findall("FE", NS)}
        old_units = {unit.get("ID"): unit.get("name") for unit in before.findall("lexUnit", NS)}
        for order, element in enumerate(frame.findall("FE", NS)):
            kind = next((kind.get("name") for kind in element.findall("semType", NS)), None)
            label = element.get("name")
            elements.append(
                (name, label, order, element.get("coreType"), kind, label in old_elements)
            )
        for unit in frame.findall("lexUnit", NS):
            if unit.get("POS") in ("V", "N", "A") and unit.get("status") != "Problem":
                lexemes = [lexeme.get("name") for lexeme in unit.findall("lexeme", NS)]
                number = unit.get("ID")
                units[number] = (
                    *(unit_lemma(unit), unit.get("POS").lower(), name, int(number)),
                    *(lexemes, old_units.get(number)),
                )
    write("frames", frames, "frame in_framester")
    write("elements", elements, "frame element order core_type semantic_type in_framester")

    between_frames, between_elements = [], []
    for kind in ElementTree.parse(folder / "frRelation.xml").findall("frameRelationType", NS):
        for link in kind.findall("frameRelation", NS):
            relation, parent, child = (
                kind.get("name"),
                link.get("superFrameName"),
                link.get("subFrameName"),
            )
            between_frames.append((relation, parent, child))
            between_elements += [
                (relation, parent, pair.get("superFEName"), child, pair.get("subFEName"))
                for pair in link.findall("FERelation", NS)
            ]
    write("frame_relations", sorted(between_frames), "relation parent child")
    write(
        "element_relations",
        sorted(between_elements),
        "relation parent parent_element child child_element",
    )
    types = [
        (kind.get("name"), parent.get("superTypeName"))
        for kind in ElementTree.parse(folder / "semTypes.xml").findall("semType", NS)
        for parent in kind.findall("superType", NS)
    ]
    write("semantic_types", sorted(types), "type parent")

    verbs = {number: (usual(unit[0]), unit[2]) for number, unit in units.items() if unit[1] == "v"}
    annotated = annotations(folder, verbs)
    total = Counter(one.unit for one, _, _ in annotated)
    running = Counter(one.unit for one, _, in_running_text in annotated if in_running_text)
    rows = sorted((*unit, total[number], running[number]) for number, unit in units.items())
    rows = [(usual(row[0]), *row[1:], row[0]) for row in rows]
    write(
        "units", rows, "lemma pos frame id lexemes framester_name annotated in_running_text spelt"
    )
    core = {(row[0], row[1]): row[3].startswith("Core") for row in elements}
    counted = Counter(fillers(annotated, verbs, core, parser))
    rows = sorted((*filler, count) for filler, count in counted.items())
    write("fillers", rows, "verb frame element slot preposition noun kind count")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("nltk_data", type=Path)
    options.add_argument("--parser", default="en_core_web_md")
    args = options.parse_args()
    wordnet_tables(args.nltk_data)
    verbnet_table(args.nltk_data)
    framenet_tables(args.nltk_data, args.parser)
