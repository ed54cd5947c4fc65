"""The labeller's training sentences, from FrameNet, PropBank's examples, SemCor and WordNet."""

import gzip
import html
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

import polars as pl

from framekg.lexicon import annotations, morphology
from framekg.lexicon.annotations import NS, Argument
from framekg.lexicon.packaged import table
from training.labeller import glosses, synset_frames

_ADJUNCTS = {
    **{"ARGM-TMP": ["Time"], "ARGM-LOC": ["Place"], "ARGM-MNR": ["Manner"]},
    **{"ARGM-PRP": ["Purpose"], "ARGM-CAU": ["Explanation"]},
}
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}


@dataclass
class Use:
    """A word that evokes a frame. `frames` are probabilities if `by_sense`, else alternatives."""

    start: int
    lemma: str
    frames: dict[str, float]
    arguments: list[Argument] = field(default_factory=list)
    complete: bool = False  # every argument is marked, so other spans are none
    is_verb: bool = True
    by_sense: bool = False


@dataclass
class Sentence:
    source: str
    text: str
    uses: list[Use]
    tags: dict[int, str] = field(default_factory=dict)  # parts of speech, by each word's start


def fingerprint(text):
    """The same for a sentence however it is tokenised."""
    return re.sub(r"[\W_]", "", text.lower())


def _units():
    return {str(row[0]): row[1:] for row in table("units")["id", "lemma", "pos"].iter_rows()}


def _verb_start(text, target, lemma):
    """Of a target such as "under way" or "took ... off", the word that is the verb."""
    starts = [
        start + word.start()
        for start, end in target
        for word in re.finditer(r"\S+", text[start:end])
    ]
    head = lemma.split()[0]
    for start in starts:
        if morphology.lemma(re.match(r"\w*", text[start:])[0], "v") == head:
            return start
    return target[0][0]


def _framenet(source, path, units):
    for one in annotations.read(path):
        uses = [
            Use(
                _verb_start(one.text, found.target, lemma),
                lemma,
                {found.frame: 1},
                found.arguments,
                complete=found.finished and bool(found.arguments or source != "example"),
                is_verb=pos == "v",
            )
            for found in one.annotations
            if found.unit in units
            for lemma, pos in [units[found.unit]]
        ]
        if uses:
            yield Sentence(
                source, one.text, uses, {start: tag for (start, _), tag in one.tags.items()}
            )


def full_text(folder, split):
    """The source is `text`, or the part that `split` gives the document."""
    units = _units()
    for path in sorted(folder.glob("fulltext/*.xml")):
        yield from _framenet(split.get(path.name, "text"), path, units)


def lexical_examples(folder):
    units = _units()
    for unit, (_, pos) in units.items():
        if pos == "v" and (path := folder / f"lu/lu{unit}.xml").exists():
            yield from _framenet("example", path, units)


def _marked(markup, names):
    """An example in a definition: its text, its target's starts, and its elements."""
    text, targets, arguments, opened = "", [], [], []
    for part in re.split(r"(<[^>]*>)", markup):
        if part == "<t>":
            targets.append(len(text))
        elif part.startswith("<fex") and not part.endswith("/>"):
            opened.append((len(text), re.sub(r'^[^"]*"|".*', "", part).lower()))
        elif part == "</fex>" and opened:
            start, name = opened.pop()
            if name in names and text[start:].strip():
                start = len(text) - len(text[start:].lstrip())
                arguments.append(Argument(start, len(text.rstrip()), names[name]))
        elif not part.startswith("<"):
            text += re.sub(r"\s", " ", html.unescape(part))
    arguments = [
        one for one in arguments if not re.fullmatch(r"\W*[CDI]NI\W*", text[one.start : one.end])
    ]
    return re.sub(r"\b[CDI]NI\b", "   ", text), targets, arguments


