"""The graph that is being served, opened again whenever its file changes."""

import bisect
import json
from functools import cached_property

import polars as pl
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from framekg.errors import UnknownWordError
from framekg.sparql import index
from framekg.store.graph import Graph

Match = tuple[str, str, int]  # kind, name and count


class Site:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.stamp = graph, stamp_of(graph)
        graph.store()  # indexed here, where no query's time limit applies

    @cached_property
    def frames(self) -> dict[str, int]:
        return dict(self.graph.table("alignments").group_by("frame").len().iter_rows())

    @cached_property
    def _names(self) -> list[tuple[str, Match]]:
        words = [
            (kind, name, count)
            for kind in ("verb", "noun")
            for name, count in self.graph.table(f"{kind}s")[kind, "count"].iter_rows()
        ]
        named = [(name, (kind, name, count)) for kind, name, count in words]
        for frame, verbs in self.frames.items():  # found by any word of its name
            parts = frame.lower().split("_")
            named += [(" ".join(parts[at:]), ("frame", frame, verbs)) for at in range(len(parts))]
        return sorted(named)

    def search(self, typed: str, limit: int) -> list[Match]:
        """Verbs, nouns and frames that start so: exact matches first, then the commonest."""
        start = " ".join(typed.lower().replace("_", " ").split())
        if not start:
            return []
        first, last = (
            bisect.bisect_left(self._names, (key,)) for key in (start, start + "\U0010ffff")
        )
        found = sorted(
            self._names[first:last],
            key=lambda one: (one[0] != start, -one[1][2] * (200 if one[1][0] == "frame" else 1)),
        )
        matches = [match for _, match in found]
        if not found or found[0][0] != start:
            try:  # an inflected form
                lemmas = self.graph.find(start, suggest=False)
            except UnknownWordError:
                lemmas = []
            counts = {kind: self.graph.table(f"{kind}s") for kind, _ in lemmas}
            matches += [
                (kind, lemma, counts[kind].filter(pl.col(kind) == lemma)["count"][0])
                for kind, lemma in lemmas
            ]
        return list(dict.fromkeys(matches))[:limit]


def stamp_of(graph: Graph) -> str:
    return json.dumps(index.stamp((graph.rdf_path,)))


async def current(request: Request) -> Site:
    state = request.app.state
    if stamp_of(state.site.graph) != state.site.stamp:
        async with state.reopening:
            if stamp_of(state.site.graph) != state.site.stamp:
                state.site = await run_in_threadpool(lambda: Site(Graph(state.site.graph.path)))
    site: Site = state.site
    return site
