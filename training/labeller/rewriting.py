"""More training sentences, made from FrameNet's by edits that keep their labels true."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from framekg.lexicon import morphology
from framekg.lexicon.packaged import table

_ENOUGH_EXAMPLES = 8


def _edited(sentence, start, end, new):
    """The sentence with `new` in place of a stretch, less the labels that touch it."""

    def moved(at):
        return at if at <= start else at + len(new) - (end - start)

    uses = [
        replace(
            use,
            start=moved(use.start),
            arguments=[
                one._replace(start=moved(one.start), end=moved(one.end))
                for one in use.arguments
                if not (start <= one.start and one.end <= end)
            ],
        )
        for use in sentence.uses
        if not start <= use.start < end
    ]
    tags = {moved(at): tag for at, tag in sentence.tags.items() if not start <= at < end}
    text = sentence.text[:start] + new + sentence.text[end:]
    return replace(sentence, source="rewritten", text=text, uses=uses, tags=tags)


def rewritten(sentence, rng):
    """As an order ("Cut the bread") or a caption ("a man cutting bread"): FrameNet has few."""
    use = sentence.uses[0]
    word = re.match(r"\w*", sentence.text[use.start :])[0]
    after = [one for one in use.arguments if one.start > use.start]
    subjects = [one for one in use.arguments if one.function == "Ext" and one.end < use.start]
    if (
        not (use.complete and use.is_verb and after and len(subjects) == 1)
        or len(sentence.uses) > 1
    ):
        return None
    end = max(one.end for one in after)
    short = _edited(sentence, end, len(sentence.text), rng.choice([" .", " .", ""]))
    short.tags.pop(end, None)
    if word.endswith("ing") and (
        verb := re.search(r" (is|are|was|were) $", short.text[: use.start])
    ):
        if any(one.start < subjects[0].start < one.end for one in use.arguments):
            return None
        short = _edited(short, *verb.span(), " ") if rng.random() < 0.7 else short
        short = _edited(short, 0, subjects[0].start, "")
        return replace(short, text=short.text.lower())
    has_object = any(one.function == "Obj" for one in after)
    doer = re.fullmatch(
        "(?i)i|you|we|s?he|they", sentence.text[subjects[0].start : subjects[0].end]
    )
    if has_object and doer and rng.random() < 0.4:
        verb = use.lemma.split()[0]
        short = _edited(short, use.start + 1, use.start + len(word), verb[1:])
        short = _edited(short, 0, use.start, "")
        return replace(short, text=verb[0].upper() + short.text[1:], tags={**short.tags, 0: "VVB"})
    return None


def _ending(word, lemma):
    """Which form a word is of a verb. Past tenses and participles are not told apart."""
    return "" if word == lemma else next((end for end in ("ing", "s") if word.endswith(end)), "ed")


def _forms(sentences):
    """Each verb's form for each ending: the commonest in these sentences, or else a regular one."""
    seen = Counter(word for one in sentences for word in one.text.split())
    forms = table("forms").filter(pos="v")["form", "lemma"].rows()
    forms.sort(key=lambda row: (seen[row[0]], -abs(len(row[0]) - len(row[1]) - 2), row))
    return {(lemma, _ending(form, lemma)): form for form, lemma in forms}


def borrowed(sentences, units, rng):
    """For each unit with few examples, those of its frame's other verbs, with the verb changed
    (Pancholy et al. 2021)."""
    forms, lenders, own = _forms(sentences), defaultdict(list), Counter()
    for one in sentences:
        use = one.uses[0]
        if one.source in ("example", "definition") and use.is_verb and len(one.uses) == 1:
            own[use.lemma, *use.frames] += 1
            if use.arguments and " " not in use.lemma and len(one.text) < 160:
                lenders[next(iter(use.frames))].append(one)
    for lemma, frame in (
        units.filter(pos="v")["lemma", "frame"].unique().sort("lemma", "frame").iter_rows()
    ):
        others = [one for one in lenders[frame] if one.uses[0].lemma != lemma]
        verb, gap, rest = lemma.partition(" ")
        for one in rng.sample(
            others, min(len(others), max(_ENOUGH_EXAMPLES - own[lemma, frame], 0))
        ):
            use = one.uses[0]
            word = re.match(r"\w*", one.text[use.start :])[0]
            form = forms.get((verb, _ending(word.lower(), use.lemma)))
            if (
                form
                and morphology.lemma(word, "v", inflected=word.lower() != use.lemma) == use.lemma
            ):
                form = (form.capitalize() if word[0].isupper() else form) + gap + rest
                text = _edited(one, use.start + 1, use.start + len(word), form[1:])
                changed = text.text[: use.start] + form[0] + text.text[use.start + 1 :]
                yield replace(
                    text, source="borrowed", text=changed, uses=[replace(text.uses[0], lemma=lemma)]
                )
