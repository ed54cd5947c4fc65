"""Verbs' semantic roles, learnt from text, captions and tags, as a FrameNet-aligned RDF graph."""

from importlib import import_module
from typing import TYPE_CHECKING

from framekg.errors import (
    BuildError,
    FramekgError,
    InputError,
    OutputError,
    QueryError,
    StoreError,
    UnknownWordError,
)

if TYPE_CHECKING:
    from framekg.analytics.communities import communities
    from framekg.analytics.comparison import compare
    from framekg.analytics.networks import to_networkx
    from framekg.analytics.overlap import all_overlaps, overlap, similar
    from framekg.analytics.plots import plot_overlap
    from framekg.analytics.rankings import central_roles, framenet_gaps, selectivity
    from framekg.counting.corpus import Counts, count
    from framekg.counting.streaming import Labelling, label
    from framekg.evaluation.judging import judging_sheet, score_sheet
    from framekg.evaluation.report import evaluate
    from framekg.pipeline import build
    from framekg.publishing.export import export
    from framekg.publishing.push import push
    from framekg.publishing.validation import validate
    from framekg.scoring import score
    from framekg.server.app import serve
    from framekg.sparql.queries import named_queries
    from framekg.sparql.remote import query_endpoint
    from framekg.sparql.results import Solutions, Triples
    from framekg.store.entities import Alignment, Association, Cluster, Noun, Role, Verb
    from framekg.store.graph import Graph

# Each name is imported on first use, so that no command pays for another's libraries.
_HOMES = {
    "analytics.communities": "communities",
    "analytics.comparison": "compare",
    "analytics.networks": "to_networkx",
    "analytics.overlap": "all_overlaps overlap similar",
    "analytics.plots": "plot_overlap",
    "analytics.rankings": "central_roles framenet_gaps selectivity",
    "counting.corpus": "Counts count",
    "counting.streaming": "Labelling label",
    "evaluation.judging": "judging_sheet score_sheet",
    "evaluation.report": "evaluate",
    "pipeline": "build",
    "publishing.export": "export",
    "publishing.push": "push",
    "publishing.validation": "validate",
    "scoring": "score",
    "server.app": "serve",
    "sparql.queries": "named_queries",
    "sparql.remote": "query_endpoint",
    "sparql.results": "Solutions Triples",
    "store.entities": "Alignment Association Cluster Noun Role Verb",
    "store.graph": "Graph",
}
__all__ = [
    "Alignment", "Association", "BuildError", "Cluster", "Counts", "FramekgError", "Graph",
    "InputError", "Labelling", "Noun", "OutputError", "QueryError", "Role", "Solutions",
    "StoreError", "Triples", "UnknownWordError", "Verb", "all_overlaps", "build", "central_roles",
    "communities", "compare", "count", "evaluate", "export", "framenet_gaps", "judging_sheet",
    "label", "named_queries", "overlap", "plot_overlap", "push", "query_endpoint", "score",
    "score_sheet", "selectivity", "serve", "similar", "to_networkx", "validate",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"framekg.{module}"), name)
    raise AttributeError(f"module 'framekg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
