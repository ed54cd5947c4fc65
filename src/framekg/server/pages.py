"""The explorer's pages. Those of words, clusters and associations also answer as RDF."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
from polars import col
from pyoxigraph import Literal, NamedNode
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from framekg.analytics.overlap import overlap, similar
from framekg.errors import InputError, UnknownWordError
from framekg.lexicon.packaged import table
from framekg.rdf import iris
from framekg.rdf.iris import PREFIXES, slug, word_of
from framekg.server import protocol
from framekg.server.site import Site, current
from framekg.sparql import queries

View = Callable[[Site, str, Request], dict[str, Any]]
_RDF_FORMATS = {"ttl": "text/turtle", "jsonld": "application/ld+json"}
_COMMUNITIES_A_PAGE = 60
# The query editor links a result to these.
_PAGES_OF_IRIS = {
    iris.VERB: "/verb/$1",
    iris.NOUN: "/noun/$1",
    iris.CLUSTER: "/cluster/$1",
    iris.COMMUNITY: "/community/$1",
    **dict.fromkeys([iris.ASSOCIATION, iris.ROLE], "/association/$1-$2-$3"),
    **dict.fromkeys([iris.FRAME, iris.ELEMENT], "/frame/$1"),
}


def link(kind: str, name: object) -> str:
    return f"/{kind}/{slug(str(name)) if kind in ('verb', 'noun', 'association') else name}"


def framenet_page(frame: str) -> str:
    return iris.FRAME_PAGE.iri(frame=frame)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"link": link, "framenet_page": framenet_page}
_TEMPLATES.filters |= {
    "number": "{:,}".format,
    "weight": "{:.3f}".format,
    "percent": "{:.0%}".format,
}


def render(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status)


def _home(site: Site, _: str, request: Request) -> dict[str, Any]:
    graph = site.graph
    common = graph.table("verbs").sort("count", "verb", descending=[True, False])
    # The commonest verbs say little about their nouns, so the more selective ones invite a look.
    telling = common.head(400).filter(col("sps") >= col("sps").median()).head(24)
    return {
        "name": graph.path.name,
        "sizes": {name: graph.table(name).height for name in ("verbs", "nouns", "clusters")}
        | {"frames": len(site.frames)},
        "verbs": telling["verb"].to_list(),
        "frames": sorted(site.frames, key=lambda frame: (-site.frames[frame], frame))[:16],
    }


def _search(site: Site, _: str, request: Request) -> dict[str, Any]:
    typed = request.query_params.get("q", "")[:200]
    matches = site.search(typed, 60)
    if typed.strip() and not matches:
        site.graph.find(typed)  # raises, with near words
    return {"typed": typed, "matches": matches}


def _verb(site: Site, name: str, request: Request) -> dict[str, Any]:
    graph = site.graph
    verb = graph.verb(name)
    try:
        alike = similar(graph, verb.lemma).rows(named=True)
    except UnknownWordError:
        alike = []
    examples: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for row in (
        graph.examples(verb.lemma).iter_rows(named=True) if graph.has_table("examples") else ()
    ):
        examples.setdefault(
            (row["modality"], row["cluster"], row["slot"], row["preposition"]), []
        ).append(row)
    main = [one for one in verb.associations if one.modality == graph.modality()]
    return {
        "verb": verb,
        "predicted": {one.frame for one in verb.frames if one.predicted},
        "drawn": main[:7],
        "similar": alike,
        "examples": examples,
        "widest": max(
            [0.01, *(one.weight for one in verb.associations if one.modality in verb.modalities)]
        ),
    }


def _noun(site: Site, name: str, request: Request) -> dict[str, Any]:
    return {"noun": site.graph.noun(name)}


def _cluster(site: Site, name: str, request: Request) -> dict[str, Any]:
    associations = site.graph.associations(cluster=name)
    strongest = sorted(associations, key=lambda one: -one.weight * one.count**0.5)
    shares = dict(
        site.graph.table("memberships").filter(cluster=name)["noun", "weight"].iter_rows()
    )
    return {
        "cluster": site.graph.cluster(name),
        "associations": strongest[:40],
        "verbs": len(strongest),
        "shares": shares,
    }


def _association(site: Site, name: str, request: Request) -> dict[str, Any]:
    for association in site.graph.verb(name.rsplit("-", 2)[0]).associations:
        if name == f"{association.verb}-{association.modality}-{association.cluster.id}":
            return {"association": association}
    raise UnknownWordError("The graph has no such association.")


def _frame(site: Site, name: str, request: Request) -> dict[str, Any]:
    names = {frame.lower(): frame for frame in table("frames")["frame"]}
    if (frame := names.get(name.lower().replace(" ", "_"))) is None:
        raise UnknownWordError(f"FrameNet 1.7 has no frame {name[:80]!r}.")
    graph = site.graph
    named = graph.table("roles").filter("published", frame=frame, modality=graph.modality())
    filled = named.join(graph.table("clusters")["cluster", "name"], on="cluster").sort(
        "count", descending=True, maintain_order=True
    )
    totals = filled.group_by("element", "cluster", "name", maintain_order=True).agg(
        col("count").sum(), col("nouns").first()
    )
    fillers = totals.sort("count", descending=True, maintain_order=True).rows_by_key(
        "element", named=True
    )
    verbs = (
        graph.table("alignments").filter(frame=frame).sort("predicted", -col("confidence"), "verb")
    )
    inheritance = table("frame_relations").filter(relation="Inheritance")
    return {
        "frame": frame,
        "elements": [
            (*row, fillers.get(row[0], [])[:5])
            for row in table("elements").filter(frame=frame)["element", "core_type"].iter_rows()
        ],
        "listed": verbs.filter(~col("predicted")).rows(named=True),
        "predicted": verbs.filter("predicted").rows(named=True),
        "parents": inheritance.filter(child=frame)["parent"].to_list(),
        "children": inheritance.filter(parent=frame)["child"].to_list(),
    }


def _compare(site: Site, _: str, request: Request) -> dict[str, Any]:
    typed = [request.query_params.get(side, "").strip()[:200] for side in "ab"]
    values: dict[str, Any] = {
        "typed": typed,
        "by": (by := request.query_params.get("by", "cluster")),
    }
    if all(typed):
        try:
            found = overlap(site.graph, *typed, by=by)
        except (UnknownWordError, InputError) as error:
            return values | {"problem": str(error)}
        ids = found.roles["role"].unique(maintain_order=True)
        rows = [(role, *row) for role, row in zip(ids, found.side_by_side(), strict=True)]
        values |= {
            "verbs": found.verbs,
            "rows": rows,
            "scores": found.scores.row(0, named=True),
            "widest": found.roles["weight"].max(),
        }
    return values


def _communities(site: Site, number: str, request: Request) -> dict[str, Any]:
    found = site.graph.table("communities")
    if number:
        found = found.filter(col("community").cast(pl.String) == number)
        if found.is_empty():
            raise UnknownWordError("The graph has no such community.")
    asked, pages = request.query_params.get("page", "1"), -(-found.height // _COMMUNITIES_A_PAGE)
    page = min(max(int(asked), 1), max(pages, 1)) if asked.isdecimal() and len(asked) < 9 else 1
    shown = found.slice((page - 1) * _COMMUNITIES_A_PAGE, _COMMUNITIES_A_PAGE)
    return {
        "communities": shown.rows(named=True),
        "total": found.height,
        "page": page,
        "pages": pages,
        "number": number,
    }


def _query(site: Site, _: str, request: Request) -> dict[str, Any]:
    named = queries.named_queries()
    chosen = named.get(request.query_params.get("name", ""), named["verb-frame"])
    return {
        "named": named.values(),
        "text": request.query_params.get("query", chosen.text),
        "chosen": chosen.name,
        "prefixes": PREFIXES,
        "pages": [(pattern.regex, page) for pattern, page in _PAGES_OF_IRIS.items()],
    }


def _subgraph(kind: str, values: dict[str, Any]) -> str:
    """A query for what a page shows. A build's own nodes are found by how their IRIs end."""
    if kind == "verb":
        return queries.bind(
            queries.named_queries()["verb-subgraph"].text,
            {"verb": NamedNode(iris.VERB.iri(verb=values["verb"].lemma))},
        )
    if kind == "noun":
        start, beside = (
            f"VALUES ?it {{ <{iris.NOUN.iri(noun=values['noun'].lemma)}> }}",
            "?node fkg:noun ?it",
        )
    elif kind == "cluster":
        ending = Literal(iris.CLUSTER.iri(cluster=values["cluster"].id))
        start, beside = (
            f"?it a fkg:ArgumentCluster FILTER (STRENDS(STR(?it), {ending}))",
            "?node fkg:inCluster ?it",
        )
    else:
        one = values["association"]
        ending = Literal(
            iris.ASSOCIATION.iri(verb=one.verb, modality=one.modality, cluster=one.cluster.id)
        )
        start, beside = (
            f"?it fkg:verb <{iris.VERB.iri(verb=one.verb)}> FILTER (STRENDS(STR(?it), {ending}))",
            "?it fkg:role ?node",
        )
    pattern = f"{{ {start} ?it ?p ?o }} UNION {{ {start} {beside} . ?node ?q ?v }}"
    return f"CONSTRUCT {{ ?it ?p ?o . ?node ?q ?v }} {{ {pattern} }}"


