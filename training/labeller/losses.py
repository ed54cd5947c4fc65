"""A batch of examples through the network, and how wrong its answers are."""

from collections import Counter, defaultdict

import numpy as np
import torch
from torch.nn import functional as F

from framekg.lexicon.packaged import table
from training.labeller.network import CANDIDATES
from training.layers import NEVER

RUNNING_TEXT = ("text", "dev")
_SENSE_WEIGHT = 0.6  # the frames of WordNet's senses are model-labelled


class Losses:
    def __init__(self, reader, arguer, data):
        self.reader, self.arguer, self.data = reader, arguer, data
        self.frame = {name: at for at, name in enumerate([*table("frames")["frame"], ""])}
        self.listed = defaultdict(list)
        for lemma, pos, frame in table("units")["lemma", "pos", "frame"].iter_rows():
            if (lemma, frame) not in data.hidden:
                self.listed[lemma.split()[0], pos == "v"].append(self.frame[frame])
        self.senses = Counter(
            use.lemma for one in data.examples for use in one.uses if use.by_sense
        )

    def __call__(self, examples):
        """The summed loss, and counts of right answers."""
        inputs, reader, seen = self.data.inputs, self.reader, Counter()
        start, end = np.array([(one.start, one.end) for one in examples]).T
        pieces, first = map(torch.tensor, inputs.windows(start, end))
        tokens, present = inputs.grid(start, end)
        states = reader.encode(pieces, pieces > 0)[torch.arange(len(examples))[:, None], first]
        # The parser fails on headings and lists, so the network must sometimes do without it.
        shown = torch.rand(len(examples), 1, 1) >= 0.25 * reader.training
        states = states + (reader.syntax(torch.tensor(inputs.syntax(tokens))).sum(2) * shown).to(
            states.dtype
        )

        is_verb = torch.tensor(np.where(present, self.data.is_verb[tokens], -1))
        guessed = reader.is_verb(states)[..., 0].float()[is_verb >= 0]
        loss = 0.3 * F.binary_cross_entropy_with_logits(
            guessed, is_verb[is_verb >= 0].float(), reduction="sum"
        )

        uses = [(row, use) for row, one in enumerate(examples) for use in one.uses]
        row, verb = np.array([(row, use.start) for row, use in uses]).T
        loss = loss + self._frames(states[row, verb - start[row]], [use for _, use in uses], seen)

        marked = [at for at, (_, use) in enumerate(uses) if use.complete or use.arguments]
        if marked:
            row, verb, uses = row[marked], verb[marked], [uses[at][1] for at in marked]
            shown = (present[row], verb - start[row], *inputs.relations(verb, start[row], end[row]))
            width = shown[2].shape[1]
            example = [[float(examples[at].source not in RUNNING_TEXT)] for at in row]
            words = reader.word(states)[row, :width]
            shown = [torch.tensor(one) for one in (shown[0][:, :width], *shown[1:], example)]
            loss = loss + self._arguments(words, *shown, uses, start[row], seen)
        return loss, seen

    def _frames(self, verbs, uses, seen):
        by_sense = torch.tensor([use.by_sense for use in uses])
        scores = (
            self.reader.senses(verbs, by_sense.long()) @ self.reader.frame_vectors().T
        ).float()
        target, listed = np.zeros((2, *scores.shape), np.float32)
        for at, use in enumerate(uses):
            target[at, [self.frame[name] for name in use.frames]] = list(use.frames.values())
            listed[at, self.listed[use.lemma.split()[0], use.is_verb]] = 1
        target = torch.tensor(target)
        among_listed = scores.masked_fill((torch.tensor(listed) + target) == 0, NEVER)
        right = scores.masked_fill(target == 0, NEVER).logsumexp(1)
        stated = 0.6 * scores.logsumexp(1) + 0.6 * among_listed.logsumexp(1) - 1.2 * right
        stated = stated + 0.03 * (scores.logsumexp(1) - scores.mean(1))  # smoothing
        # The commonest verbs' senses are the worst mapped, and would drown FrameNet's own.
        often = torch.tensor([self.senses[use.lemma] for use in uses])
        mapped = (
            -(target * scores.log_softmax(1)).sum(1)
            * _SENSE_WEIGHT
            * (80 / often.clamp(min=80)) ** 0.5
        )
        is_verb = torch.tensor([use.is_verb for use in uses])
        counted = is_verb & ~by_sense
        for name, among in (("open", scores), ("listed", among_listed)):
            seen[name] += int((target.gather(1, among.argmax(1, keepdim=True))[counted] > 0).sum())
        seen["verbs"] += int(counted.sum())
        return (torch.where(by_sense, mapped, stated) * torch.where(is_verb, 1, 0.4)).sum()

    def _arguments(self, words, present, verb, relations, phrases, example, uses, start, seen):
        arguer, width = self.arguer, words.shape[1]
        frame = torch.tensor([self.frame[next(iter(use.frames))] for use in uses])
        complete = torch.tensor([use.complete for use in uses])[:, None]
        is_verb = torch.tensor([use.is_verb for use in uses])[:, None]
        truth = np.zeros((len(uses), width * width), np.int64)
        for at, use in enumerate(uses):
            for first, last, element in use.arguments:
                truth[at, (first - start[at]) * width + last - start[at]] = element + 1
        truth = torch.tensor(truth)
        states, salience, scores = arguer.propose(
            words, present, verb, relations, phrases, frame, example
        )
        scores = scores.flatten(1)
        found = F.binary_cross_entropy_with_logits(scores, (truth > 0).float(), reduction="none")

        size = min(CANDIDATES, scores.shape[1])
        least = scores.topk(size).values[:, -1:]
        spans = (scores + 1e3 * (truth > 0) * arguer.training).topk(size).indices
        scores, labels = scores.gather(1, spans), truth.gather(1, spans)
        named = arguer.name(states, salience, verb, spans // width, spans % width, scores, frame)
        # A span that was slipped in, or whose rivals are unmarked, teaches only the elements.
        judged = complete & (scores >= least)
        named = torch.cat(
            [named[..., :1].masked_fill(~judged[..., None], NEVER), named[..., 1:]], -1
        )
        wrong = F.cross_entropy(named.transpose(1, 2), labels, reduction="none")
        wrong = wrong * ((judged & (scores > NEVER)) | (labels > 0))

        counted, guess = complete & is_verb, named.argmax(-1) * (scores > NEVER)
        seen["right"] += int(((guess == labels) & (labels > 0) & counted).sum())
        seen["guessed"] += int(((guess > 0) & counted).sum())
        seen["arguments"] += int(((truth > 0) & counted).sum())
        summed = 0.5 * (found * complete).sum(1, keepdim=True) + wrong.sum(1, keepdim=True)
        return (summed * torch.where(is_verb, 1, 0.4)).sum()


def summary(seen):
    f1 = 2 * seen["right"] / max(seen["guessed"] + seen["arguments"], 1)
    frames = (f"{name} {seen[name] / max(seen['verbs'], 1):.3f}" for name in ("open", "listed"))
    return f"frames {', '.join(frames)}; arguments {f1:.3f}"
