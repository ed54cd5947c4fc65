"""`Graph`: an opened build folder or RDF file."""

import difflib
import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from framekg import schema
from framekg.errors import InputError, UnknownWordError, require_choice
from framekg.files import PathLike
from framekg.store import folder
from framekg.store.entities import Alignment, Association, Cluster, Noun, Role, Selection, Verb

if TYPE_CHECKING:
    import polars as pl
    import pyoxigraph
    import rdflib

    from framekg.sparql.results import Answer

_VERBS_OF_A_NOUN = 20


class Graph:
    """A build folder, or an RDF file that framekg wrote. Nothing is read until it is asked for.

    A folder has every association; an RDF file has those that were published in it.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = folder.locate(
            Path(path).resolve() if Path(path).is_dir() else Path(path).absolute()
        )
        self.manifest = None if self.path.is_file() else folder.read_manifest(self.path)
        self.rdf_path = self.path / folder.TURTLE if self.manifest else self.path
        self._tables: dict[str, pl.DataFrame] = {}
        self._stores: dict[tuple[Path, ...], tuple[object, pyoxigraph.Store]] = {}

    def __repr__(self) -> str:
        return f"Graph({str(self.path)!r})"

    def require_build(self, purpose: str) -> folder.Manifest:
        if self.manifest is None:
            raise InputError(f"{self.path} is a file, and {purpose} needs a build folder.")
        return self.manifest

    def has_table(self, name: str) -> bool:
        if self.manifest is None:
            return name in self._rdf_tables
        return f"{name}.parquet" in self.manifest["files"]

    def stored(self, name: str) -> bytes:
        """A file of the build folder, checked against its hash."""
        files = self.require_build(name)["files"]
        try:
            content = (self.path / name).read_bytes()
        except OSError as error:
            raise folder.damaged(self.path, f"{name} cannot be read") from error
        if hashlib.sha256(content).hexdigest() != files.get(name, {}).get("sha256"):
            raise folder.damaged(
                self.path, f"{name} has changed since the graph was opened or built"
            )
        return content

    @cached_property
    def _rdf_tables(self) -> dict[str, "pl.DataFrame"]:
        from framekg.rdf.reading import tables_of

        return tables_of(self.path)

    def scan(self, name: str) -> "pl.LazyFrame":
        import polars as pl

        require_choice("table", name, schema.BUILD_TABLES)
        if name in self._tables:
            return self._tables[name].lazy()
        if self.manifest is None and name in self._rdf_tables:
            return self._rdf_tables[name].lazy()
        if name == "examples" and not self.has_table(name):
            raise InputError(f"{self.path} has no example sentences. Build it with --examples.")
        rows = pl.scan_parquet(self.stored(f"{name}.parquet"))
        return schema.with_labels(rows) if name == "counts" else rows  # format 1 had none

    def pairs(self) -> "pl.LazyFrame":
        """The counts of bare verb–noun pairs, each with its `cluster`."""
        if self.require_build("counts").get("labelled"):
            return schema.bare_pairs(self.scan("counts"), "cluster")
        return self.scan("counts").select(*schema.PAIRS, "cluster")

    def table(self, name: str) -> "pl.DataFrame":
        """One of the tables that docs/formats.md describes, such as "associations"."""
        if name not in self._tables:
            self._tables[name] = self.scan(name).collect()
        return self._tables[name]

    @property
    def modalities(self) -> list[str]:
        if self.manifest:
            return list(self.manifest["modalities"])
        present = self.table("associations")["modality"].unique()
        return [name for name in schema.MODALITIES if name in present]

    def modality(self, name: str | None = None) -> str:
        """`name`, checked; by default combined, or the graph's only modality."""
        if not self.modalities:
            raise InputError(f"{self.path} holds no framekg associations.")
        require_choice(
            "For this graph, modality",
            chosen := (name or self.modalities[-1]).lower(),
            self.modalities,
        )
        return chosen

    @cached_property
    def _counts(self) -> dict[str, dict[str, int]]:
        return {
            kind: dict(self.table(f"{kind}s")[kind, "count"].iter_rows())
            for kind in ("verb", "noun")
        }

    def find(
        self, word: str, kinds: Iterable[str] = ("verb", "noun"), *, suggest: bool = True
    ) -> list[tuple[str, str]]:
        """What a typed word may be, as (kind, lemma), the likeliest first. Never empty."""
        from framekg.lexicon.morphology import candidates

        known = {kind: self._counts[kind] for kind in kinds}
        typed = word.encode(errors="replace").decode().lower().strip()
        found = [(kind, typed) for kind in known if typed in known[kind]]
        if len(found) < len(known):
            for kind in known.keys() - dict(found):
                lemmas = [lemma for lemma in candidates(typed, kind[0]) if lemma in known[kind]]
                found += [(kind, lemma) for lemma in lemmas[:1]]
        if not found:
            words = sorted(set().union(*known.values())) if suggest else []
            near = difflib.get_close_matches(typed[:50], words, 5, 0.75)
            advice = f" Did you mean: {', '.join(near)}?" if near else ""
            raise UnknownWordError(f"The graph has no {' or '.join(known)} {word[:80]!r}.{advice}")
        # The graph is about verbs, so a word is its verb unless the noun is far more common.
        return sorted(
            found,
            key=lambda one: (
                one[1] != typed,
                -known[one[0]][one[1]] * (4 if one[0] == "verb" else 1),
                one,
            ),
        )

    def lemma(self, word: str, kind: str = "verb") -> str:
        return self.find(word, [kind])[0][1]

    @cached_property
    def _clusters(self) -> dict[str, Cluster]:
        rows = self.table("clusters")["cluster", "name", "label", "synset", "members"].iter_rows()
        return {row[0]: Cluster(row[0], row[1], row[2], row[3], tuple(row[4])) for row in rows}

    def clusters(self) -> list[Cluster]:
        return list(self._clusters.values())

    def cluster(self, id: str) -> Cluster:
        if id not in self._clusters:
            raise UnknownWordError(f"The graph has no cluster {id[:80]!r}.")
        return self._clusters[id]

    def _associations(self, **only: object) -> list[Association]:
        roles: dict[tuple[str, ...], list[Role]] = {}
        key = schema.ASSOCIATION_KEYS
        for row in (
            self.scan("roles").filter(published=True, **only).collect().iter_rows(named=True)
        ):
            names = (row[name] for name in ("frame", "element", "confidence"))
            role = Role(row["slot"], row["preposition"], row["count"], tuple(row["nouns"]), *names)
            roles.setdefault(tuple(row[name] for name in key), []).append(role)
        rows = self.scan("associations").filter(published=True, **only)
        return [
            Association(
                verb,
                modality,
                self._clusters[cluster],
                weight,
                rank,
                count,
                tuple(nouns),
                tuple(roles.get((verb, modality, cluster), ())),
            )
            for verb, modality, cluster, weight, rank, count, nouns in rows.select(
                *key, "weight", "rank", "count", "nouns"
            )
            .collect()
            .iter_rows()
        ]

    def associations(
        self, *, modality: str | None = None, cluster: str | None = None
    ) -> list[Association]:
        """The published associations of one modality, by verb and rank."""
        only = {"cluster": self.cluster(cluster).id} if cluster else {}
        return self._associations(modality=self.modality(modality), **only)

    def _verbs(self, **only: str) -> list[Verb]:
        associations: dict[str, list[Association]] = {}
        frames: dict[str, list[Alignment]] = {}
        for association in self._associations(**only):
            associations.setdefault(association.verb, []).append(association)
        alignments = self.table("alignments").filter(True, **only)
        for verb, *alignment in alignments["verb", "frame", "confidence", "predicted"].iter_rows():
            frames.setdefault(verb, []).append(Alignment(*alignment))
        rows = self.table("verbs").filter(True, **only)["verb", "count", "sps", "community"]
        return [
            Verb(
                verb,
                count,
                sps,
                community,
                tuple(frames.get(verb, ())),
                tuple(associations.get(verb, ())),
            )
            for verb, count, sps, community in rows.iter_rows()
        ]

    def verbs(self) -> list[Verb]:
        return self._verbs()

    def verb(self, word: str) -> Verb:
        """A verb with its frames and roles. Any form of it will do: "Killed" finds "kill"."""
        return self._verbs(verb=self.lemma(word))[0]

    def noun(self, word: str) -> Noun:
        """A noun with its clusters and the verbs that select it most."""
        import polars as pl

        lemma = self.lemma(word, "noun")
        keys = ["verb", "slot", "preposition", "cluster"]
        if self.has_table("counts"):
            seen = self.scan("counts").filter(noun=lemma).group_by(keys).agg(pl.col("count").sum())
        else:
            named = self.scan("roles").filter(pl.col("nouns").list.contains(lemma))
            seen = named.select(*keys, count=pl.lit(None, pl.Int64)).unique()
        weights = self.scan("associations").filter(pl.col("weight") > 0, modality=self.modality())
        strength = pl.col("count").fill_null(1) ** 0.7 * pl.col("weight")
        rows = seen.join(weights.select("verb", "cluster", "weight"), on=["verb", "cluster"]).sort(
            -strength, *keys
        )
        best = rows.select(Selection.__dataclass_fields__.keys()).head(_VERBS_OF_A_NOUN).collect()
        memberships = self.table("memberships").filter(noun=lemma)["cluster", "weight"]
        count, synset = self.table("nouns").filter(noun=lemma)["count", "synset"].row(0)
        return Noun(
            lemma,
            count,
            synset,
            tuple((self._clusters[cluster], weight) for cluster, weight in memberships.iter_rows()),
            tuple(Selection(*row) for row in best.iter_rows()),
        )

    def examples(self, verb: str) -> "pl.DataFrame":
        """Source sentences for each of a verb's roles, from a build made with `examples=True`."""
        return self.scan("examples").filter(verb=self.lemma(verb)).collect()

    @property
    def is_indexed(self) -> bool:
        from framekg.sparql import index

        return index.exists((self.rdf_path,))

    def store(self, *more: PathLike) -> "pyoxigraph.Store":
        """The graph and any `more` RDF files as a read-only store, indexed on first use."""
        from framekg.sparql import index

        files = (self.rdf_path, *(Path(path).absolute() for path in more))
        stamp = index.stamp(files)
        if files not in self._stores or self._stores[files][0] != stamp:
            self._stores[files] = stamp, index.open_store(files)
        return self._stores[files][1]

    def query(
        self,
        query: str | Path,
        bindings: Mapping[str, Any] | None = None,
        *,
        with_files: Iterable[PathLike] = (),
    ) -> "Answer":
        """Run SPARQL text, a named query or a `Path`. Our prefixes are declared already.

        SELECT gives `Solutions`, ASK a bool, and CONSTRUCT and DESCRIBE `Triples`.
        """
        from framekg.sparql import queries, results

        text, store = queries.text_of(query), self.store(*with_files)
        text = queries.bind(text, bindings or {}, partial(results.same_word, store))
        own = self.manifest["namespace"] if self.manifest else None
        return results.answer(store, text, own)

    def to_rdflib(self) -> "rdflib.Graph":
        from framekg.rdf import syntaxes

        return syntaxes.to_rdflib(syntaxes.parse(self.rdf_path))
