"""Telling what a file holds, and handing it to its reader."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from framekg.readers import conllu, counted, markup, pictures, plain, rasp
from framekg.readers.delimited import heading
from framekg.readers.shards import Shard
from framekg.readers.sources import NotACorpusError, Source
from framekg.readers.tables import Table, open_table

Role = Literal["input", "captions", "tags"]
Opened = tuple[str, Iterable[Shard | pl.DataFrame]]  # the format's name, and its shards or counts

_CAPTION_COLUMNS = ("caption", "captions")
_TEXT_COLUMNS = ("text", "sentence", "sentences", "paragraph", "body", "content")
_OTHER_COLUMNS = ("id", "image", "image_id", "description", "review", "comment", "abstract")
_MEDIA = re.compile(r"\.(jpe?g|png|gif|webp|avi|mp4|mov|webm)(#\d+)?$", re.IGNORECASE)


@dataclass
class Reader:
    """Opens the files of one run, which share what was skipped and which uploads were seen."""

    column: str | None = None
    labelled: bool = False  # labelling is slow, so it gets smaller shards
    sentences_only: bool = False
    skipped: Counter[str] = field(default_factory=Counter)
    uploads: pictures.Uploads = field(default_factory=pictures.Uploads)

    def open(self, source: Source, role: Role) -> Opened:
        name, items = self._open(source, role)
        if self.sentences_only and name.startswith(("counts", "tags", "YFCC100M", "RASP XML")):
            raise NotACorpusError(source.name, f"without sentences ({name})", "Give it to `count`.")
        return name, items

    def _text(
        self, source: Source, records: Iterable[plain.Record], modality: str
    ) -> Iterator[Shard]:
        return plain.shards(source, records, modality, small=self.labelled)

    def _open(self, source: Source, role: Role) -> Opened:
        modality = "text" if role == "input" else "visual"
        magic = source.start(4)
        if magic and (source.ending == ".spacy" or magic[:2] == b"x\x9c"):
            return "spaCy DocBin", [Shard("docbin", modality, source.name, [source.whole()], [1])]
        if magic != b"PAR1":
            if not source.head.strip() and not any(line.strip() for line in source.lines()):
                raise NotACorpusError(source.name, "empty", "Check the path.")
            if role != "tags" and (parsed := self._annotated(source, modality)):
                return parsed
        names = [
            *(counted.REQUIRED + _CAPTION_COLUMNS + _TEXT_COLUMNS + _OTHER_COLUMNS),
            *(pictures.TAG_COLUMNS + pictures.OWNER_COLUMNS),
            *([heading(self.column)] if self.column and not self.column.isdecimal() else []),
        ]
        table = open_table(source, names, surely=role == "tags")
        if role == "tags" and (table is None or _is_bare_tags(table)):
            lines = source.lines
            table = Table(source, "lines", ["1"], lambda: enumerate(zip(lines()), 1), False)
        if table is not None:
            self.skipped["title lines above a table"] += table.titles
            return self._table(table, role)
        if role == "captions":
            captions = ((n, line) for n, line in enumerate(source.lines(), 1) if line.strip())
            return "captions", self._text(source, ((n, c.strip()) for n, c in captions), modality)
        return "text", self._text(source, plain.paragraphs(source), modality)

    def _annotated(self, source: Source, modality: str) -> Opened | None:
        if re.match(r"\s*<(\?xml|!DOCTYPE|!--|bncDoc|rasp|html|TEI)", source.head, re.IGNORECASE):
            if "<rasp" in source.head:
                return "RASP XML", rasp.shards(source, modality, xml=True)
            if "<bncDoc" in source.head:
                return "BNC XML", self._text(source, markup.bnc_sentences(source), modality)
            advice = "Of XML, framekg reads the BNC's and RASP's. Save the text as plain text."
            raise NotACorpusError(source.name, "markup of an unknown kind", advice)
        if conllu.recognise(source):
            return "CoNLL-U", conllu.shards(source, modality, small=self.labelled)
        if rasp.recognise(source):
            return "RASP", rasp.shards(source, modality, xml=False)
        return None

    def _table(self, table: Table, role: Role) -> Opened:
        if {"verb", "noun"} <= set(table.columns) and not self.column:
            return f"counts, {table.format}", [counted.read(table)]
        yfcc = None if table.has_header else pictures.YFCC_COLUMNS.get(len(table.columns))
        if yfcc and role != "captions":
            return "YFCC100M", pictures.shards(table, *yfcc, self.uploads, self.skipped)
        if role == "tags" or (role == "input" and not self.column and _holds_tags(table)):
            tags = self._chosen(table) if self.column else _tag_column(table)
            unnamed = 1 if not table.has_header and tags == 2 else None
            owner = table.find(pictures.OWNER_COLUMNS) if table.has_header else unnamed
            shards = pictures.shards(table, owner, tags, self.uploads, self.skipped)
            return f"tags, {table.format}", shards
        column = self._chosen(table) if self.column else _text_column(table)
        visual = role == "captions" or _holds_captions(table, column)
        name = f"{'captions' if visual else 'text'}, {table.format}, column {table.columns[column]}"
        texts = self._texts(table, column)
        return name, self._text(table.source, texts, "visual" if visual else "text")

    def _chosen(self, table: Table) -> int:
        numbers = [str(number + 1) for number in range(len(table.columns))]
        for names in (table.columns, numbers):
            if heading(self.column or "") in names:
                return names.index(heading(self.column or ""))
        raise table.source.error(f"no column {self.column!r}. It has: {', '.join(table.columns)}.")

    def _texts(self, table: Table, column: int) -> Iterator[plain.Record]:
        for line, (cell,) in table.cells(column):
            if not cell.strip():
                self.skipped["rows without text"] += 1
            elif "\n" not in cell:
                yield line, cell
            else:
                parts = re.split(r"\n\s*\n" if plain.wrap_width(cell) else r",?\n", cell)
                yield from ((line, " ".join(part.split())) for part in parts if part.strip())


def _prose_columns(table: Table, words: float) -> list[int]:
    samples = enumerate(map(table.sample, range(len(table.columns))))
    filled = ((at, [cell for cell in cells if cell.strip()]) for at, cells in samples)
    return [
        at for at, cells in filled if cells and len(" ".join(cells).split()) >= words * len(cells)
    ]


def _text_column(table: Table) -> int:
    named = [
        at for at, name in enumerate(table.columns) if name in _CAPTION_COLUMNS + _TEXT_COLUMNS
    ]
    found = named or _prose_columns(table, 3) or _prose_columns(table, 1.5)
    if len(found) == 1 or len(table.columns) == 1:
        return found[0] if found else 0
    if not found and table.source.found:
        raise NotACorpusError(table.source.name, "a table without text", "")
    choices = ", ".join(table.columns[at] for at in found or range(len(table.columns)))
    raise table.source.error(f"cannot tell which column holds the text. Give --column: {choices}.")


def _holds_captions(table: Table, column: int) -> bool:
    """Captions are named so, or follow ids that name a media file or that repeat."""
    if table.columns[column] in _CAPTION_COLUMNS:
        return True
    ids = [key.strip() for key in table.sample(0)] if column else []
    repeat = not table.has_header and len(table.columns) == 2 and len(set(ids)) < 0.8 * len(ids)
    return repeat or any(map(_MEDIA.search, ids))


def _holds_tags(table: Table) -> bool:
    if table.has_header:
        has_text = table.find(_CAPTION_COLUMNS + _TEXT_COLUMNS) is not None
        tags = table.find(pictures.TAG_COLUMNS)
        return tags is not None and not has_text and set(_prose_columns(table, 3)) <= {tags}
    cells = " ".join(table.sample(len(table.columns) - 1))
    return len(re.findall(r",\S", cells)) > cells.count(" ") / 2 and len(table.columns) in (2, 3)


def _is_bare_tags(table: Table) -> bool:
    """Whether a headerless table's separators only part tags, with no id or owner before them."""
    if table.has_header or table.separator == "\t":
        return False
    if any(re.search("[,;|]| .* ", cell) for cell in table.sample(len(table.columns) - 1)):
        return False
    ids = table.sample(0)
    if len(table.columns) > 1 and all(re.search(r"\d", key) for key in ids):
        raise table.source.error(
            "cannot tell ids and owners from tags. Add a header: id,user,tags."
        )
    return True


def _tag_column(table: Table) -> int:
    named = table.find(pictures.TAG_COLUMNS)
    lists = [at for at in range(len(table.columns)) if "," in "".join(table.sample(at))]
    named = lists[0] if named is None and len(lists) == 1 else named
    if named is None and len(table.columns) > (1 if table.has_header else 3):
        raise table.source.error(
            f"cannot tell which column holds the tags. Give --column: {', '.join(table.columns)}."
        )
    return len(table.columns) - 1 if named is None else named