def _page(kind: str, view: View) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        site = await current(request)
        # The decoded path could not tell a space from an underscore.
        name = word_of(request.scope["raw_path"].decode("latin-1").lstrip("/").partition("/")[2])[
            :500
        ]
        values = await run_in_threadpool(view, site, name, request)
        if kind in ("verb", "noun") and values[kind].lemma != name:
            return RedirectResponse(link(kind, values[kind].lemma), 303)
        if kind in ("verb", "noun", "cluster", "association"):
            asked = _RDF_FORMATS.get(request.query_params.get("format", ""))
            media = asked or protocol.negotiate(request, ("text/html", *protocol.GRAPH_TYPES))
            if media is None:
                raise HTTPException(
                    406, f"This page comes as text/html, {', '.join(protocol.GRAPH_TYPES)}."
                )
            if media != "text/html":
                return await protocol.answer(request, _subgraph(kind, values), graph_type=media)
        return render(kind, **values)

    return respond


async def _suggest(request: Request) -> Response:
    matches = await run_in_threadpool(
        (await current(request)).search, request.query_params.get("q", "")[:200], 10
    )
    return JSONResponse(
        [{"kind": kind, "name": name, "url": link(kind, name)} for kind, name, _ in matches]
    )


ROUTES = [
    Route("/", _page("home", _home)),
    Route("/suggest", _suggest),
    Route("/community/{name}", _page("communities", _communities)),
    *(
        Route(f"/{view.__name__[1:]}", _page(view.__name__[1:], view))
        for view in (_search, _compare, _communities, _query)
    ),
    *(
        Route(f"/{view.__name__[1:]}/{{name:path}}", _page(view.__name__[1:], view))
        for view in (_verb, _noun, _cluster, _association, _frame)
    ),
]
