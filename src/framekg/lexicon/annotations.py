"""FrameNet's annotated sentences, read from the XML files of its release."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from framekg.errors import InputError

NS = {"": "http://framenet.icsi.berkeley.edu"}
# The usual split of the full text (Das and Smith 2011; Swayamdipta et al. 2017).
DOCUMENTS = {
    "test": (
        "ANC__110CYL067 ANC__110CYL069 ANC__112C-L013 ANC__IntroHongKong "
        "ANC__StephanopoulosCrimes ANC__WhereToHongKong KBEval__atm KBEval__Brandeis "
        "KBEval__cycorp KBEval__parc KBEval__Stanford KBEval__utd-icsi "
        "LUCorpus-v0.3__20000410_nyt-NEW LUCorpus-v0.3__AFGP-2002-602187-Trans "
        "LUCorpus-v0.3__enron-thread-159550 LUCorpus-v0.3__IZ-060316-01-Trans-1 "
        "LUCorpus-v0.3__SNO-525 LUCorpus-v0.3__sw2025-ms98-a-trans.ascii-1-NEW "
        "Miscellaneous__Hound-Ch14 Miscellaneous__SadatAssassination "
        "NTI__NorthKorea_Introduction NTI__Syria_NuclearOverview PropBank__AetnaLifeAndCasualty "
    ).split(),
    "tuning": (
        "ANC__110CYL072 KBEval__MIT LUCorpus-v0.3__20000415_apw_eng-NEW "
        "LUCorpus-v0.3__ENRON-pearson-email-25jul02 Miscellaneous__Hijack "
        "NTI__NorthKorea_NuclearOverview NTI__WMDNews_062606 PropBank__TicketSplitting "
    ).split(),
}
Span = tuple[int, int]  # text[start:end]


class Argument(NamedTuple):
    start: int
    end: int
    element: str
    function: str | None = None  # Ext, Obj or Dep
    phrase_type: str | None = None


class Annotation(NamedTuple):
    id: str
    unit: str  # the lexical unit's id
    name: str  # such as "take off.v"
    frame: str
    target: list[Span]
    arguments: list[Argument]
    finished: bool = True  # else only the frame has been chosen


class AnnotatedSentence(NamedTuple):
    text: str
    annotations: list[Annotation]
    tags: dict[Span, str]  # parts of speech, from an automatic tagger


def _labels(annotation: Element, layer: str) -> dict[Span, str]:
    found = annotation.iterfind(f"layer[@name='{layer}'][@rank='1']/label[@start][@end]", NS)
    return {
        (int(one.attrib["start"]), int(one.attrib["end"]) + 1): one.get("name", "") for one in found
    }


def _annotations(sentence: Element, file: Element) -> Iterator[Annotation]:
    for one in sentence.iterfind("annotationSet", NS):
        if target := _labels(one, "Target"):
            functions, types = _labels(one, "GF"), _labels(one, "PT")
            yield Annotation(
                one.get("ID", ""),
                one.get("luID", file.get("ID", "")),
                one.get("luName", file.get("name", "")),
                one.get("frameName", file.get("frame", "")),
                sorted(target),
                [
                    Argument(*span, element, functions.get(span), types.get(span))
                    for span, element in sorted(_labels(one, "FE").items())
                ],
                one.get("status") != "UNANN",
            )


def read(path: Path) -> Iterator[AnnotatedSentence]:
    """The sentences of a full-text document or a lexical unit, with their first-layer elements."""
    try:
        file = ElementTree.parse(path).getroot()
    except (OSError, ParseError, DefusedXmlException) as error:
        raise InputError(f"{path} cannot be read as a file of FrameNet 1.7: {error}.") from error
    assert file is not None
    for sentence in file.iterfind(".//sentence", NS):
        tags: dict[Span, str] = {}
        for first in sentence.findall("annotationSet", NS)[:1]:
            tags = _labels(first, "PENN") or _labels(first, "BNC")
        yield AnnotatedSentence(
            sentence.findtext("text", "", NS), list(_annotations(sentence, file)), tags
        )
