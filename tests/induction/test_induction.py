import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import framekg
from framekg import schema
from framekg.induction import association, induce, spectral


def table(rows):
    given = pl.DataFrame(rows, ["verb", "slot", "noun", "count"], orient="row")
    return framekg.Counts.of_table(given).table


def planted(groups=6, size=10):
    """Made-up nouns, each group with verbs of its own, and a little noise."""
    rng = np.random.default_rng(1)
    return [
        (
            f"verb{kind}x{verb}",
            slot,
            f"noun{group}x{noun}",
            int(rng.integers(5, 30)) if kind == group else 1,
        )
        for group in range(groups)
        for noun in range(size)
        for kind in range(groups)
        for verb in range(6)
        for slot in ("subject", "object")
        if rng.random() < (0.8 if kind == group else 0.03)
    ]


@given(st.integers(0, 999))
def test_jensen_shannon_matches_scipy(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 9, (12, 20)) * (rng.random((12, 20)) < 0.3)
    counts[np.arange(12), rng.integers(20, size=12)] += 1
    expected = squareform(pdist(counts, "jensenshannon") ** 2)
    assert spectral.jensen_shannon(sparse.csr_array(counts)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("dense_up_to", [0, 999])
def test_the_eigenvectors_are_the_leading_ones_of_the_transition_matrix(dense_up_to, monkeypatch):
    monkeypatch.setattr(spectral, "_DENSE_SOLVER_UP_TO", dense_up_to)
    similarity = np.exp(-squareform(pdist(np.random.default_rng(0).random((40, 5)))))
    transition = similarity / similarity.sum(axis=1, keepdims=True)
    vectors = spectral.leading_eigenvectors(similarity, 4)
    assert transition @ vectors == pytest.approx(
        vectors * np.sort(np.linalg.eigvals(transition).real)[::-1][:4]
    )


@pytest.mark.parametrize("options", [{"method": "paper"}, {}, {"background": False}])
def test_planted_clusters_are_found(options):
    pairs, settings = schema.bare_pairs(table(planted())), induce.Settings(clusters=6, **options)
    members = induce.memberships(induce.cluster(pairs, settings).pairs)
    found = {
        frozenset(nouns) for nouns in members.group_by("cluster").agg("noun")["noun"].to_list()
    }
    assert found == {frozenset(f"noun{group}x{noun}" for noun in range(10)) for group in range(6)}


def test_resnik_by_hand():
    rows = pl.DataFrame(
        {
            "verb": ["eat", "eat", "see", "see"],
            "cluster": ["food", "tool"] * 2,
            "evidence": [6, 2, 2, 6],
        }
    )
    # p(food) = p(tool) = 1/2, and p(food | eat) = 3/4.
    terms = [0.75 * math.log(1.5), 0.25 * math.log(0.5)]
    eat = association.resnik(rows).filter(verb="eat")
    assert eat["sps"].to_list() == pytest.approx([sum(terms)] * 2)
    assert eat["weight"].to_list() == pytest.approx([term / sum(terms) for term in terms])


def test_a_verb_that_prefers_nothing_has_weights_of_zero():
    rows = pl.DataFrame({"verb": ["eat", "eat"], "cluster": ["food", "tool"], "evidence": [3, 1]})
    assert association.resnik(rows)["sps", "weight"].rows() == [(0, 0), (0, 0)]


@given(
    st.dictionaries(
        st.tuples(st.sampled_from("abcd"), st.sampled_from("wxyz")), st.integers(1, 99), min_size=1
    )
)
def test_a_verbs_associations_add_up_to_one(cells):
    rows = pl.DataFrame(
        [(*key, value) for key, value in cells.items()],
        ["verb", "cluster", "evidence"],
        orient="row",
    )
    for strength, total in (
        association.resnik(rows)
        .group_by("verb")
        .agg(pl.col("sps").first(), pl.col("weight").sum())["sps", "weight"]
        .rows()
    ):
        assert total == pytest.approx(1 if strength else 0)


def test_what_was_seen_twice_does_not_outrank_the_well_attested():
    rows = pl.DataFrame(
        {
            "verb": "eat",
            "cluster": ["rare", "common", "avoided"],
            "count": [2, 40, 9],
            "weight": [0.7, 0.4, -0.1],
        }
    )
    assert association.ranked(rows, attested_first=True)["cluster"].to_list() == [
        "common",
        "rare",
        "avoided",
    ]
    assert association.ranked(rows, attested_first=False)["cluster"].to_list() == [
        "rare",
        "common",
        "avoided",
    ]


def test_the_papers_method_clusters_on_text_and_adds_the_modalities(tmp_path):
    text = [
        ("eat", "object", "fig", 3),
        ("eat", "object", "nut", 3),
        ("use", "object", "saw", 3),
        ("use", "object", "axe", 3),
    ]
    visual = [("eat", "none", "saw", 2), ("use", "none", "fig", 2), ("use", "none", "unseen", 9)]
    graph = framekg.build(
        table(text + visual), method="paper", clusters=2, output=tmp_path / "graph"
    )
    assert {cluster.members for cluster in graph.clusters()} == {("fig", "nut"), ("saw", "axe")}
    found = [
        (one.modality, one.cluster.members[0], one.count, round(one.weight, 3))
        for one in graph.verb("eat").associations
    ]
    assert found == [
        ("combined", "fig", 6, 2.325),
        ("combined", "saw", 2, -1.325),
        ("text", "fig", 6, 1),
        ("visual", "saw", 2, 1),
    ]
    assert set(graph.table("memberships")["weight"]) == {1}


def test_a_small_corpus_borrows_clusters_but_not_associations(small, counts):
    assert {"knife", "sword"} <= {
        member for cluster, _ in small.noun("knife").clusters for member in cluster.members
    }
    pairs = counts.table.filter(pl.col("noun") != "")
    assert set(small.table("nouns")["noun"]) == set(pairs["noun"])
    assert (
        small.table("associations").filter(modality="combined")["count"].sum()
        == pairs["count"].sum()
    )
    assert {row["name"] for row in small.query("sources")} == {
        "story.txt",
        "captions.tsv",
        "tags.tsv",
        "framekg's English counts",
    }


def test_a_domains_own_noun_is_placed_among_english_ones(counts, tmp_path):
    uses = [(verb, "object", "zorblax", 3) for verb in ("drink", "sip", "pour", "brew")]
    graph = framekg.build(pl.concat([counts.table, table(uses)]), output=tmp_path / "graph")
    assert "tea" in graph.noun("zorblax").clusters[0][0].members


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Too few nouns"),
        ({"clusters": 3}, "3 clusters cannot be made from 2 nouns"),
        ({"clusters": 0}, "clusters must be at least 1; got 0"),
        ({"method": "paper", "nouns": 10**6}, "nouns can be at most 25,000"),
        ({"method": "best"}, "method must be one of default, paper; got 'best'"),
        ({"base": "not an iri"}, "--base must be an absolute IRI"),
    ],
)
def test_impossible_settings_are_refused(options, message, tmp_path):
    with pytest.raises(framekg.InputError, match=message):
        framekg.build(
            table([("eat", "object", "fig", 1), ("eat", "subject", "boy", 1)]),
            output=tmp_path / "graph",
            **options,
        )
    assert not any(tmp_path.iterdir())
