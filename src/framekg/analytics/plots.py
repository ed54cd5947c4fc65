"""A heat map of verbs against their roles."""

from pathlib import Path

import numpy as np

from framekg.analytics.overlap import Overlap
from framekg.errors import require_choice
from framekg.files import PathLike, replacing

_ROLES_SHOWN = 24


def plot_overlap(overlap: Overlap, path: PathLike) -> None:
    """Write the strongest roles' weights as .png, .svg or .pdf, shared roles first."""
    from matplotlib.figure import Figure

    require_choice("A plot's file ending", Path(path).suffix.lower(), (".png", ".svg", ".pdf"))
    labels, cells = zip(*overlap.side_by_side(), strict=True)
    weights = np.array(cells, float)
    strongest = np.sort(np.argsort(-np.nanmax(weights, axis=1), kind="stable")[:_ROLES_SHOWN])
    size = (5.5 + 0.7 * len(overlap.verbs), 1.5 + 0.3 * len(strongest))
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(weights[strongest], cmap="YlGnBu", aspect="auto", vmin=0)
    axes.set_xticks(range(len(overlap.verbs)), overlap.verbs, rotation=30, parse_math=False)
    axes.set_yticks(range(len(strongest)), [labels[row] for row in strongest], parse_math=False)
    axes.xaxis.tick_top()
    figure.colorbar(image, label="selectional association")
    with replacing(path) as part:
        figure.savefig(part, dpi=150)
