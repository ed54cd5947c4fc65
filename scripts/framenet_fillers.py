"""FrameNet's annotated noun and prepositional phrases as (slot, head) fillers.

The spans and their frame elements are the FrameNet project's; the heads and the voice are
model-labelled by a parser.
"""

from collections import defaultdict
from typing import NamedTuple
from xml.etree import ElementTree

from parse_corpus import pipeline

from framekg.lexicon.morphology import lemma
from framekg.parsing.slots import passives
from framekg.parsing.spacy_documents import to_tokens

NS = {"": "http://framenet.icsi.berkeley.edu"}
PEOPLE = set(
    "i me you he him she her we us who whom myself yourself himself herself ourselves "
    "someone somebody anyone anybody everyone everybody nobody".split()
)
THINGS = {"something", "anything", "everything", "nothing", "none"}


class Annotation(NamedTuple):
    unit: str
    in_running_text: bool
    text: str
    target: int
    phrases: list  # start, end, element, grammatical function, phrase type


def spans(annotation, layer):
    labels = annotation.findall(f"layer[@name='{layer}'][@rank='1']/label[@start]", NS)
    return {(int(one.get("start")), int(one.get("end")) + 1): one.get("name") for one in labels}


def annotations(folder, verbs):
    found = {}
    files = [*sorted(folder.glob("fulltext/*.xml")), *(folder / f"lu/lu{n}.xml" for n in verbs)]
    for file in filter(lambda file: file.exists(), files):
        root = ElementTree.parse(file).getroot()
        for sentence in root.iterfind(".//sentence", NS):
            for one in sentence.findall("annotationSet", NS):
                unit = one.get("luID", root.get("ID"))
                if unit not in verbs or not (targets := spans(one, "Target")):
                    continue
                functions, types = spans(one, "GF"), spans(one, "PT")
                phrases = [
                    (*span, element, functions.get(span), types[span])
                    for span, element in sorted(spans(one, "FE").items())
                    if types.get(span) in ("NP", "PP")
                ]
                text, running = sentence.findtext("text", "", NS), file.parent.name == "fulltext"
                found.setdefault(
                    one.get("ID"), Annotation(unit, running, text, min(targets)[0], phrases)
                )
    return list(found.values())


def head_of(span, phrase_type):
    """The phrase's preposition and the head of its noun phrase."""
    if phrase_type == "NP":
        return "", span.root
    if len(span) < 2 or not span[0].is_alpha:
        return "", None
    second = span[1].tag_ in ("IN", "TO") and len(span) > 2
    words = 2 if second else 1
    objects = [child for child in span[words - 1].rights if child.dep_ == "pobj" and child in span]
    return span[:words].text.lower(), objects[0] if objects else span[words:].root


def filler_word(head):
    if head.lower_ in PEOPLE:
        return "", "person"
    if head.tag_ in ("NN", "NNS") and head.is_alpha and head.lower_ not in THINGS:
        return lemma(head.text, "n", inflected=head.tag_ == "NNS"), "noun"
    return "", "name" if head.tag_.startswith("NNP") else "other"


def fillers(annotated, verbs, core, parser):
    by_text = defaultdict(list)
    for one in annotated:
        by_text[one.text].append(one)
    parsed = list(pipeline(parser).pipe(by_text, batch_size=128))
    passive, start = passives(to_tokens(parsed)), 0
    for doc, group in zip(parsed, by_text.values(), strict=True):
        for one in group:
            target = doc.char_span(one.target, one.target + 1, alignment_mode="expand")
            if target:
                yield from sentence_fillers(
                    doc, one, *verbs[one.unit], core, passive[start + target.start]
                )
        start += len(doc)


def sentence_fillers(doc, annotation, verb, frame, core, passive):
    phrases = [phrase for phrase in annotation.phrases if (frame, phrase[2]) in core]
    object_ends = {end for _, end, _, function, _ in phrases if function == "Obj"}
    # FrameNet calls the first noun of "give her a book" the object; parsers call the second so.
    second_objects = {
        start
        for start, _, element, function, kind in phrases
        if (function, kind) == ("Dep", "NP") and core[frame, element] and start - 1 in object_ends
    }
    passive = passive and not object_ends
    for start, end, element, function, kind in phrases:
        span = doc.char_span(start, end, alignment_mode="expand")
        preposition, head = head_of(span, kind) if span else ("", None)
        if head is None or function not in ("Ext", "Obj", "Dep"):
            continue
        if function == "Ext":
            slot = "object" if passive else "subject"
        elif passive and preposition == "by":
            slot = "subject"
        elif start in second_objects or (function == "Obj" and end + 1 not in second_objects):
            slot = "object"
        else:
            slot = "indirect"
        yield verb, frame, element, slot, preposition * (slot == "indirect"), *filler_word(head)
