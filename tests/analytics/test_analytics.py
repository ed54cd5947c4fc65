import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import framekg
from framekg.analytics import role_matrix
from framekg.analytics.role_matrix import RoleMatrix


def test_the_three_measures_by_hand():
    matrix = RoleMatrix.of(
        pl.DataFrame({"verb": list("aabb"), "role": list("xyyz"), "weight": [3.0, 4, 2, 2]})
    )
    expected = {"jaccard": 1 / 3, "weighted_jaccard": 2 / 9, "cosine": 8 / (5 * 8**0.5)}
    for measure, value in expected.items():
        assert role_matrix.all_pairs(matrix, measure).rows() == [("a", "b", pytest.approx(value))]


@given(
    st.dictionaries(
        st.tuples(st.sampled_from("abcdef"), st.sampled_from("wxyz")),
        st.floats(0.01, 1),
        min_size=1,
    ),
    st.sampled_from(role_matrix.MEASURES),
)
def test_all_pairs_agrees_with_one_verb_at_a_time(cells, measure):
    matrix = RoleMatrix.of(
        pl.DataFrame(
            [(*key, value) for key, value in cells.items()],
            ["verb", "role", "weight"],
            orient="row",
        )
    )
    single = np.triu(
        [role_matrix.against_all(matrix, row, measure) for row in range(len(matrix.verbs))], 1
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(role_matrix, "_CELLS_A_BLOCK", 12)
        assert role_matrix.all_pairs(matrix, measure)[measure].to_list() == pytest.approx(
            single[single > 0].tolist()
        )


def test_all_pairs_agrees_with_networkx(small):
    bipartite = framekg.to_networkx(small, "verb-cluster")
    theirs = nx.bipartite.overlap_weighted_projected_graph(
        bipartite, [node for node in bipartite if node.startswith("verb:")]
    )
    ours = framekg.to_networkx(small, "verb-verb", least=0)
    assert {
        frozenset(ends): weight for *ends, weight in ours.edges(data="weight")
    } == pytest.approx({frozenset(ends): weight for *ends, weight in theirs.edges(data="weight")})


def test_sparql_and_the_matrix_agree_on_shared_roles(small):
    shared = framekg.overlap(small, "bought", "sell", modality="text", top=10).roles.filter(
        "shared", verb="buy"
    )
    rows = small.query("role-overlap", {"verb": "buy", "other": "sell"})
    assert len(rows) > 1
    assert {row["label"]: row["weight"] for row in rows} == pytest.approx(
        dict(shared["label", "weight"].rows()), abs=1e-4
    )


def test_overlap_by_element_matches_names_across_frames(small):
    roles = framekg.overlap(small, "buy", "sell", "pay", by="element").roles
    assert "Buyer" in roles.filter("shared")["role"]
    assert "Money" in roles.filter(~pl.col("shared"), verb="pay")["role"]


def test_a_heat_map_has_its_words_as_text(odd, tmp_path):
    framekg.plot_overlap(framekg.overlap(odd, "100%", "back\\slash"), tmp_path / "map.svg")
    assert "back\\slash" in (tmp_path / "map.svg").read_text("utf-8")


def test_similar_verbs_come_with_their_reasons(small):
    nearest = framekg.similar(small, "buy", limit=1)
    assert nearest["verb"].item() == "sell"
    assert nearest["shared_roles"].item().len() > 0


def test_communities_are_in_the_graph(small):
    verbs = framekg.communities(small, verb="buy")["verbs"].item()
    assert "sell" in verbs
    assert {
        row["other"].rpartition("/")[2].replace("_", " ")
        for row in small.query("verb-community", {"verb": "buy"})
    } == set(verbs)
    assert "download" not in framekg.communities(small, modality="visual")["verbs"].explode()


def test_compare_matches_by_noun_and_element(small, english):
    rows = {row["name"]: row for row in framekg.compare(small, "ride").iter_rows(named=True)}
    assert (rows["queen"]["text"], rows["queen"]["visual"]) == (
        1 / 5,
        0,
    )  # boy, bicycle, school, queen, horse
    both = framekg.compare(small, "kill", english).filter(name="Killing.Victim")
    assert both["first"].item() > 0 < both["second"].item()


def test_rankings(english):
    roles = framekg.central_roles(english)
    assert roles["centrality"].sum() == pytest.approx(1)
    assert roles["verbs"].head(10).mean() > 2 * roles["verbs"].tail(10).mean()
    strengths = dict(framekg.selectivity(english)["verb", "sps"].rows())
    assert strengths["sip"] > strengths["eat"] > strengths["see"]
    assert "download" in framekg.framenet_gaps(english)["verb"]
    assert (
        "election" in framekg.framenet_gaps(english, "roles").filter(verb="hold")["nouns"].explode()
    )
