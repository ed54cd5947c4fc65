"""A verb's frame and a noun's page, as `show` prints them."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from framekg.cli.options import TableFormat
from framekg.cli.output import harmless, print_grid, print_rows, say, write
from framekg.store.entities import Filling, Noun, Verb, role_rows

if TYPE_CHECKING:
    from rich.table import Table

    from framekg.store.graph import Graph

_ROLE = ("modality", "cluster", "slot", "preposition")
Examples = dict[tuple[str, ...], list[str]]


def _fillings(fillings: list[Filling], examples: Examples) -> "Table":
    from rich.table import Column, Table
    from rich.text import Text

    lines = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for association, role in fillings:
        sure = f", {role.confidence:.0%}" if role.confidence is not None else ""
        described = Text.assemble(
            (harmless(association.cluster.name), "bold"),
            harmless(f": {', '.join(role.nouns[:3])} "),
            (harmless(f"({role.position}{sure})"), "dim"),
        )
        lines.add_row(f"{association.weight:.3f}", described)
        key = (association.modality, association.cluster.id, role.slot, role.preposition)
        for example in examples.get(key, ()):
            lines.add_row("    ›", Text(harmless(example), "italic"))
    return lines


def _show_verb(verb: Verb, modalities: list[str], examples: Examples) -> None:
    from rich.text import Text

    write(f"{verb.lemma} (verb): {verb.count:,} pairs, preference strength {verb.sps:.2f}")
    frames = ", ".join(f"{one.frame} {one.confidence:.0%}" for one in verb.frames)
    predicted = any(one.predicted for one in verb.frames)
    title = "Not in FrameNet. Predicted frames" if predicted else "Frames"
    write(f"{title}: {frames or 'none known'}\n")
    rows = [
        [
            Text.assemble((element, "bold cyan"), (f"\n{frame}" if frame else "", "dim")),
            *(_fillings(side, examples) for side in sides.values()),
        ]
        for (frame, element), sides in verb.by_role(*modalities).items()
    ]
    if rows:
        print_grid(["Role", *(name.title() for name in modalities)], rows, ruled=True)
    else:
        write(f"It has no associations in the {modalities[0]} modality.")


def _show_noun(noun: Noun, form: TableFormat) -> None:
    labels = {cluster.id: cluster.label for cluster, _ in noun.clusters}
    if form != "table":
        columns = ["noun", "verb", "slot", "preposition", "count", "cluster", "weight", "label"]
        print_rows(
            columns,
            [(noun.lemma, *asdict(one).values(), labels[one.cluster]) for one in noun.verbs],
            form,
        )
        return
    write(f"{noun.lemma} (noun): {noun.count:,} pairs")
    for cluster, weight in noun.clusters:
        more = f" and {len(cluster.members) - 10:,} more" * (len(cluster.members) > 10)
        write(f"Cluster {cluster.name} ({weight:.0%}): {', '.join(cluster.members[:10])}{more}")
    write("")
    rows = [
        (one.verb, one.preposition or one.slot, one.count, one.weight, labels[one.cluster])
        for one in noun.verbs
    ]
    print_grid(["verb", "slot", "count", "weight", "cluster"], rows)


def show_word(
    graph: "Graph",
    word: str,
    *,
    pos: str | None = None,
    modality: str | None = None,
    examples: bool = False,
    form: TableFormat = "table",
) -> None:
    (kind, lemma), *others = graph.find(
        word, [pos] if pos else ["verb"] if examples else ["verb", "noun"]
    )
    if kind == "noun":
        _show_noun(graph.noun(lemma), form)
    else:
        verb, sentences = graph.verb(lemma), Examples()
        for row in graph.examples(lemma).iter_rows(named=True) if examples else ():
            sentences.setdefault(tuple(row[name] for name in _ROLE), []).append(
                "{sentence} ({file}:{line})".format(**row)
            )
        chosen = [graph.modality(modality)] if modality else None
        if form == "table":
            _show_verb(verb, chosen or verb.modalities, sentences)
        else:
            rows: list[dict[str, Any]] = role_rows(
                one for one in verb.associations if one.modality in (chosen or graph.modalities)
            )
            if examples:
                rows = [
                    row | {"examples": sentences.get(tuple(row[name] for name in _ROLE), [])}
                    for row in rows
                ]
            print_rows(
                list(rows[0]) if rows else ["verb"], [list(row.values()) for row in rows], form
            )
    for kind, lemma in others if form == "table" else ():
        say(f"The graph also has the {kind} {lemma!r}: use --pos {kind}.")
