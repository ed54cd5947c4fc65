"""After any fault the earlier output is whole, no stale answer is given, and the next run works."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from conftest import COMMAND, DATA, run
from samples import write_text
from servers import is_alive, running, wait_until

import framekg
from framekg.sparql import index

COUNT = "SELECT ?n { verb:kill fkg:count ?n }"
RELEASED = DATA / "format-1"
# Runs the command line, and kills it at the nth time that it opens or renames a file for output.
DIE_AT = """
import os, signal, sys
left, folder = int(sys.argv.pop(1)), sys.argv.pop(1)
def watch(event, details):
    global left
    if event in ("open", "os.rename") and str(details[0]).startswith(folder) and (".part-" in str(details[0]) or event != "open"):
        left -= event == "os.rename" or left > 100
        if left in (0, 100):
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
from framekg.cli import main
main()
"""


def contents(path):
    return (
        {file.name: file.read_bytes() for file in path.iterdir()}
        if path.is_dir()
        else path.read_bytes()
    )


@pytest.fixture
def jobs(copy, tmp_path):
    """For each command: its arguments, and an earlier output that it will replace."""
    (out := tmp_path / "out").mkdir()
    shutil.copytree(copy, out / "graph")
    for name in ("counts.csv", "graph.nt"):
        (out / name).write_text("earlier")
    return {
        "build": ["build", RELEASED / "counts.parquet", "--no-background", "-o", out / "graph"],
        "count": ["count", RELEASED / "counts.parquet", "-o", out / "counts.csv"],
        "export": ["export", copy, "-o", out / "graph.nt"],
    }


# From 101: the nth file opened. From 1: the nth rename.
@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("build", 101),
        ("build", 106),
        ("build", 1),
        ("build", 2),
        ("count", 101),
        ("count", 1),
        ("export", 101),
        ("export", 1),
    ],
)
def test_a_killed_command_leaves_the_earlier_output_whole(name, point, jobs):
    target = jobs[name][-1]
    before = contents(target)
    killed = subprocess.run(
        [sys.executable, "-c", DIE_AT, str(point), target.parent, *jobs[name]], capture_output=True
    )
    assert killed.returncode == -signal.SIGKILL
    assert contents(framekg.Graph(target).path if name == "build" else target) == before
    run(*jobs[name])
    assert contents(target) != before
    assert {path.name for path in target.parent.iterdir() if path.suffix != ".lock"} == {
        "graph",
        "counts.csv",
        "graph.nt",
    }


@pytest.mark.parametrize("name", ["build", "count", "export"])
def test_a_full_disk_is_reported_and_loses_nothing(name, jobs):
    import resource

    before = contents(jobs[name][-1])
    done = run(
        *jobs[name],
        ok=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert "Cannot write" in done.stderr
    assert contents(jobs[name][-1]) == before


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_count_leaves_no_worker_and_resumes(how, tmp_path, monkeypatch):
    monkeypatch.setenv("FRAMEKG_CACHE", str(tmp_path / "cache"))
    text = write_text(tmp_path / "a.txt", 3_000)
    with running(
        [*COMMAND, "count", text, "--jobs", 2, "-o", tmp_path / "counts.csv"],
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        wait_until(lambda: any(tmp_path.glob("cache/shards/*/[!.]*")))
        workers = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if how == signal.SIGINT else os.kill)(
            process.pid, how
        )  # Ctrl-C reaches the whole group
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert workers
    wait_until(lambda: not any(map(is_alive, workers)))
    assert not (tmp_path / "counts.csv").exists()
    if how == signal.SIGKILL:
        assert "shards were cached" in run("count", text, "-o", tmp_path / "counts.csv").stderr


def test_two_builds_and_two_first_queries_at_once(jobs):
    target = jobs["build"][-1]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda seed: run(*jobs["build"], "--seed", seed), (1, 2)))
        answers = pool.map(
            lambda _: run("query", target, COUNT, "--format", "csv").stdout, range(3)
        )
    assert set(answers) == {"n\n22\n"}
    assert framekg.Graph(target).verb("kill").count == 22


def test_a_build_is_only_read_when_it_is_opened(copy):
    before = contents(copy), copy.stat().st_mtime_ns
    copy.chmod(0o555)
    graph = framekg.Graph(copy)
    assert graph.query(COUNT).rows == [(graph.verb("kill").count,)]
    assert (contents(copy), copy.stat().st_mtime_ns) == before
    copy.chmod(0o755)


def test_queries_and_counting_work_with_no_place_for_a_cache(copy, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FRAMEKG_CACHE", str(tmp_path / "file/cache"))
    assert framekg.Graph(copy).query(COUNT).rows == [(22,)]
    assert framekg.count(DATA / "story.txt").shards == 1


@pytest.mark.parametrize("name", ["associations.parquet", "manifest.json"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:-20], lambda data: data[:300] + bytes(20) + data[320:]]
)
def test_a_damaged_build_says_what_to_do_and_can_be_rebuilt(name, damage, copy):
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(framekg.BuildError, match=f"{name}.*framekg build"):
        framekg.Graph(copy).verb("kill")
    assert (
        framekg.build(RELEASED / "counts.parquet", background=False, output=copy).verb("kill").count
        == 22
    )


@pytest.mark.parametrize("pattern", ["*.sst", "MANIFEST*", "CURRENT"])
def test_a_truncated_or_deleted_index_comes_back(pattern, copy):
    assert framekg.Graph(copy).query(COUNT).rows == [(22,)]
    home = index.home_of((copy / "frames.ttl",))
    for file in (home / "store").glob(pattern):
        os.truncate(file, 5)
    assert framekg.Graph(copy).query(COUNT).rows == [(22,)]
    shutil.rmtree(home)
    assert framekg.Graph(copy).query(COUNT).rows == [(22,)]


def test_an_edit_that_keeps_size_and_time_is_still_seen(copy, tmp_path):
    graph, file = framekg.Graph(copy), copy / "frames.ttl"
    assert graph.query(COUNT).rows == [(22,)]
    stat = file.stat()
    file.write_bytes(file.read_bytes().replace(b"fkg:count 22 ", b"fkg:count 99 "))
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert graph.query(COUNT).rows == [(99,)]
    with pytest.raises(framekg.BuildError, match="was edited"):
        framekg.export(graph, tmp_path / "part.ttl", verbs="kill")


def test_only_a_build_is_replaced_and_the_users_files_in_it_stay(copy, tmp_path):
    (thesis := tmp_path / "thesis").mkdir()
    (thesis / "manifest.json").write_text('{"format_version": 1}')
    with pytest.raises(framekg.OutputError, match="not a build folder"):
        framekg.build(DATA / "story.txt", output=thesis)
    (copy / "notes.txt").write_text("mine")
    framekg.build(RELEASED / "counts.parquet", background=False, output=copy)
    assert (copy / "notes.txt").read_text() == "mine"
    assert not (copy / "examples.parquet").exists()


def test_a_newer_format_is_refused_by_name(copy, counts, tmp_path):
    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(
        json.dumps(manifest | {"format_version": 99, "framekg": "9.0"})
    )
    with pytest.raises(framekg.BuildError, match=r"format 99, written by framekg 9\.0"):
        framekg.Graph(copy)
    counts.table.write_parquet(tmp_path / "new.parquet", metadata={"framekg_counts_format": "99"})
    with pytest.raises(framekg.InputError, match="format 99"):
        framekg.count(tmp_path / "new.parquet")


def test_what_format_1_stored_opens_whole(tmp_path):
    """Never regenerate these fixtures: they stand for what users have on their disks."""
    graph = framekg.Graph(RELEASED / "graph")
    counts = framekg.count(RELEASED / "counts.parquet").table
    assert counts["count"].sum() == graph.table("counts")["count"].sum() > 100
    assert all(
        graph.table(Path(name).stem).height
        for name in graph.manifest["files"]
        if name.endswith(".parquet")
    )
    assert ("Killing", "Victim") in graph.verb("kill").by_role()
    assert graph.query(COUNT).rows == [(22,)]
    assert (
        framekg.score(graph, counts.filter(verb="kill", noun="deer"))["frame_element"].item()
        == "Victim"
    )
    framekg.export(graph, tmp_path / "kill.ttl", verbs="kill", examples=True)
    assert framekg.validate(framekg.Graph(tmp_path / "kill.ttl")).is_empty()


def test_a_closed_pipe_is_quiet(small):
    query = [*COMMAND, "query", small.path, "SELECT * { ?s ?p ?o }", "--format", "json"]
    with running(query, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
