import polars as pl
import pytest
from conftest import run

import framekg
from framekg.evaluation import norms, statistics, trials


def test_every_measure_on_a_small_build(small, tmp_path):
    rows = [
        ("eat", "cake", 9),
        ("eat", "bread", 8),
        ("eat", "car", 1),
        ("drive", "car", 9),
        ("drive", "xqzt", 0),
    ]
    (tmp_path / "ratings.tsv").write_text(
        "verb\tslot\tnoun\trating\n" + "".join(f"{v}\tobject\t{n}\t{r}\n" for v, n, r in rows)
    )
    (tmp_path / "norms.csv").write_text("WORD,CONC\neat,4.9\nkill,3.5\nread,\n")
    report = framekg.evaluate(
        small, ratings=tmp_path / "ratings.tsv", concreteness=tmp_path / "norms.csv"
    )
    found = {(row["measure"], row["method"]): row for row in report.iter_rows(named=True)}
    naming = found["role naming", "default"]
    assert 0.8 < naming["low"] < naming["value"] < naming["high"]
    assert found["role naming", "paper"]["value"] < 0.6
    assert found["calibration error, roles given the frame", "default"]["value"] < 0.05
    assert found["human plausibility, object", "default"]["value"] > 0.5  # on five pairs
    assert ("precision at 10, automatic stand-in", "random") in found


def test_an_unscored_pair_ranks_last():
    assert statistics.spearman(
        pl.DataFrame({"score": [None, -9.0, 2.0], "rating": [1, 2, 3]})
    ) == pytest.approx(1)


def test_ties_and_unknown_words_count_a_half():
    won = trials.wins(
        pl.DataFrame({"verb": list("abcd")}),
        pl.Series([2.0, 1, 1, None]),
        pl.Series([1.0, 2, 1, 1]),
    )
    assert won["right"].to_list() == [1, 0, 0.5, 0.5]


def test_a_rival_is_unattested_and_of_like_frequency():
    counts = pl.DataFrame({"noun": [f"n{rank}" for rank in range(100)], "count": range(100, 0, -1)})
    gold = pl.DataFrame(
        {
            "verb": "eat",
            "slot": "object",
            "preposition": "",
            "noun": [f"n{rank}" for rank in range(40, 60)],
        }
    )
    for noun, rival in trials.rivals(gold, counts)["noun", "rival"].rows():
        assert rival not in gold["noun"]
        assert abs(int(noun[1:]) - int(rival[1:])) <= 25


def test_purity_by_hand():
    nouns = pl.DataFrame(
        {"noun": ["bread", "cheese", "knife", "dog", "horse"], "cluster": list("aaabb"), "count": 1}
    )
    assert statistics.mean("right")(
        trials.purity({"counts": nouns.drop("cluster"), "memberships": nouns})
    ) == pytest.approx(4 / 5)


def test_b_cubed_by_hand():
    rows = pl.DataFrame(
        {"verb": ["buy", "sell", "eat"], "group": [1, 1, 1], "frame": ["Trade", "Trade", "Food"]}
    )
    assert statistics.b_cubed(rows).sort("verb")["precision", "recall"].rows() == [
        (2 / 3, 1),
        (1 / 3, 1),
        (2 / 3, 1),
    ]


def test_intervals_resample_whole_verbs():
    rows = pl.DataFrame({"verb": ["a"] * 500 + ["b"] * 500, "right": [1] * 500 + [0] * 500})
    assert statistics.estimate(rows, statistics.mean("right")) == (0.5, 0, 1, 1000)


@pytest.mark.parametrize("values", [("399", "400"), ("3.99", "6"), ("2,9", "3")])
def test_each_scale_of_concreteness_is_split_at_its_middle(values, tmp_path):
    (tmp_path / "norms.csv").write_text("Word;Conc.M\nthink;{}\ncut;{}\n".format(*values))
    assert dict(norms.concreteness(tmp_path / "norms.csv").rows()) == {"think": False, "cut": True}


def test_a_sheet_is_written_for_judges_and_scored_by_hand(english, tmp_path):
    run("evaluate", english.path, "--sheet", sheet := tmp_path / "sheet.csv")
    assert pl.read_csv(sheet).height == 50 * 2 * 10
    assert "may hold judgements" in run("evaluate", english.path, "--sheet", sheet, ok=False).stderr
    with pytest.raises(framekg.InputError, match="line 2: judged_role"):
        framekg.score_sheet(sheet)
    judged = ["victim", "Killer; Victim", "Place", "none"]
    sheet.write_text(
        "verb,modality,core_elements,judged_role\n"
        + "".join(f'kill,text,"Killer, Victim, Cause",{role}\n' for role in judged)
    )
    assert framekg.score_sheet(sheet)["value"].to_list() == pytest.approx([3 / 4, 2 / 3])