def definition_examples(folder):
    """They mark some of their arguments only, but reach frames that have no other sentence."""
    verbs = defaultdict(set)
    for lemma, frame in table("units").filter(pos="v")["lemma", "frame"].iter_rows():
        verbs[frame].add(lemma.split()[0])
    for path in sorted(folder.glob("frame/*.xml")):
        frame = ElementTree.parse(path).getroot()
        elements = frame.findall("FE", NS)
        names = {
            one.get(key, "").lower(): one.get("name")
            for key in ("abbrev", "name")
            for one in elements
        }
        for owner in (frame, *elements):
            for markup in re.findall("<ex>(.*?)</ex>", owner.findtext("definition", "", NS), re.S):
                text, targets, arguments = _marked(markup, names)
                if targets and (word := re.match(r"\s*(\w+)", text[targets[0] :])):
                    lemma, name = morphology.lemma(word[1], "v"), frame.get("name")
                    start = targets[0] + word.start(1)
                    use = Use(start, lemma, {name: 1}, arguments, is_verb=lemma in verbs[name])
                    yield Sentence("definition", text, [use])


def _joined(words):
    """The text, and where each word starts."""
    starts = [0]
    for word in words:
        starts.append(starts[-1] + len(word) + 1)
    return " ".join(words), starts


def propbank_examples(data):
    """Examples of the rolesets that are linked to frames, with their linked arguments."""
    links = synset_frames.read_tsv(data / "lexicon/propbank-rolesets.tsv.gz").drop_nulls("lemma")
    known = set(table("elements")["frame", "element"].iter_rows())
    frames, elements = defaultdict(set), defaultdict(list)
    columns = ("roleset", "argument", "framenet_frame", "framenet_element")
    stated = links.filter(pl.col("framenet_frame").is_in(table("frames")["frame"].implode()))
    for roleset, argument, frame, element in stated.select(columns).iter_rows():
        frames[roleset].add(frame)
        elements[roleset, argument].append(element)
    lemmas = dict(links.select("roleset", pl.col("lemma").str.replace_all("_", " ")).iter_rows())
    with gzip.open(data / "lexicon/propbank-examples.jsonl.gz", "rt", encoding="utf-8") as lines:
        examples = [
            one for one in map(json.loads, lines) if one["roleset"] in frames and one["predicate"]
        ]
    for one in examples:
        roleset, words = one["roleset"], [_BRACKETS.get(word, word) for word in one["tokens"]]
        lemma, at = lemmas[roleset], one["predicate"][0]
        if lemma.split()[0] != morphology.lemma(words[at], "v"):
            continue  # a noun or an adjective
        text, starts = _joined(words)
        use = Use(starts[at], lemma, dict.fromkeys(sorted(frames[roleset]), 1))
        for argument in one["arguments"] if len(use.frames) == 1 else ():
            label = argument["label"]
            names = _ADJUNCTS.get(label) or sorted(set(elements[roleset, label]), key=str)
            if len(names) == 1 and (*use.frames, names[0]) in known:
                span = starts[argument["start"]], starts[argument["end"] + 1] - 1
                use.arguments.append(Argument(*span, names[0]))
        yield Sentence("propbank", text, [use])


def _sense_use(start, lemma, synset, frames):
    found = dict(frames.get((lemma, synset), ()))
    return Use(start, lemma, {**found, "": max(0, 1 - sum(found.values()))}, by_sense=True)


def semcor(nltk_data, frames):
    keys = synset_frames.sense_keys(nltk_data)
    for path in sorted(nltk_data.glob("corpora/semcor/brown*/tagfiles/*.xml")):
        for sentence in ElementTree.parse(path).iter("s"):
            text, starts = _joined([(word.text or "").replace("_", " ") for word in sentence])
            uses, tags = [], {}
            for word, start in zip(sentence, starts, strict=False):
                lemma, tags[start] = word.get("lemma", "be"), word.get("pos", "")
                synset = keys.get(f"{lemma}%{word.get('lexsn')}".rstrip(":"))
                if synset and lemma != "be":
                    uses.append(_sense_use(start, lemma.replace("_", " "), synset, frames))
            if uses:
                yield Sentence("semcor", text, uses, tags)


def wordnet_examples(nltk_data, frames):
    for synset, lemmas, _, examples in glosses.verb_synsets(nltk_data):
        heads = {lemma.split()[0]: lemma for lemma in sorted(lemmas, key=len, reverse=True)}
        for text in examples:
            for word in re.finditer(r"[A-Za-z]+", text):
                if lemma := heads.get(word[0].lower()) or heads.get(morphology.lemma(word[0], "v")):
                    yield Sentence(
                        "wordnet", text, [_sense_use(word.start(), lemma, synset, frames)]
                    )
                    break
