import pytest

import framekg
from framekg.lexicon.annotations import DOCUMENTS


def sentence(text, *uses):
    """In FrameNet's XML. A use is its unit, frame, target and {element: words}."""

    def label(name, words):
        start = text.index(words)
        return f'<label name="{name}" start="{start}" end="{start + len(words) - 1}"/>'

    sets = "".join(
        f'<annotationSet luName="{unit}" frameName="{frame}" status="MANUAL">'
        f'<layer name="Target" rank="1">{label("Target", target)}</layer>'
        f'<layer name="FE" rank="1">{"".join(label(*one) for one in elements.items())}<label name="Time" itype="INI"/></layer>'
        f'<layer name="FE" rank="2">{label("Place", target)}</layer></annotationSet>'
        for unit, frame, target, elements in uses
    )
    return f"<sentence><text>{text}</text>{sets}</sentence>"


def measured(**options):
    rows = framekg.evaluate(only="labeller", **options).filter(method="labeller")
    return {
        measure: (value, trials)
        for measure, value, trials in rows["measure", "value", "trials"].rows()
    }


def test_frames_and_arguments_by_hand(tmp_path):
    sentences = [
        sentence("Yes .  She  bought a car . ", ("buy.v", "Commerce_buy", "bought", {"Buyer": "She", "Goods": "car"})),
        # A frame that is wrong on purpose, and a verb that cannot be found.
        sentence("He sold a hat .", ("sell.v", "Commerce_buy", "sold", {"Goods": "a hat"})),
        sentence("It is the end .", ("end.v", "Process_end", "end", {"Process": "It"}), ("be.v", "Existence", "is", {}), ("end.n", "Process_end", "end", {})),
    ]  # fmt: skip
    (tmp_path / "fulltext").mkdir()
    for number, name in enumerate(DOCUMENTS["test"]):
        body = "".join(sentences) * (number == 0)
        (tmp_path / f"fulltext/{name}.xml").write_text(
            f'<text xmlns="http://framenet.icsi.berkeley.edu">{body}</text>'
        )
    found = measured(framenet=tmp_path)
    assert found["frame"] == (pytest.approx(1 / 3), 3)
    assert found["arguments, F1"][0] == 2 * 1 / (4 + 4)
    assert found["arguments given the frame, F1"][0] == 2 * 2 / (4 + 4)
    with pytest.raises(framekg.InputError, match="cannot be read as a file of FrameNet"):
        measured(framenet=tmp_path / "fulltext")


def test_the_crowds_frames_by_hand(tmp_path):
    rows = [
        "sentence\tstart\tend\tlemma\tframes",
        "She bought a car.\t4\t10\tbuy\tGetting:0.9|Commerce_buy:0.7",
        "He sold a hat.\t3\t7\tsell\tGiving:0.8|Commerce_sell:0.69",
    ]
    (path := tmp_path / "crowd.tsv").write_text("\n".join(rows))
    found = measured(crowdtruth=path)
    assert found["outside frames"] == (0.5, 2)
    assert found["outside frames, a sense that FrameNet lacks"] == (0, 1)
    assert found["outside frames, a verb that FrameNet lacks"] == (None, 0)
    assert found["calibration error, outside frames"][0] == pytest.approx(0.5, abs=0.05)
    path.write_text("\n".join(rows).replace("Giving:", "Giving="))
    with pytest.raises(framekg.InputError, match="line 3: frames is"):
        measured(crowdtruth=path)
