"""What the labeller's and the pair model's networks have in common."""

import torch
from torch import nn
from torch.nn import functional as F

from framekg.lexicon.framenet import element_ranges
from framekg.numerics import matrix

NEVER = -1e4  # the score of what cannot be


def element_rows():
    """(frames, the most elements of any): rows of the `elements` table, filled up with -1."""
    rows = [torch.tensor(span) for span in element_ranges().values()]
    return nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)


class Shared(nn.Module):
    """Embeds an item as the sum of its features' vectors, so that kindred items learn together."""

    def __init__(self, described, items, width, dropout):
        super().__init__()
        self.names, self.dropout = described["feature"].unique().sort().to_list(), dropout
        cells = matrix(described, items, self.names)
        for name in ("indptr", "indices", "data"):
            values = torch.tensor(getattr(cells, name))
            self.register_buffer(name, values if name == "data" else values.long())
        self.vectors = nn.Parameter(0.02 * torch.randn(len(self.names), width))

    def forward(self, items):
        sizes = self.indptr[items + 1] - self.indptr[items]
        offsets = sizes.cumsum(0) - sizes
        cells = (self.indptr[items] - offsets).repeat_interleave(sizes)
        cells = cells + torch.arange(len(cells))
        # Without some of its own features, an item must lean on those that it shares.
        weights = F.dropout(self.data[cells], self.dropout, self.training)
        return F.embedding_bag(
            self.indices[cells], self.vectors, offsets, mode="sum", per_sample_weights=weights
        )
