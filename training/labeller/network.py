"""The labeller's network. A sentence is encoded once; the rest runs once for each verb."""

import random

import polars as pl
import torch
from torch import nn
from torch.nn import functional as F
from transformers import AutoModel

from framekg.labelling import inputs
from framekg.labelling import pair_features as features
from framekg.lexicon.framenet import element_ranges
from framekg.lexicon.packaged import table
from training.layers import NEVER, Shared, element_rows

WIDTH, SPAN_WIDTH, CANDIDATES, FEATURE_DROPOUT = 192, 96, 12, 0.15
# The base model's layers that were missed least. With all twelve, labelling is slower than spaCy.
DROPPED = (6, 7, 10, 11)
# Drawing random numbers is slow on a CPU, so masks are cut from one long draw.
_MASKS = (
    torch.rand(1 << 23, generator=torch.Generator().manual_seed(0)) > 0.1
).bfloat16() * 1.109375


def dropout(values, training):
    if not training:
        return values
    start = random.randrange(len(_MASKS) - values.numel())
    return values * _MASKS[start : start + values.numel()].view(values.shape)


class Layer(nn.Module):
    """A transformer layer as BERT has it."""

    def __init__(self, width, inner, heads):
        super().__init__()
        self.heads = heads
        self.attend, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, inner), nn.Linear(inner, width)
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    @classmethod
    def of_bert(cls, bert, config):
        layer = cls(config.hidden_size, config.intermediate_size, config.num_attention_heads)
        parts = [getattr(bert.attention.self, name) for name in ("query", "key", "value")]
        layer.attend.weight.data = torch.cat([part.weight.data for part in parts])
        layer.attend.bias.data = torch.cat([part.bias.data for part in parts])
        layer.mix, layer.first_norm = bert.attention.output.dense, bert.attention.output.LayerNorm
        layer.widen = bert.intermediate.dense
        layer.narrow, layer.second_norm = bert.output.dense, bert.output.LayerNorm
        return layer

    def attention(self, packed, present):
        query, key, value = packed.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        scores = query @ key.transpose(-1, -2) * query.shape[-1] ** -0.5
        if present is not None:
            scores = scores + torch.where(present, 0, NEVER)[:, None, None].to(scores.dtype)
        return (scores.softmax(-1).to(value.dtype) @ value).transpose(1, 2).flatten(2)

    def forward(self, states, present=None):
        mixed = self.mix(self.attention(self.attend(states), present))
        states = self.first_norm(states + dropout(mixed, self.training))
        changed = self.narrow(F.gelu(self.widen(states)))
        return self.second_norm(states + dropout(changed, self.training))


class Reader(nn.Module):
    """Encodes sentences, and says of each possible verb whether it is one, and in which frame."""

    def __init__(self, base, layers, meanings):
        super().__init__()
        bert = AutoModel.from_pretrained(base)
        width, embedded = bert.config.hidden_size, bert.embeddings
        # Frozen, so that words which training never meets stay comparable with those it does.
        self.pieces = embedded.word_embeddings.requires_grad_(False)
        places = embedded.position_embeddings.weight + embedded.token_type_embeddings.weight[0]
        self.places = nn.Parameter(places.data[: inputs.WINDOW + 2].clone())
        self.norm = embedded.LayerNorm
        self.layers = nn.ModuleList(
            Layer.of_bert(one, bert.config) for one in bert.encoder.layer[:layers]
        )
        self.dropped = DROPPED
        self.word = nn.Linear(width, WIDTH)
        self.syntax = nn.Embedding(inputs.WORD_FEATURES, width)
        self.is_verb = nn.Sequential(nn.Linear(width, 64), nn.GELU(), nn.Linear(64, 1))
        self.sense, self.sense_out = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        # FrameNet's annotators and the frames of WordNet's senses draw their lines differently.
        self.tradition = nn.Parameter(torch.zeros(2, 2 * width))
        frames = [*table("frames")["frame"], ""]  # the last is "no frame"
        described = pl.concat(
            [
                features.of_frames(frames),
                pl.DataFrame({"item": [""], "feature": ["none"], "value": [1.0]}),
            ]
        )
        self.frames = Shared(described, frames, width, FEATURE_DROPOUT)
        self.register_buffer("meanings", F.pad(torch.tensor(meanings), (0, 0, 0, 1)))
        self.meaning = nn.Linear(meanings.shape[1], width, bias=False)
        nn.init.zeros_(self.syntax.weight)

    def frame_vectors(self):
        return self.frames(torch.arange(len(self.meanings))) + self.meaning(self.meanings)

    def encode(self, pieces, present=None):
        states = self.norm(self.pieces(pieces) + self.places[: pieces.shape[1]])
        states = dropout(states.to(torch.bfloat16) if self.training else states, self.training)
        for number, layer in enumerate(self.layers):
            if number not in self.dropped:
                states = layer(states, present)
        return states

    def senses(self, verbs, tradition):
        hidden = F.gelu(self.sense(dropout(verbs, self.training)) + self.tradition[tradition])
        return F.layer_norm(
            verbs + self.sense_out(dropout(hidden, self.training)), self.norm.normalized_shape
        )


