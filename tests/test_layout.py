from collections import Counter

from conftest import ROOT


def test_no_two_modules_share_a_name():
    names = Counter(path.stem.removesuffix("s") for path in ROOT.glob("src/framekg/**/[!_]*.py"))
    assert [name for name, times in names.items() if times > 1] == []
