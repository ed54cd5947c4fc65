"""Verbs, nouns, clusters, associations and roles as plain values."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

Row = dict[str, Any]
UNNAMED = "(unnamed)"


@dataclass(frozen=True)
class Cluster:
    id: str
    name: str
    label: str
    synset: str | None
    members: tuple[str, ...]  # the commonest first


@dataclass(frozen=True)
class Role:
    """One slot of an association. It has no frame element where the evidence is too weak."""

    slot: str
    preposition: str
    count: int
    nouns: tuple[str, ...]
    frame: str | None
    element: str | None
    confidence: float | None

    @property
    def position(self) -> str:
        return self.preposition or ("tag" if self.slot == "none" else self.slot)


@dataclass(frozen=True)
class Association:
    verb: str
    modality: str
    cluster: Cluster
    weight: float  # Resnik's selectional association
    rank: int
    count: int
    nouns: tuple[str, ...]  # those seen most with this verb
    roles: tuple[Role, ...]


@dataclass(frozen=True)
class Alignment:
    frame: str
    confidence: float
    predicted: bool  # FrameNet itself does not list the verb in this frame


Filling = tuple[Association, Role]


def role_rows(associations: Iterable[Association]) -> list[Row]:
    return [
        {
            "verb": association.verb,
            "modality": association.modality,
            "rank": association.rank,
            "weight": association.weight,
            "cluster": association.cluster.id,
            "label": association.cluster.label,
            "slot": role.slot,
            "preposition": role.preposition,
            "count": role.count,
            "nouns": list(role.nouns),
            "frame": role.frame,
            "frame_element": role.element,
            "confidence": role.confidence,
        }
        for association in associations
        for role in association.roles
    ]


@dataclass(frozen=True)
class Verb:
    lemma: str
    count: int
    sps: float  # selectional preference strength
    community: int | None
    frames: tuple[Alignment, ...]
    associations: tuple[Association, ...]  # those in the graph, by modality and rank

    @property
    def modalities(self) -> list[str]:
        """Those of text and visual in which the verb was seen."""
        return sorted({one.modality for one in self.associations} - {"combined"}) or ["combined"]

    def by_role(self, *modalities: str) -> dict[tuple[str, str], dict[str, list[Filling]]]:
        """The clusters that fill each (frame, element), side by side for these modalities.

        The likeliest frame comes first, within it the best-ranked role, and unnamed roles last.
        """
        shown = modalities or self.modalities
        groups: dict[tuple[str, str], dict[str, list[Filling]]] = {}
        for association in self.associations:
            for role in association.roles if association.modality in shown else ():
                key = (role.frame or "", role.element or UNNAMED)
                group = groups.setdefault(key, {modality: [] for modality in shown})
                group[association.modality].append((association, role))
        order = {alignment.frame: at for at, alignment in enumerate(self.frames)}
        return dict(sorted(groups.items(), key=lambda group: order.get(group[0][0], len(order))))

    def _repr_html_(self) -> str:
        def cell(fillings: list[Filling]) -> str:
            lines = (
                f"{association.weight:.3f} <b>{escape(association.cluster.name)}</b> "
                f"<i>{escape(role.position)}</i>: {escape(', '.join(role.nouns[:4]))}"
                for association, role in fillings
            )
            return f'<td style="text-align:left">{"<br>".join(lines)}</td>'

        predicted = {one.frame for one in self.frames if one.predicted}
        rows = "".join(
            f"<tr><td>{escape(frame)}{' (predicted)' * (frame in predicted)}</td>"
            f"<th>{escape(element)}</th>{''.join(map(cell, sides.values()))}</tr>"
            for (frame, element), sides in self.by_role().items()
        )
        heads = "".join(f"<th>{name.title()}</th>" for name in ["frame", "role", *self.modalities])
        return f"<table><caption>{escape(self.lemma)}</caption><tr>{heads}</tr>{rows}</table>"


@dataclass(frozen=True)
class Selection:
    """A verb that takes a noun. `count` is unknown in a graph opened from RDF."""

    verb: str
    slot: str
    preposition: str
    count: int | None
    cluster: str
    weight: float  # the verb's association with that cluster


@dataclass(frozen=True)
class Noun:
    lemma: str
    count: int
    synset: str | None
    clusters: tuple[tuple[Cluster, float], ...]  # with the noun's weight in each, the main first
    verbs: tuple[Selection, ...]
