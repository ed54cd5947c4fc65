"""What a competent user would put together without framekg. Each function works on the files that
`workloads.py` prepared, and returns its result; `timed` marks the part that counts."""

import os
import signal
from collections import Counter
from functools import partial
from itertools import islice
from multiprocessing import Pool

from timing import timed

CORES = len(os.sched_getaffinity(0))
QUERY_SECONDS = 15  # a slower query counts as this fast, which flatters the baseline


def _spacy_share(folder, pipeline, trimmed, core):
    import spacy

    unused = ["ner", "attribute_ruler", "lemmatizer"] if trimmed else []
    nlp, pairs = spacy.load(pipeline, exclude=unused), Counter()
    slots = {"nsubj": "subject", "dobj": "object", "nsubjpass": "object", "dative": "indirect"}
    with (folder / "text.txt").open(encoding="utf-8") as lines:
        for doc in nlp.pipe(filter(None, map(str.strip, islice(lines, core, None, CORES)))):
            for noun in doc:
                if noun.tag_ in ("NN", "NNS"):
                    verb, slot = noun.head, slots.get(noun.dep_)
                    if noun.dep_ == "pobj":
                        verb, slot = verb.head, "subject" if verb.dep_ == "agent" else "indirect"
                    if slot and verb.tag_.startswith("VB"):
                        pairs[verb.lower_, slot, noun.lower_] += 1
    return pairs


def _spacy_pairs(folder, pipeline, trimmed):
    """A process for each core, which is faster than `n_process`: no document is sent back."""
    with Pool(CORES) as pool:
        return sum(
            pool.map(partial(_spacy_share, folder, pipeline, trimmed), range(CORES)), Counter()
        )


def stock_spacy(folder, pipeline):
    return _spacy_pairs(folder, pipeline, trimmed=False)


def trimmed_spacy(folder, pipeline):
    return _spacy_pairs(folder, pipeline, trimmed=True)


def _conllu_pairs(file):
    import conllu

    slots = {"nsubj": "subject", "obj": "object", "nsubj:pass": "object", "iobj": "indirect"}
    slots |= {"obl": "indirect", "obl:agent": "subject"}
    pairs = Counter()
    with file.open(encoding="utf-8") as lines:
        for sentence in conllu.parse_incr(lines):
            tokens = {token["id"]: token for token in sentence}
            for noun in sentence:
                if noun["upos"] == "NOUN" and noun["deprel"] in slots:
                    verb = tokens[noun["head"]]
                    if verb["upos"] == "VERB":
                        pairs[
                            verb["lemma"].lower(), slots[noun["deprel"]], noun["lemma"].lower()
                        ] += 1
    return pairs


def conllu_package(folder, _):
    with Pool(CORES) as pool:
        return sum(pool.imap_unordered(_conllu_pairs, (folder / "treebanks").iterdir()), Counter())


def scipy_clusters(folder, _):
    import numpy as np
    from scipy import sparse
    from scipy.spatial.distance import pdist, squareform
    from sklearn.cluster import SpectralClustering

    counts = sparse.load_npz(folder / "nouns.npz").toarray()
    with timed():
        divergence = squareform(pdist(counts, "jensenshannon") ** 2)
        SpectralClustering(200, affinity="precomputed", random_state=0).fit(np.exp(-divergence))
    return divergence


def rdflib_turtle(folder, _):
    import pyoxigraph
    import rdflib

    def plain(term):
        if isinstance(term, pyoxigraph.NamedNode):
            return (term.value,)
        typed = not term.language and not term.datatype.value.endswith("#string")
        return term.value, term.language, term.datatype.value if typed else None

    rows = [
        (quad.subject.value, quad.predicate.value, plain(quad.object))
        for quad in pyoxigraph.parse(path=folder / "part.ttl")
    ]
    with timed():
        graph = rdflib.Graph()
        for subject, predicate, value in rows:
            term = rdflib.URIRef(*value) if len(value) == 1 else rdflib.Literal(*value)
            graph.add((rdflib.URIRef(subject), rdflib.URIRef(predicate), term))
        graph.serialize(folder / "rdflib.ttl", "turtle")
    return folder / "rdflib.ttl"


def rdflib_queries(folder, _):
    import framekg

    def give_up(*_):
        raise TimeoutError

    graph, sizes = framekg.Graph(folder / "part.ttl").to_rdflib(), {}
    signal.signal(signal.SIGALRM, give_up)
    for name, query in framekg.named_queries().items():
        with timed():
            signal.alarm(QUERY_SECONDS)
            try:
                sizes[name] = len(graph.query(query.text))
            except TimeoutError:
                sizes[name] = None
            signal.alarm(0)
    return sizes


def load_and_query(folder, _):
    import pyoxigraph

    store = pyoxigraph.Store()
    store.bulk_load(path=folder / "english/frames.ttl")
    return len(list(store.query((folder / "query.rq").read_text())))


def networkx_overlap(folder, _):
    import networkx as nx
    import polars as pl

    cells = pl.read_parquet(folder / "roles.parquet")
    with timed():
        graph = nx.Graph(list(cells["verb", "role"].iter_rows()))
        projected = nx.bipartite.overlap_weighted_projected_graph(
            graph, cells["verb"].unique().to_list()
        )
    return {
        tuple(sorted(ends)): round(weight, 5) for *ends, weight in projected.edges(data="weight")
    }
