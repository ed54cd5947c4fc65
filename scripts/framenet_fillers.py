"""FrameNet's annotated noun and prepositional phrases as (slot, head) fillers.

The spans and their frame elements are the FrameNet project's; the heads and the voice are
model-labelled by a parser.
"""

from collections import defaultdict

from parse_corpus import pipeline

from framekg.lexicon.annotations import read
from framekg.lexicon.morphology import lemma
from framekg.parsing.slots import INDIRECT, link, slot_of
from framekg.parsing.spacy_documents import to_tokens
from framekg.parsing.tokens import Dep
from framekg.schema import SLOTS

PEOPLE = set(
    "i me you he him she her we us who whom myself yourself himself herself ourselves "
    "someone somebody anyone anybody everyone everybody nobody".split()
)
THINGS = {"something", "anything", "everything", "nothing", "none"}


def annotations(folder, verbs):
    """Each annotation of these units once, with its text and whether that is running text."""
    found = {}
    files = [*sorted(folder.glob("fulltext/*.xml")), *(folder / f"lu/lu{n}.xml" for n in verbs)]
    for file in filter(lambda file: file.exists(), files):
        for sentence in read(file):
            for one in sentence.annotations:
                if one.unit in verbs:
                    found.setdefault(one.id, (one, sentence.text, file.parent.name == "fulltext"))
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
    for one, text, _ in annotated:
        by_text[text].append(one)
    parsed = list(pipeline(parser).pipe(by_text, batch_size=128))
    passive, start = link(to_tokens(parsed)).passive, 0
    for doc, group in zip(parsed, by_text.values(), strict=True):
        for one in group:
            target = doc.char_span(at := one.target[0][0], at + 1, alignment_mode="expand")
            if target:
                yield from sentence_fillers(
                    doc, one, *verbs[one.unit], core, passive[start + target.start]
                )
        start += len(doc)


def sentence_fillers(doc, annotation, verb, frame, core, passive):
    phrases = [
        one
        for one in annotation.arguments
        if (frame, one.element) in core and one.phrase_type in ("NP", "PP")
    ]
    object_ends = {end for _, end, _, function, _ in phrases if function == "Obj"}
    # FrameNet calls the first noun of "give her a book" the object; parsers call the second so.
    second_objects = {
        start
        for start, _, element, function, kind in phrases
        if (function, kind) == ("Dep", "NP") and core[frame, element] and start - 1 in object_ends
    }
    for start, end, element, function, kind in phrases:
        span = doc.char_span(start, end, alignment_mode="expand")
        preposition, head = head_of(span, kind) if span else ("", None)
        if head is None or function not in ("Ext", "Obj", "Dep"):
            continue
        if function == "Ext":
            relation = Dep.SUBJECT
        elif start in second_objects or (function == "Obj" and end + 1 not in second_objects):
            relation = Dep.OBJECT
        else:
            relation = Dep.OBLIQUE
        slot = slot_of(relation, passive, bool(object_ends), preposition == "by")
        yield (
            verb,
            frame,
            element,
            SLOTS[slot],
            preposition * (slot == INDIRECT),
            *filler_word(head),
        )
