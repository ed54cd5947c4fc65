"""Training examples for the packaged parser: a large pipeline's parses, narrowed and augmented.

Parsers that learn from edited prose misread imperatives, lower-case text without punctuation
and caption fragments. Well-formed sentences are rewritten into those shapes, keeping their parse.
"""

import random
from dataclasses import dataclass, replace

from spacy.tokens import Doc, DocBin
from spacy.training import Example

from framekg.lexicon.morphology import lemma
from framekg.parsing.tokens import PENN_TAGS, Dep, dep_code

MERGED = {
    **{"NNPS": "NNP", "WP": "WDT", "TO": "IN", "VBP": "VB", "VBZ": "VBD"},
    **{"csubj": "nsubj", "expl": "nsubj", "csubjpass": "nsubjpass", "agent": "prep"},
}
# Beside the labels that the rules read, these few help the parser to learn the others.
KEPT = {"ROOT", "det", "compound", "punct", "cc", "mark"}
NO_ORDERS = {"be", "have", "say", "seem", "appear", "become", "include", "know", "want"}


@dataclass
class Word:
    place: int
    text: str
    tag: str
    head: int
    dep: str


def without(words, places):
    """The sentence less these words and all that hangs on them."""
    gone = set(places)
    while more := {word.place for word in words if word.head in gone} - gone:
        gone |= more
    return [word for word in words if word.place not in gone]


def main_clause(words):
    root = next(word for word in words if word.dep == "ROOT")
    return root, [word for word in words if word.head == root.place and word is not root]


def imperative(words, rng):
    """ "She slices the onions and fries them" gives "Slice the onions and fry them"."""
    root, children = main_clause(words)
    deps = {word.dep for word in children}
    if not root.tag.startswith("VB") or lemma(root.text, "v") in NO_ORDERS or len(words) > 35:
        return None
    if "nsubj" not in deps or deps & {"auxpass", "ccomp"} or not deps & {"dobj", "prep"}:
        return None
    keep_opening = rng.random() < 0.3
    before = [
        word.place
        for word in children
        if word.place < root.place
        and not (keep_opening and word.dep in ("advmod", "prep", "advcl", "punct"))
    ]
    words = [replace(word) for word in without(words, before)]
    if rng.random() < 0.35:  # recipes leave articles out
        words = without(
            words, [w.place for w in words if w.text in ("the", "a") and w.dep == "det"]
        )
    subjects = {word.head for word in words if word.dep.startswith(("nsubj", "aux"))}
    orders = {root.place}
    for word in words:
        joined = word.dep == "conj" and word.head in orders and word.place not in subjects
        if word.place == root.place or (joined and word.tag.startswith("VB")):
            orders.add(word.place)
            word.text = lemma(word.text, "v", inflected=word.tag not in ("VB", "VBP"))
            word.tag = "VB"
    words[0].text = words[0].text[0].upper() + words[0].text[1:]
    return words


def fragment(words):
    """ "A man is cutting bread" gives "A man cutting bread"."""
    root, children = main_clause(words)
    subjects = [word for word in children if word.dep in ("nsubj", "nsubjpass")]
    helpers = [word.place for word in children if word.dep in ("aux", "auxpass")]
    passive = any(word.dep == "auxpass" for word in children)
    if len(subjects) != 1 or not subjects[0].tag.startswith("NN") or len(words) > 35:
        return None
    if not helpers or not (root.tag == "VBG" or passive) or subjects[0].place > root.place:
        return None
    noun = subjects[0].place
    opening = [word.place for word in children if word.place < noun]
    words = [replace(word) for word in without(words, helpers + opening)]
    for word in words:
        if word.place == root.place:
            word.head, word.dep = noun, "acl"
        elif word.place == noun:
            word.head, word.dep = noun, "ROOT"
        elif word.head == root.place and word is words[-1] and word.dep == "punct":
            word.head = noun
    return words


def bare(words):
    """Lower case, no punctuation."""
    heads = {word.head for word in words}
    return [
        replace(word, text=word.text.lower())
        for word in words
        if word.dep != "punct" or word.tag == "HYPH" or word.place in heads
    ]


def narrow_tag(tag):
    return MERGED.get(tag, tag) if tag in PENN_TAGS or tag == "JJ" else "X"


def narrow_dep(dep):
    return MERGED.get(dep, dep) if dep in KEPT or dep_code(dep) != Dep.OTHER else "dep"


def example(vocab, sentences):
    words = [word for sentence in sentences for word in sentence]
    at = {word.place: number for number, word in enumerate(words)}
    texts = [word.text for word in words]
    gold = Doc(
        vocab,
        words=texts,
        tags=[narrow_tag(word.tag) for word in words],
        heads=[at[word.head] for word in words],
        deps=[narrow_dep(word.dep) for word in words],
    )
    return Example(Doc(vocab, words=texts), gold)


def passages(file, vocab, rng: random.Random):
    """Runs of up to three sentences from one DocBin file, some rewritten."""
    is_caption = file.parent.name == "captions"
    seen = set()
    for doc in DocBin().from_disk(file).get_docs(vocab):
        if is_caption and (text := doc.text) in seen:
            continue
        seen.add(text if is_caption else None)
        sentences = [
            [Word(token.i, token.text, token.tag_, token.head.i, token.dep_) for token in sentence]
            for sentence in doc.sents
            if len(sentence) <= 70
        ]
        for start in range(0, len(sentences), 3):
            run = sentences[start : start + 3]
            rewritten = []
            if rng.random() < (0.6 if is_caption else 0.25):
                rewritten.append([new for old in run if (new := imperative(old, rng))])
            if rng.random() < (0.5 if is_caption else 0.25):
                rewritten += [[new] for old in run if (new := fragment(old))]
            # The large pipeline itself is unsure of lower-case captions and bare fragments.
            trusted = (
                not is_caption or main_clause(run[0])[0].tag.startswith("VB") or rng.random() < 0.5
            )
            for passage in filter(None, [run * trusted, *rewritten]):
                if rng.random() < (0.08 if passage == run and not is_caption else 0.3):
                    yield from ([bare(sentence)] for sentence in passage)
                else:
                    yield passage
