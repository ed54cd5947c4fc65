import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import framekg
from framekg.schema import bare_pairs

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "framekg"]
# Words that break careless Turtle, SPARQL, HTML, CSV or spreadsheets.
ODD_WORDS = [
    *("null", "nan", "true", "na", "=1+1", "@home", "o'clock", "ßø", "a_b", "a b", "..", "a/b"),
    *('say "hi"', "back\\slash", "<img src=x onerror=alert(1)>", "} drop all #", "100%", "日本"),
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def program(name):
    """A system program's path. Without it a test skips, except in CI, which must run them all."""
    path = shutil.which(
        name, path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    )
    if path is None and os.environ.get("CI"):
        pytest.fail(f"{name} is not installed")
    return path or pytest.skip(f"{name} is not installed")


def run(*arguments, ok=True, **options):
    """Run the command line in a process of its own."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in done.stderr
    assert (done.returncode == 0) == ok, done.stderr
    return done


def pairs(counts):
    """{(verb, slot or preposition, noun): count}"""
    rows = bare_pairs(counts.table).iter_rows(named=True)
    return {
        (row["verb"], row["preposition"] or row["slot"], row["noun"]): row["count"] for row in rows
    }


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FRAMEKG_CACHE", str(cache := tmp_path_factory.mktemp("cache")))
        yield
    shutil.rmtree(cache)


@pytest.fixture(scope="session")
def counts():
    return framekg.count(
        DATA / "story.txt", captions=DATA / "captions.tsv", tags=DATA / "tags.tsv", examples=True
    )


@pytest.fixture(scope="session")
def small(counts, tmp_path_factory):
    return framekg.build(counts, output=tmp_path_factory.mktemp("builds") / "small")


@pytest.fixture(scope="session")
def odd(tmp_path_factory):
    """A build in which each odd word is a verb, a noun and a preposition."""
    import polars as pl

    rows = [
        (verb, noun, slot, noun * (slot == "indirect"), 2 + at)
        for at, verb in enumerate(ODD_WORDS)
        for noun, slot in ((verb, "object"), (ODD_WORDS[at - 1], "indirect"))
    ]
    table = pl.DataFrame(rows, ["verb", "noun", "slot", "preposition", "count"], orient="row")
    return framekg.build(
        table, output=tmp_path_factory.mktemp("builds") / "odd", clusters=6, background=False
    )


@pytest.fixture(scope="session")
def english(tmp_path_factory):
    """The README's command, run in an empty folder."""
    folder = tmp_path_factory.mktemp("english")
    (folder / "shown.txt").write_text(run("build", "--show", "kill", cwd=folder).stdout, "utf-8")
    return framekg.Graph(folder / "exports/english")


@pytest.fixture
def copy(small, tmp_path):
    """A build folder that a test may damage."""
    return shutil.copytree(small.path, tmp_path / "copy")