class Arguer(nn.Module):
    """Proposes spans for a verb in a frame, and then scores them together as its elements."""

    def __init__(self):
        super().__init__()
        self.relations = nn.Embedding(inputs.RELATION_FEATURES, WIDTH)
        self.frames = Shared(
            features.of_frames(list(element_ranges())),
            list(element_ranges()),
            WIDTH,
            FEATURE_DROPOUT,
        )
        self.example = nn.Parameter(
            torch.zeros(WIDTH)
        )  # lexicographers' examples are no running text
        self.verb, self.norm = nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH)
        self.layers = nn.ModuleList(Layer(WIDTH, 2 * WIDTH, 4) for _ in range(2))
        self.edges, self.hints = nn.Linear(WIDTH, 2 * SPAN_WIDTH), nn.Linear(WIDTH, 6)
        self.span, self.span_norm = nn.Linear(4 * WIDTH, WIDTH), nn.LayerNorm(WIDTH)
        self.length, self.rank = nn.Embedding(16, WIDTH), nn.Linear(1, WIDTH)
        self.together = nn.ModuleList(Layer(WIDTH, 2 * WIDTH, 4) for _ in range(2))
        self.nothing = nn.Linear(WIDTH, 1)
        items = table("elements").select(features.ELEMENT).to_series().to_list()
        self.elements = Shared(features.of_elements(items), items, WIDTH, FEATURE_DROPOUT)
        self.register_buffer("rows", element_rows())
        for embedding in (self.relations, self.length):
            nn.init.normal_(embedding.weight, std=0.1)

    def element_vectors(self, rows):
        distinct, at = rows.unique(return_inverse=True)
        return self.elements(distinct)[at]

    def propose(self, words, present, verb, relations, phrases, frame, example=0.0):
        """The words as this verb sees them, and a score for each span that leaves the verb out."""
        own = words[torch.arange(words.shape[0]), verb]
        shift = self.verb(own) + self.frames(frame) + example * self.example
        states = self.norm(words + self.relations(relations).sum(2) + shift[:, None])
        for layer in self.layers:
            states = layer(states, present)
        start, end = self.edges(states).chunk(2, -1)
        hints = self.hints(states).float()
        scores = (start @ end.transpose(1, 2)).float() / SPAN_WIDTH**0.5
        scores = scores + hints[..., :4].gather(2, phrases) + hints[:, None, :, 4] - 4
        place = torch.arange(words.shape[1])
        first, last, at = place[:, None], place[None], verb[:, None, None]
        possible = (first <= last) & present[:, None] & ((last < at) | (first > at))
        return states, hints[..., 5], torch.where(possible, scores, NEVER)

    def name(self, states, salience, verb, first, last, scores, frame):
        """(verbs, spans, 1 + elements): the scores of "no argument" and of each element."""
        place, row = torch.arange(states.shape[1]), torch.arange(states.shape[0])[:, None]
        inside = (place >= first[..., None]) & (place <= last[..., None])
        pooled = torch.where(inside, salience[:, None], NEVER).softmax(-1) @ states
        own = states[row, verb[:, None]].expand_as(pooled)
        spans = self.span(torch.cat([states[row, first], states[row, last], pooled, own], -1))
        spans = spans + self.length((last - first).clamp(0, 15))
        spans = self.span_norm(spans + self.rank(scores.detach().clamp(-8, 8)[..., None] / 8))
        for layer in self.together:
            spans = layer(spans, scores > NEVER)
        rows = self.rows[frame]
        elements = (spans @ self.element_vectors(rows.clamp(min=0)).transpose(1, 2)).float()
        elements = torch.where(rows[:, None] >= 0, elements, NEVER).log_softmax(-1)
        return torch.cat([self.nothing(spans).float() - scores[..., None], elements], -1)
