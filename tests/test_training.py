"""What the labeller is trained on. None of this needs torch."""

import random

import polars as pl

from framekg.lexicon.annotations import Argument
from training.labeller import examples, rewriting, sources
from training.labeller.sources import Sentence, Use


def annotated(text, verb, lemma, frame, **elements):
    arguments = [
        Argument(text.index(words), text.index(words) + len(words), element, function)
        for (element, words), function in zip(elements.items(), ("Ext", "Obj", "Dep"), strict=False)
    ]
    return Sentence(
        "example", text, [Use(text.index(verb), lemma, {frame: 1}, arguments, complete=True)]
    )


def spans(sentence):
    (use,) = sentence.uses
    return sentence.text[use.start :].split()[0], [
        sentence.text[one.start : one.end] for one in use.arguments
    ]


def test_no_repeat_of_a_held_out_sentence_is_trained_on():
    long = (
        "The committee didn't accept the proposal that the government had put forward last spring"
    )
    held_out = [Sentence("test", text, []) for text in ("He ran.", long + ".")]
    texts = [
        "he  RAN .",
        long.replace("n't", " n't") + " , he said .",
        "He ran home.",
        "The committee didn't accept it.",
    ]
    kept = examples.without_repeats([Sentence("example", text, []) for text in texts], held_out)
    assert [one.text for one in kept] == texts[2:]


def test_an_order_and_a_caption_keep_their_labels():
    rng = random.Random(3)
    told = annotated(
        "Then she sliced the bread with a saw , alas .",
        "sliced",
        "slice",
        "Cutting",
        Agent="she",
        Item="the bread",
        Instrument="with a saw",
    )
    order = next(filter(None, (rewriting.rewritten(told, rng) for _ in range(20))))
    assert order.text.rstrip(" .") == "Slice the bread with a saw"
    assert spans(order) == ("Slice", ["the bread", "with a saw"])
    seen = annotated(
        "Now A man is slicing bread .", "slicing", "slice", "Cutting", Agent="A man", Item="bread"
    )
    assert spans(rewriting.rewritten(seen, rng)) == ("slicing", ["a man", "bread"])


def test_a_unit_without_examples_borrows_its_sisters():
    lender = annotated(
        "She is slicing the bread .", "slicing", "slice", "Cutting", Agent="She", Item="the bread"
    )
    units = pl.DataFrame({"lemma": ["chop up"], "frame": ["Cutting"], "pos": ["v"]})
    (found,) = rewriting.borrowed([lender], units, random.Random(0))
    assert found.text == "She is chopping up the bread ."
    assert spans(found) == ("chopping", ["She", "the bread"])


def test_a_definitions_example_gives_its_text_and_spans():
    markup = '<fex name="Agt">Jo &amp; I</fex> <t>cut</t> <fex name="Item"> it</fex> <fex name="Pieces">INI</fex>'
    text, targets, arguments = sources._marked(
        markup, {"agt": "Agent", "item": "Item", "pieces": "Pieces"}
    )
    assert (text.split(), targets) == (["Jo", "&", "I", "cut", "it"], [7])
    assert [(one.element, text[one.start : one.end]) for one in arguments] == [
        ("Agent", "Jo & I"),
        ("Item", "it"),
    ]
