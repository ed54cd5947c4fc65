"""Texts that the tests of several packages read."""

import random

from conftest import DATA

CONLLU = """# text = The boy didn't eat apples
1\tThe\tthe\tDET\t_\t_\t2\tdet\t_\t_
2\tboy\tboy\tNOUN\t_\tNumber=Sing\t5\tnsubj\t_\t_
3-4\tdidn't\t_\t_\t_\t_\t_\t_\t_\t_
3\tdid\tdo\tAUX\t_\t_\t5\taux\t_\t_
4\tn't\tnot\tPART\t_\t_\t5\tadvmod\t_\t_
5\teat\teat\tVERB\t_\tVerbForm=Inf\t0\troot\t_\t_
5.1\teat\teat\tVERB\t_\t_\t_\t_\t0:root\t_
6\tapples\t_\tNOUN\t_\tNumber=Plur\t5\tobj\t_\t_

"""
SENTENCES = [
    sentence + "."
    for sentence in (DATA / "story.txt").read_text().replace("\n\n", " ").strip(".\n").split(". ")
]


def write_text(path, paragraphs, seed=0):
    rng = random.Random(seed)
    path.write_text("".join(" ".join(rng.sample(SENTENCES, 4)) + "\n" for _ in range(paragraphs)))
    return path
