"""(verb, slot, noun) F1 of the packaged parser and of other spaCy pipelines, against
gold treebanks.

    python benchmarks/parser_accuracy.py en_ewt.conllu.gz en_gum.conllu.gz --against en_core_web_sm

Each pipeline parses each sentence's raw text. Its pairs and the gold tree's go through the same
rules and the same lemmatiser.
"""

import argparse
import dataclasses
import gzip
import re
from collections import Counter, defaultdict

import conllu

from framekg.parsing import parser, slots, spacy_documents, treebank

TRIPLE = ("verb", "slot", "noun")


def gold_pairs(sentences):
    tokens, places = treebank.read(
        "".join(sentence.serialize() for sentence in sentences).encode(), "gold"
    )
    pairs = slots.extract(dataclasses.replace(tokens, lemma=None), slots.link(tokens))
    return Counter(
        zip(places["sentence"].gather(pairs["token"]), pairs[TRIPLE].iter_rows(), strict=True)
    )


def parsed_pairs(texts, name):
    nlp, found = parser.load(name), Counter()
    for start in range(0, len(texts), 2000):
        parsed = parser.annotate([nlp.make_doc(text) for text in texts[start : start + 2000]], name)
        pairs = slots.extract(tokens := spacy_documents.to_tokens(parsed), slots.link(tokens))
        numbers = spacy_documents.document_numbers(parsed)[pairs["token"]] + start
        found.update(zip(numbers.tolist(), pairs[TRIPLE].iter_rows(), strict=True))
    return found


def words(sentence):
    return [token for token in sentence if isinstance(token["id"], int)]


def is_imperative(sentence):
    return any(
        token["head"] == 0 and (token["feats"] or {}).get("Mood") == "Imp" for token in sentence
    )


def spelt(tokens):
    return re.sub(
        r" (?=n['’]t\b|['’]\w|[,.;:)-])|(?<=[(-]) ", "", " ".join(token["form"] for token in tokens)
    )


def fragments(sentence):
    """Each noun phrase with a participial clause, cut out as a caption would have it."""
    tokens = words(sentence)
    for verb in tokens:
        noun = tokens[verb["head"] - 1]
        marked = any(token["head"] == verb["id"] and token["deprel"] == "mark" for token in tokens)
        if (
            verb["deprel"] != "acl"
            or verb["xpos"] not in ("VBG", "VBN")
            or noun["upos"] != "NOUN"
            or marked
        ):
            continue
        inside = {noun["id"]}
        kept = ("det", "amod", "compound", "nummod", "nmod", "acl")
        for _ in tokens:
            inside |= {
                token["id"]
                for token in tokens
                if token["head"] in inside
                and (token["head"] != noun["id"] or token["deprel"] in kept)
            }
        number = {old: new for new, old in enumerate(sorted(inside), 1)}
        part = [
            conllu.Token(
                {
                    **token,
                    "id": number[token["id"]],
                    "head": number.get(token["head"], 0),
                    "deps": None,
                }
            )
            for token in tokens
            if token["id"] in inside
        ]
        part[number[noun["id"]] - 1]["deprel"] = "root"
        if len(part) <= 20:
            yield conllu.TokenList(part), spelt(part)


def test_sets(files):
    sets = defaultdict(list)
    for file in files:
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            for sentence in conllu.parse_incr(lines):
                text, name = sentence.metadata["text"], sentence.metadata["sent_id"]
                genre = (
                    " ".join(name.split("_")[:2])
                    if name.startswith(("GUM", "GENTLE"))
                    else "EWT " + name.split("-")[0]
                )
                sets[genre].append((sentence, text))
                if is_imperative(sentence):
                    sets["* imperatives"].append((sentence, text))
                if len(sentence) <= 15:
                    bare = spelt(
                        token
                        for token in words(sentence)
                        if token["upos"] != "PUNCT" or token["xpos"] == "HYPH"
                    )
                    sets["* lower case, no punctuation"] += [(sentence, bare.lower())] * bool(bare)
                sets["* caption-like fragments"] += fragments(sentence)
    return dict(sorted(sets.items()))


def f1(right, total):
    return f"{200 * right / total:.1f}"


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebanks", nargs="+")
    options.add_argument("--against", action="append", default=[])
    args = options.parse_args()
    names, right, total = [None, *args.against], Counter(), Counter()
    print("| Text | Gold pairs | packaged |", " | ".join(args.against), "|")
    for genre, examples in test_sets(args.treebanks).items():
        sentences, texts = zip(*examples, strict=True)
        gold, cells = gold_pairs(sentences), []
        for name in names:
            found = parsed_pairs(texts, name)
            cells.append(f1((gold & found).total(), gold.total() + found.total()))
            if not genre.startswith("*"):
                right[name] += (gold & found).total()
                total[name] += gold.total() + found.total()
        total["gold"] += 0 if genre.startswith("*") else gold.total()
        print(f"| {genre} | {gold.total():,} |", " | ".join(cells), "|", flush=True)
    print(
        f"| All genres | {total['gold']:,} |",
        " | ".join(f1(right[name], total[name]) for name in names),
        "|",
    )
