"""Each file of a run to its reader, and on to shards."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote_plus

import polars as pl

from framekg.readers import columns, counted, formats, pictures, plain, prose, wrapping
from framekg.readers.shards import Shard
from framekg.readers.sources import NotACorpusError, Source
from framekg.readers.tables import SEVERAL, Table, Wanted, heading
from framekg.readers.wrapping import Record
from framekg.schema import OCCURRENCES

Role = Literal["input", "captions", "tags"]
Opened = tuple[str, Iterable[Shard | pl.DataFrame]]  # how it is read, and its shards or counts


@dataclass
class Reader:
    """Opens the files of one run, which share what was skipped and which uploads were seen."""

    column: str | None = None
    input_format: str | None = None
    labelled: bool = False  # labelling is slow, so it gets smaller shards
    sentences_only: bool = False
    skipped: Counter[str] = field(default_factory=Counter)
    uploads: pictures.Uploads = field(default_factory=pictures.Uploads)

    def open(self, source: Source, role: Role) -> Opened:
        form = formats.named(self.input_format) if self.input_format else formats.format_of(source)
        name, items = self._open(source, role, form)
        if self.sentences_only and name.startswith(("counts", "tags", "RASP XML")):
            raise NotACorpusError(source.name, f"without sentences ({name})", "Give it to `count`.")
        usual = form.magic or source.encoding.startswith("utf-8")
        return name if usual else f"{name}, {source.encoding}", items

    def _open(self, source: Source, role: Role, form: formats.Format) -> Opened:
        modality = "text" if role == "input" else "visual"
        names = [
            *columns.KNOWN,
            *([heading(self.column)] if self.column and not self.column.isdecimal() else []),
        ]
        tables = (
            list(form.tables(source, Wanted(names, self.column, role == "tags")))
            if form.tables
            else []
        )
        is_plain = form.prose is prose.read
        if role == "tags" and (columns.is_bare_tags(tables[0]) if tables else is_plain):
            tables = [
                Table(source, "lines", ["1"], lambda: enumerate(zip(source.lines()), 1), False)
            ]
        if tables:
            return self._tables(tables, role)
        if role == "tags":
            raise NotACorpusError(
                source.name,
                f"{form.title}, which holds no tags",
                "Give a table, or a picture's tags a line.",
            )
        if form.parses:
            return form.title, form.parses(source, modality, self.labelled)
        if not form.prose:
            raise NotACorpusError(source.name, "empty", "Check the path.")
        if role == "captions" and is_plain:
            lines = (one for one in prose.lines(source, self.skipped) if one[1].strip())
            return "captions", self._text(source, lines, modality)
        return form.title, self._text(source, form.prose(source, self.skipped), modality)

    def _text(self, source: Source, records: Iterable[Record], modality: str) -> Iterator[Shard]:
        return plain.shards(source, records, modality, small=self.labelled)

    def _tables(self, tables: list[Table], role: Role) -> Opened:
        """Of a workbook's sheets, those that hold something."""
        opened, errors = list[Opened](), list[NotACorpusError]()
        for table in tables:
            try:
                opened.append(self._table(table, role))
                self.skipped["title lines above a table"] += table.titles
            except columns.NoColumnError as error:
                errors.append(error)
        if not opened:
            raise errors[0]
        self.skipped["sheets without text"] += len(errors)
        return "; ".join(name for name, _ in opened), (
            item for _, items in opened for item in items
        )

    def _table(self, table: Table, role: Role) -> Opened:
        if set(OCCURRENCES) <= set(table.columns) and not self.column:
            raise NotACorpusError(
                table.source.name, "the output of `label`", "Give the text that it came from."
            )
        if {"verb", "noun"} <= set(table.columns) and not self.column:
            return f"counts, {table.format}", map(counted.read, [table])
        yfcc = None if table.has_header else pictures.YFCC_COLUMNS.get(len(table.columns))
        if yfcc and role == "captions":
            column = columns.chosen(table, self.column) if self.column else yfcc[1] - 1
            texts = ((line, unquote_plus(text)) for line, text in self._texts(table, column))
            return "captions, YFCC100M", self._text(table.source, texts, "visual")
        if yfcc:
            return "tags, YFCC100M", pictures.shards(table, *yfcc, self.uploads, self.skipped)
        if role == "tags" or (role == "input" and not self.column and columns.holds_tags(table)):
            tags = columns.chosen(table, self.column) if self.column else columns.of_tags(table)
            unnamed = 1 if not table.has_header and tags == 2 else None
            owner = table.find(pictures.OWNER_COLUMNS) if table.has_header else unnamed
            return f"tags, {table.format}", pictures.shards(
                table, owner, tags, self.uploads, self.skipped
            )
        column = columns.chosen(table, self.column) if self.column else columns.of_text(table)
        visual = role == "captions" or columns.holds_captions(table, column)
        name = f"{'captions' if visual else 'text'}, {table.format}, column {table.columns[column]}"
        return name, self._text(
            table.source, self._texts(table, column), "visual" if visual else "text"
        )

    def _texts(self, table: Table, column: int) -> Iterator[Record]:
        for line, (cell,) in table.cells(column):
            if not cell.strip():
                self.skipped["rows without text"] += 1
            for value in filter(str.strip, cell.split(SEVERAL)):
                yield from wrapping.unwrapped(line, value)
