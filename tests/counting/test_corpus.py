import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import DATA, pairs
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import CONLLU, SENTENCES, write_text
from servers import free_port, running, wait_until

import framekg
from framekg.counting import workers
from framekg.parsing import parser
from framekg.readers import conllu, plain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Slice the onions.", "slice object onion"),
        ("add salt to the pan", "add object salt, add to pan"),
        ("a man cutting bread", "cut subject man, cut object bread"),
        (
            "The teacher gave the girl a book.",
            "give subject teacher, give indirect girl, give object book",
        ),
        (
            "The bread that he cut was eaten by the children.",
            "cut object bread, eat object bread, eat subject child",
        ),
        ('"No," said the lady.', "say subject lady"),
        ("The woman took off her coat.", "take off subject woman, take off object coat"),
    ],
)
def test_the_packaged_parser(text, expected, tmp_path):
    (tmp_path / "a.txt").write_text(text)
    assert {" ".join(pair) for pair in pairs(framekg.count(tmp_path / "a.txt"))} == set(
        expected.split(", ")
    )


def test_the_short_route_parses_as_spacy_does():
    nlp = parser.load(None)
    quick = parser.annotate([nlp.make_doc(text) for text in SENTENCES], None)
    for ours, theirs in zip(quick, nlp.pipe(SENTENCES), strict=True):
        attributes = ["TAG", "DEP", "HEAD", "SENT_START"]
        assert ours.to_array(attributes).tolist() == theirs.to_array(attributes).tolist()


def test_a_pipeline_can_be_a_folder_but_must_parse(tmp_path):
    import spacy

    story = DATA / "story.txt"
    assert pairs(framekg.count(story, parser=parser.PACKAGED)) == pairs(framekg.count(story))
    spacy.blank("en").to_disk(tmp_path / "blank")
    for name, message in (
        (tmp_path / "blank", "has no English parser"),
        ("no_such_pipeline", "Cannot load"),
    ):
        with pytest.raises(framekg.InputError, match=message):
            framekg.count(story, parser=name)


def test_a_repeated_caption_counts_each_time(tmp_path):
    (tmp_path / "a.txt").write_text("A dog chases a ball.\n" * 7)
    assert set(pairs(framekg.count(captions=tmp_path / "a.txt")).values()) == {7}


def test_a_book_on_one_line_is_cut_between_sentences(tmp_path):
    (tmp_path / "a.txt").write_text("The dog chased the cat. " * 1000)
    assert set(pairs(framekg.count(tmp_path / "a.txt")).values()) == {1000}


@settings(max_examples=6)
@given(size=st.integers(400, 3000), order=st.permutations(["a.txt", "b.txt", "c.conllu"]))
def test_counts_do_not_depend_on_sharding_or_file_order(size, order, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    (
        write_text(folder / "a.txt", 12),
        write_text(folder / "b.txt", 9, 1),
        (folder / "c.conllu").write_text(CONLLU * 20),
    )
    whole = framekg.count(folder, cache=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plain, "SHARD_CHARACTERS", size)
        patch.setattr(conllu, "SHARD_BYTES", 32 * size)
        sharded = framekg.count([folder / name for name in order], cache=False)
    assert sharded.shards > whole.shards
    assert sharded.table.equals(whole.table)


def test_worker_processes_give_the_same_counts(tmp_path, monkeypatch):
    text = write_text(tmp_path / "a.txt", 100)
    monkeypatch.setattr(plain, "SHARD_CHARACTERS", 2000)
    monkeypatch.setattr(workers, "POOL_WORTH", 1)
    one, two = (framekg.count(text, jobs=jobs, cache=False, examples=True) for jobs in (1, 2))
    assert one.table.equals(two.table)
    assert one.examples.equals(two.examples)


def test_a_small_file_starts_no_pool(monkeypatch):
    monkeypatch.setattr("loky.ProcessPoolExecutor", None)
    assert framekg.count(DATA / "story.txt", jobs=2, cache=False).shards == 1


def test_only_a_new_file_is_parsed_and_a_damaged_cache_is_redone(tmp_path, monkeypatch):
    monkeypatch.setenv("FRAMEKG_CACHE", str(tmp_path / "cache"))
    first, second = write_text(tmp_path / "a.txt", 5), write_text(tmp_path / "b.txt", 5, 1)
    assert framekg.count(first).cached_shards == 0
    both = framekg.count([first, second])
    assert (both.shards, both.cached_shards) == (2, 1)
    assert framekg.count(captions=first).cached_shards == 0
    for entry in (tmp_path / "cache").glob("shards/*/*"):
        entry.write_bytes(entry.read_bytes()[:-9])
    again = framekg.count([first, second])
    assert again.cached_shards == 0
    assert again.table.equals(both.table)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_counts(tmp_path, monkeypatch):
    from distributed import Client

    text, address = write_text(tmp_path / "a.txt", 600), f"tcp://127.0.0.1:{free_port()}"
    monkeypatch.setattr(plain, "SHARD_CHARACTERS", 2000)
    dask, quiet = [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [
        *dask,
        "worker",
        address,
        "--host",
        "127.0.0.1",
        "--nthreads",
        1,
        "--no-nanny",
        *local,
    ]
    shares = []
    with (
        running([*dask, "scheduler", "--host", address, *local], **quiet),
        running(worker, **quiet) as doomed,
        running(worker, **quiet),
        Client(address, set_as_default=False) as client,
        ThreadPoolExecutor() as pool,
    ):
        client.wait_for_workers(2, timeout=60)

        def kill_midway(stage, share):
            shares.append(share)
            if len(shares) == 10:
                doomed.kill()

        counts = pool.submit(
            framekg.count, text, scheduler=address, cache=False, progress=kill_midway
        ).result(120)
        wait_until(lambda: len(client.nthreads()) == 1)
    assert len(shares) > 50
    assert counts.table.equals(framekg.count(text, cache=False).table)
