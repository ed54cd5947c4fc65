"""What the labeller's network is shown of a sentence, in training and in use alike."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from framekg.lexicon.spelling import respelt
from framekg.numerics import positions
from framekg.parsing.slots import Links
from framekg.parsing.tokens import Dep, Indices, Mask, Tag, Tokens
from framekg.resources import DATA

if TYPE_CHECKING:
    from tokenizers import Tokenizer

FOLDER = DATA / "labeller"
WINDOW = 160  # word pieces that are encoded together
_PIECES_A_WORD = 5  # the rest of an address or a formula says nothing more
_OPEN, _CLOSE, _UNKNOWN = 101, 102, 100
_NEAR = 20
_FEWEST_WORDS = 4  # so that there are enough spans to choose from
_PLAIN = {"``": '"', "''": '"', "“": '"', "”": '"', "`": "'", "‘": "'", "’": "'", "—": "--"}
_WORD_SIZES = (len(Tag), len(Dep), 2)
_RELATION_SIZES = (2 * _NEAR + 1, 22, 4 * len(Dep), 16, 8, 4, len(Tag), len(Dep))
WORD_FEATURES, RELATION_FEATURES = sum(_WORD_SIZES), sum(_RELATION_SIZES)


@cache
def _tokenizer() -> "Tokenizer":
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(FOLDER / "tokenizer.json"))


def _numbered(sizes: tuple[int, ...], *features: NDArray[Any]) -> Indices:
    """Features side by side, numbered so that one table embeds them all."""
    return np.asarray(np.stack(np.broadcast_arrays(*features), -1) + np.cumsum([0, *sizes[:-1]]))


def _edges(head: Indices, is_word: Mask) -> tuple[Indices, Indices]:
    """The first and last word under each token, punctuation aside."""
    first, last = np.arange(len(head)), np.arange(len(head))
    words = above = np.flatnonzero(is_word)
    for _ in range(WINDOW):
        climbing = head[above] != above
        words, above = words[climbing], head[above[climbing]]
        if not len(words):
            break
        np.minimum.at(first, above, words)
        np.maximum.at(last, above, words)
    return first, last


@dataclass(frozen=True)
class Inputs:
    """Parsed sentences end to end. A window is a run of their tokens, `start` to `end`."""

    tokens: Tokens
    links: Links
    word: Indices  # each token's row in `pieces`
    pieces: Indices  # (distinct words, _PIECES_A_WORD), filled up with 0
    offset: Indices  # the number of pieces before each token, and after the last
    first: Indices
    last: Indices

    @classmethod
    def of(cls, tokens: Tokens, links: Links) -> "Inputs":
        forms = tokens.form.fill_null("")
        distinct = forms.unique(maintain_order=True)
        word = positions(forms, distinct)
        plain = respelt(distinct.str.slice(0, 40)).str.replace_many(_PLAIN, leftmost=True)
        pieces = np.zeros((len(distinct), _PIECES_A_WORD), np.intp)
        for row, text in zip(pieces, plain, strict=True):
            found = _tokenizer().encode(text, add_special_tokens=False).ids[:_PIECES_A_WORD]
            row[: max(len(found), 1)] = found or _UNKNOWN
        offset = np.concatenate([[0], np.cumsum(np.count_nonzero(pieces, axis=1)[word])])
        is_word = distinct.str.contains(r"\w").to_numpy()[word]
        return cls(tokens, links, word, pieces, offset, *_edges(tokens.head, is_word))

    def grid(self, start: Indices, end: Indices) -> tuple[Indices, Mask]:
        """(windows, words): the tokens, and which of them are no padding."""
        tokens = start[:, None] + np.arange(max((end - start).max(), _FEWEST_WORDS))
        return np.minimum(tokens, end[:, None] - 1), tokens < end[:, None]

    def windows(self, start: Indices, end: Indices) -> tuple[Indices, Indices]:
        """(windows, pieces), and for each word the place of its first piece."""
        tokens, present = self.grid(start, end)
        sizes = self.offset[end] - self.offset[start]
        own = self.pieces[self.word[tokens[present]]]
        pieces = np.zeros((len(start), sizes.max() + 2), np.intp)
        pieces[:, 1:-1][np.arange(sizes.max()) < sizes[:, None]] = own[own > 0]
        pieces[:, 0], pieces[np.arange(len(start)), sizes + 1] = _OPEN, _CLOSE
        return pieces, self.offset[tokens] - self.offset[start, None] + 1

    def syntax(self, words: Indices) -> Indices:
        """What the parser says of these tokens."""
        tokens = self.tokens
        return _numbered(
            _WORD_SIZES, tokens.tag[words], tokens.dep[words], self.links.passive[words]
        )

    def relations(self, verbs: Indices, start: Indices, end: Indices) -> tuple[Indices, Indices]:
        """How each word stands to each verb, (verbs, words, features); and whether each span is a
        whole phrase, (verbs, words, words).

        The spine is the verb and all above it. A branch is a phrase that hangs on the spine.
        """
        tokens, present = self.grid(start, end)
        row, place = np.arange(len(verbs))[:, None], np.arange(tokens.shape[1])
        head = self.tokens.head[tokens] - start[:, None]
        head = np.where(present & (head >= 0) & (head < (end - start)[:, None]), head, place)
        dep, verb = self.tokens.dep[tokens].astype(np.intp), (verbs - start)[:, None]

        height, hung, node = np.full(head.shape, -1), np.zeros_like(dep), verb
        height[row, node], hung[row, node] = 0, dep[row, node]
        for step in range(1, len(place)):
            above = head[row, node]
            if not (new := height[row, above] < 0).any():
                break
            height[row, above] = np.where(new, step, height[row, above])
            hung[row, above] = np.where(new, dep[row, node], hung[row, above])
            node = above
        on_spine = height >= 0
        parent = np.where(on_spine | on_spine[row, head], place, head)
        depth, branch = (parent != place).astype(np.intp), parent
        depth += parent[row, parent] != parent
        for _ in range(len(place).bit_length()):
            branch = branch[row, branch]
        level = height[row, head[row, branch]]

        slot = np.zeros_like(dep)
        owner, link = self.links.of(verbs)
        noun = self.links.noun[link] - start[owner]
        inside = (noun >= 0) & (noun < (end - start)[owner])
        slot[owner[inside], noun[inside]] = self.links.slot[link[inside]] + 1
        opens = np.diff(branch, prepend=-1) != 0
        closes = np.diff(branch, append=-1) != 0
        features = _numbered(
            _RELATION_SIZES,
            np.clip(place - verb, -_NEAR, _NEAR) + _NEAR,
            2 * np.where(on_spine, height.clip(max=4), 6 + level.clip(max=4)) + (place > verb),
            np.where(on_spine, 4 * hung, 4 * dep[row, branch] + 1 + level.clip(0, 2)),
            4 * depth + 2 * opens + closes,
            2 * slot + self.links.passive[verbs, None],
            slot[row, branch],
            self.tokens.tag[tokens],
            dep,
        )

        phrases = (branch[:, :, None] == branch[:, None]).astype(np.intp)
        first, last = (edge[tokens] - start[:, None] for edge in (self.first, self.last))
        phrases[row, first.clip(min=0), last.clip(max=(end - start - 1)[:, None])] |= 2
        return features, phrases
