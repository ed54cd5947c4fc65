"""SubRip, WebVTT and SubStation subtitles, as the sentences that run across their cues."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from framekg.readers.plain import tidy
from framekg.readers.sources import Source
from framekg.readers.wrapping import SENTENCE_END, Record

_PAUSE = 5_000  # milliseconds that end a sentence with no full stop
_LONGEST = 400  # words, for captions without punctuation
# Sounds, speakers' names, dashes for turns, and the dots that carry a sentence over.
_UNSPOKEN = re.compile(
    r"\[[^\]]{0,200}\]|^\([^)]*\)$|♪|^(?:[-–]|>>) ?|^[A-Z][A-Z .]{1,20}: |^(?:\.\.\.|…)",
    re.M,
)


def _overlap(before: list[str], words: list[str]) -> int:
    sizes = range(min(len(before), len(words), 60), 0, -1)
    return next((size for size in sizes if before[-size:] == words[:size]), 0)


def read(source: Source, skipped: Counter[str]) -> Iterator[Record]:
    """A record's line is the number of its first cue."""
    import pysubs2

    # pysubs2 would take a line with two words' timings for the start of a cue.
    text = re.sub(r"<[\d:.]+>", "", source.whole_text())
    try:
        cues = [cue for cue in pysubs2.SSAFile.from_string(text) if cue.is_text]
    except (pysubs2.Pysubs2Error, ValueError, IndexError, KeyError) as error:
        raise source.error(f"these subtitles cannot be read ({error}). Mend them.") from error
    # After a blank line come WebVTT's notes and the next cue's name.
    said = (tidy(cue.plaintext.partition("\n\n")[0]) for cue in cues)
    spoken = [_UNSPOKEN.sub("", one).split() for one in said]
    overlaps = [_overlap(*pair) for pair in pairwise([[], *spoken])]
    rolling = sum(size > 1 for size in overlaps) > max(len(cues) / 3, 1)
    skipped["words that rolling captions repeat"] += sum(overlaps) * rolling
    held, first, end = list[str](), 0, 0
    for number, (cue, words, overlap) in enumerate(zip(cues, spoken, overlaps, strict=True), 1):
        if not (new := words[overlap * rolling :]):
            end = cue.end
            continue
        if held and new[0][0].islower():
            held[-1] = re.sub(r"(\.\.\.|…)$", "", held[-1])
        if held and (
            re.search(f"{SENTENCE_END}$", held[-1])
            or cue.start - end > _PAUSE
            or len(held) > _LONGEST
        ):
            yield first, " ".join(held)
            held = []
        first, end = first if held else number, cue.end
        held += new
    if held:
        yield first, " ".join(held)
