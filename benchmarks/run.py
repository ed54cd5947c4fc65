"""framekg's speed beside its baselines, and of every command. Needs Linux and GNU time.

    python benchmarks/run.py DATA WORK --baseline en_core_web_sm [--only ratios commands ...]

DATA has the folders text, tags and parsed; WORK is a scratch folder, which is reused.
Everything takes about 25 minutes on two cores.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import psutil
from timing import FRAMEKG, command, function

import framekg
from framekg.counting import totals
from framekg.lexicon.morphology import lemma
from framekg.rdf import syntaxes
from framekg.sparql import queries


def row(*cells):
    def shown(cell):
        if isinstance(cell, str):
            return cell
        return f"{cell:,.0f}" if cell >= 100 or isinstance(cell, int) else f"{round(cell, 4):.3g}"

    print("|", " | ".join(map(shown, cells)), "|", flush=True)


def head(*names):
    print()
    row(*names)
    print("|" + "---|" * len(names))


def count(work, *inputs, cores=None, labelled=False):
    options = ["--no-cache", "-o", work / "counts.parquet", *["--pairs-only"] * (not labelled)]
    run = command(FRAMEKG, "count", *inputs, *options, cores=cores)
    return run._replace(result=work / "counts.parquet")


def agreement(least, lemmatise):
    """Our rules find more than a token loop does, so the check is that we find what it finds."""

    def check(ours, theirs):
        found, expected = Counter(), Counter()
        for verb, slot, noun, times in pl.read_parquet(ours)[
            "verb", "slot", "noun", "count"
        ].iter_rows():
            found[verb.split()[0], slot, noun] += times
        for (verb, slot, noun), times in theirs.items():
            expected[
                (lemma(verb, "v"), slot, lemma(noun, "n")) if lemmatise else (verb, slot, noun)
            ] += times
        expected = Counter({pair: times for pair, times in expected.items() if pair[0] != "be"})
        share = (found & expected).total() / expected.total()
        assert share >= least, share
        return f"{share:.0%} of its pairs"

    return check


def equal(same):
    def check(ours, theirs):
        assert same(ours, theirs)
        return "equal"

    return check


def ratios(work, baseline):
    def compare(name, ours, theirs, check):
        theirs = function(f"baselines.{theirs}", work, baseline)
        checked = check(ours.result, theirs.result)
        row(
            name,
            ours.seconds,
            theirs.seconds,
            f"{theirs.seconds / ours.seconds:.1f}×",
            ours.megabytes,
            theirs.megabytes,
            checked,
        )

    head("Work", "Ours, s", "Baseline, s", "Ratio", "Ours, MB", "Baseline, MB", "Result")
    text = count(work, work / "text.txt")
    compare("Raw text to bare pairs, stock spaCy", text, "stock_spacy", agreement(0.75, True))
    compare("Raw text to bare pairs, trimmed spaCy", text, "trimmed_spacy", agreement(0.75, True))
    alone = count(work, work / "text.txt", "--jobs", 1, cores=1)
    row(
        "Raw text to bare pairs, all cores against one",
        text.seconds,
        alone.seconds,
        f"{alone.seconds / text.seconds:.2f}×",
        text.megabytes,
        alone.megabytes,
        "",
    )
    compare(
        "CoNLL-U to bare pairs",
        count(work, work / "treebanks"),
        "conllu_package",
        agreement(0.95, False),
    )
    compare(
        "2,000 nouns to clusters, paper method",
        function("workloads.clusters", work),
        "scipy_clusters",
        equal(np.allclose),
    )
    compare(
        "Tables to Turtle",
        function("workloads.turtle", work),
        "rdflib_turtle",
        equal(lambda ours, theirs: set(syntaxes.parse(ours)) == set(syntaxes.parse(theirs))),
    )
    same_sizes = equal(
        lambda ours, theirs: all(size in (None, ours[name]) for name, size in theirs.items())
    )
    compare(
        "Named queries, warm, geometric mean",
        function("workloads.queries", work),
        "rdflib_queries",
        same_sizes,
    )
    cold = command(FRAMEKG, "query", work / "english", "verb-frame", "--format", "json")
    compare(
        "One query from a cold command",
        cold,
        "load_and_query",
        equal(lambda ours, theirs: len(json.loads(ours)) == theirs),
    )
    compare(
        "Role overlap of all verb pairs",
        function("workloads.overlap", work),
        "networkx_overlap",
        equal(dict.__eq__),
    )


def small_files(work, _):
    lines = (work / "text.txt").read_text("utf-8").splitlines(keepends=True)[::5]
    (folder := work / "files").mkdir(exist_ok=True)
    parts = ["".join(part) for part in np.array_split(np.array(lines, object), 3000)]
    for number, part in enumerate(parts):
        (folder / f"{number:04}.txt").write_text(part, "utf-8")
    (work / "whole.txt").write_text("".join(parts), "utf-8")
    many, one = (count(work, work / name).seconds for name in ("files", "whole.txt"))
    head("Bare pairs", "3,000 files, s", "One file, s", "Ratio")
    row(f"{len(''.join(parts).split()):,} words", many, one, f"{many / one:.2f}×")


def labelling(work, baseline):
    """On a fifth of the text. Start-up, the time for 100 words, is taken off both sides."""
    texts = {"start": (work / "tiny.txt").read_text("utf-8")}
    texts["fifth"] = "".join((work / "text.txt").read_text("utf-8").splitlines(keepends=True)[::5])
    for name, text in texts.items():
        (work / name).mkdir(exist_ok=True)
        (work / name / "text.txt").write_text(text, "utf-8")
    sides = {
        "`framekg count`": lambda folder: count(work, folder / "text.txt", labelled=True),
        "`framekg label -o FILE.csv`": lambda folder: command(
            FRAMEKG, "label", folder / "text.txt", "-o", work / "labels.csv"
        ),
        "Stock spaCy, which only parses": lambda folder: function(
            "baselines.stock_spacy", folder, baseline
        ),
    }
    runs = {name: [side(work / text) for text in texts] for name, side in sides.items()}
    speeds = {
        name: len(texts["fifth"].split()) / (whole.seconds - start.seconds)
        for name, (start, whole) in runs.items()
    }
    head(f"{len(texts['fifth'].split()):,} words", "Start-up, s", "Words a second", "Ratio", "MB")
    for name, (start, whole) in runs.items():
        row(
            name,
            start.seconds,
            speeds[name],
            f"{speeds[name] / [*speeds.values()][-1]:.2f}×",
            whole.megabytes,
        )


@contextmanager
def served(graph):
    with subprocess.Popen(
        [FRAMEKG, "serve", graph, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            with httpx.Client(base_url=server.stderr.readline().split()[-1], timeout=600) as client:
                yield client, psutil.Process(server.pid)
        finally:
            server.send_signal(signal.SIGINT)


def warm(work, repeat):
    for _ in range(1 + repeat):
        start = time.perf_counter()
        work()
    return time.perf_counter() - start


def commands(work, _):
    query = {"query": (work / "query.rq").read_text().replace("verb:kill", "verb:make")}
    out, pairs = work / "out", work / "pairs.csv"
    tasks = {
        "show make": (lambda graph: graph.verb("make"), "/verb/make"),
        "show water": (lambda graph: graph.noun("water"), "/noun/water"),
        "query verb-frame --set verb=make": (
            lambda graph: graph.query(query["query"]),
            httpx.URL("/sparql", params=query),
        ),
        "similar make": (lambda graph: framekg.similar(graph, "make"), None),
        "overlap make take": (
            lambda graph: framekg.overlap(graph, "make", "take"),
            "/compare?a=make&b=take",
        ),
        "communities": (framekg.communities, "/communities"),
        f"compare {work / 'english'} make": (
            lambda graph: framekg.compare(graph, "make", graph),
            None,
        ),
        "roles": (framekg.central_roles, None),
        "selectivity": (framekg.selectivity, None),
        "gaps --kind roles": (lambda graph: framekg.framenet_gaps(graph, "roles"), None),
        f"score {pairs} --format csv": (lambda graph: framekg.score(graph, pairs), None),
        f"export -o {out}.parquet": (lambda graph: framekg.export(graph, f"{out}.parquet"), None),
        f"export -o {out}.nt": (lambda graph: framekg.export(graph, f"{out}.nt"), None),
        "validate": (framekg.validate, None),
    }
    cells = {task: [] for task in tasks}
    for name in ("small", "english"):
        graph = framekg.Graph(work / name)
        with served(graph.path) as (client, _):
            for task, (call, page) in tasks.items():
                verb, *rest = task.split()
                shell = command(FRAMEKG, verb, graph.path, *rest).seconds
                fetched = page and warm(
                    lambda page=page, client=client: client.get(page).raise_for_status(), 1
                )
                cells[task] += [
                    shell,
                    warm(lambda call=call, graph=graph: call(graph), shell < 1),
                    fetched or "",
                ]
    head(
        "Seconds",
        *(f"{size}, {way}" for size in ("Small", "English") for way in ("shell", "API", "server")),
    )
    for task, times in cells.items():
        row(f"`{task.replace(f'{work}/', '')}`", *times)


def measure(name, *arguments):
    row(name, *command(FRAMEKG, *arguments)[:2])


def sizes(work, _):
    head("Work", "Seconds", "MB")
    row("Count the pairs of 100 words", *count(work, work / "tiny.txt")[:2])
    row("Count 1,000,000 pictures, YFCC100M layout", *count(work, "--tags", work / "yfcc.tsv")[:2])
    measure(
        "Build from the small text", "build", work / "small.txt", "--no-cache", "-o", work / "built"
    )
    measure("Build English", "build", "-o", work / "built")
    measure("First query, which indexes English", "query", work / "built", "verb-frame")
    measure("Build English, paper method", "build", "--method", "paper", "-o", work / "built")


def tenfold(work, _):
    head("Ten times the usual", "Seconds", "MB")
    copies = [shutil.copy(work / "text.txt", work / f"copy-{number}.txt") for number in range(10)]
    row("Corpus: the pairs of the text ten times", *count(work, *copies)[:2])
    paper = ["--method", "paper", "--nouns", 20_000]
    measure("Nouns: 20,000, paper method", "build", *paper, "-o", work / "built")


def triples(work, _):
    """The English counts with each verb four times over, and every positive association."""
    english, built = totals.english().collect(), work / "built"
    copies = [english.with_columns(pl.col("verb") + "x" * copy) for copy in range(4)]
    pl.concat(copies).write_parquet(work / "counts.parquet")
    head("Ten times the triples", "Seconds", "MB")
    measure("Build", "build", work / "counts.parquet", "--top", 250, "-o", built)
    measure("First query", "query", built, "verb-frame")
    for arguments in ("query verb-frame", "show make", "similar make"):
        name, word = arguments.split()
        measure(f"`{arguments}`", name, built, word)
    print(f"That graph has {len(framekg.Graph(built).store()):,} triples.")


def load(work, _):
    names = [
        "verb-frame",
        "role-overlap",
        "text-against-visual",
        "verb-subgraph",
        "verb-alignments",
    ]
    verbs = totals.english().group_by("verb").len().top_k(500, by="len").collect()["verb"].to_list()
    texts = [framekg.named_queries()[name].text for name in names]
    head("16 clients for a minute", "Requests", "Failed", "MB at 15, 30, 45 and 60 s")
    with served(work / "english") as (client, server), ThreadPoolExecutor(16) as pool:
        end, memory = time.monotonic() + 60, []

        def ask(seed):
            rng, statuses = np.random.default_rng(seed), Counter()
            while time.monotonic() < end:
                text = queries.bind(
                    texts[rng.integers(len(texts))], {"verb": verbs[rng.integers(len(verbs))]}
                )
                statuses[client.post("/sparql", data={"query": text}).status_code] += 1
            return statuses

        answers = pool.map(ask, range(16))
        for _ in range(4):
            time.sleep(14.9)
            memory.append(sum(one.memory_info().rss for one in (server, *server.children())) >> 20)
        statuses = sum(answers, Counter())
    row(
        "Named queries on 500 verbs",
        statuses.total(),
        statuses.total() - statuses[200],
        ", ".join(map(str, memory)),
    )


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (labelling, small_files, ratios, commands, sizes, tenfold, triples, load)
    }
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("work", type=Path)
    options.add_argument("--baseline", default="en_core_web_sm")
    options.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = options.parse_args()
    os.environ["FRAMEKG_CACHE"] = str(args.work / "cache")
    if not (args.work / "pairs.csv").exists():
        args.work.mkdir(parents=True, exist_ok=True)
        print(f"The text has {function('workloads.prepare', args.work, args.data).result:,} words.")
    for name in args.only:
        parts[name](args.work, args.baseline)
