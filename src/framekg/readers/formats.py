"""The table of formats. A file's is the one asked for, or that of its signature or ending."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from framekg.errors import InputError
from framekg.files import PathLike
from framekg.readers import (
    conllu,
    delimited,
    markdown,
    nested,
    office,
    pdf,
    prose,
    rasp,
    subtitles,
    tei,
    vertical,
    webpage,
)
from framekg.readers.gathering import Gatherer, office_parts
from framekg.readers.shards import Shard
from framekg.readers.sources import NotACorpusError, Source
from framekg.readers.tables import Table, Wanted, named_columns
from framekg.readers.wrapping import Record


@dataclass(frozen=True)
class Format:
    """It holds one of `prose`, `tables` and `parses`."""

    title: str
    endings: str = ""
    magic: Callable[[Source, bytes], object] | None = None  # a signature in its first bytes
    signature: Callable[[str], object] | None = None  # or in its first text
    prose: Callable[[Source, Counter[str]], Iterable[Record]] | None = None
    tables: Callable[[Source, Wanted], Iterator[Table]] | None = None
    parses: Callable[[Source, str, bool], Iterable[Shard]] | None = None  # modality; small shards


def _starts(mark: bytes) -> Callable[[Source, bytes], bool]:
    return lambda source, start: start.startswith(mark)


def _office(part: str) -> Callable[[Source, bytes], bool]:
    return lambda source, start: start.startswith(b"PK\x03\x04") and part in office_parts(source)


def _root(names: str) -> Callable[[str], object]:
    prolog = r"\s*(?:<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>\s*)*+"
    return re.compile(rf"{prolog}<(\w+:)?({names})[\s>]", re.I | re.S).match


def _docbin(source: Source, modality: str, small: bool) -> list[Shard]:
    return [Shard("docbin", modality, source.name, [source.whole()], [1])]


FORMATS = {
    "parquet": Format("Parquet", ".parquet", _starts(b"PAR1"), tables=nested.read_parquet),
    "pdf": Format("PDF", ".pdf", _starts(b"%PDF-"), prose=pdf.read),
    "word": Format("Word", ".docx", _office("word"), prose=office.read_word),
    "excel": Format("Excel", ".xlsx .xlsm", _office("xl"), tables=office.read_excel),
    "docbin": Format("spaCy DocBin", ".spacy", _starts(b"x\x9c"), parses=_docbin),
    "bnc": Format("BNC XML", signature=_root("bncDoc"), prose=tei.read_bnc),
    "tei": Format("TEI", ".tei", signature=_root(r"TEI|TEI\.2|teiCorpus"), prose=tei.read),
    "rasp-xml": Format("RASP XML", signature=_root("rasp"), parses=rasp.xml_shards),
    "html": Format(
        "HTML",
        ".html .htm .xhtml",
        signature=lambda head: _root("html")(head) or re.match(r"(?i)\s*<!doctype html", head),
        prose=webpage.read,
    ),
    "conll": Format(
        "CoNLL",
        ".conllu .conllup .cupt .conll .conllx",
        signature=conllu.recognise,
        parses=conllu.shards,
    ),
    "rasp": Format("RASP", ".rasp", signature=rasp.recognise, parses=rasp.shards),
    "subtitles": Format(
        "subtitles",
        ".srt .vtt .ass .ssa",
        signature=re.compile(r"\s*(WEBVTT|\[Script Info\]|\d+\s*\n[\d:,.]+ --> )").match,
        prose=subtitles.read,
    ),
    "vertical": Format("vertical", ".vrt .vert", signature=vertical.recognise, prose=vertical.read),
    "jsonl": Format("JSON Lines", ".jsonl .ndjson", tables=nested.read_lines),
    "json": Format(
        "JSON", ".json", signature=re.compile(r'\s*(\[\s*)?{\s*"').match, tables=nested.read_json
    ),
    "csv": Format("CSV", ".csv", tables=partial(delimited.read, usual=",")),
    "tsv": Format("TSV", ".tsv .tab", tables=partial(delimited.read, usual="\t")),
    "markdown": Format("Markdown", ".md .markdown", prose=markdown.read),
    "text": Format("text", prose=prose.read),
}
_BY_ENDING = {ending: one for one in FORMATS.values() for ending in one.endings.split()}
# Rows of text show a table in a file of any other ending; else it is text.
UNMARKED = Format("text", prose=prose.read, tables=delimited.read)
_REFUSED = {
    b"\xd0\xcf\x11\xe0": (
        "an old or encrypted Word or Excel file",
        "Save it as .docx or .xlsx, with no password.",
    ),
    b"PK\x03\x04": ("a document of an unknown kind", "Save it as .docx, .xlsx or plain text."),
    b"{\\rtf": ("an RTF document", "Save it as .docx or plain text."),
}


def named(name: str) -> Format:
    """By its name, or by one of its endings."""
    key = name.lower().lstrip(".")
    if found := FORMATS.get("text" if key == "txt" else key) or _BY_ENDING.get(f".{key}"):
        return found
    raise InputError(f"--input-format must be one of {', '.join(sorted(FORMATS))}; got {name!r}.")


def format_of(source: Source) -> Format:
    start, by_ending = source.start(8), _BY_ENDING.get(source.ending)
    if found := next(
        (one for one in FORMATS.values() if one.magic and one.magic(source, start)), None
    ):
        return found
    for mark, refusal in _REFUSED.items():
        if start.startswith(mark):
            raise NotACorpusError(source.name, *refusal)
    if by_ending and by_ending.magic and start:
        return by_ending
    if not (head := source.head()).strip() and not any(line.strip() for line in source.lines()):
        raise NotACorpusError(source.name, "empty", "Check the path.")
    if by_ending and not (by_ending.tables and conllu.recognise(head)):
        return by_ending
    if found := next(
        (one for one in FORMATS.values() if one.signature and one.signature(head)), None
    ):
        return found
    if source.ending == ".xml" or re.match(r"\s*<(\?xml|!DOCTYPE)", head):
        raise NotACorpusError(
            source.name,
            "markup of an unknown kind",
            "Give --input-format tei or html, or save its text.",
        )
    return UNMARKED


def read_columns(
    path: PathLike, required: Sequence[str], optional: Sequence[str] | None = ()
) -> pl.DataFrame:
    """Named columns of a table in any of the formats, as text, with each row's `LINE`."""
    with Gatherer() as gatherer:
        read = format_of(source := gatherer.single(path)).tables
        tables = (
            list(read(source, Wanted([*required, *(optional or ())], surely=True))) if read else []
        )
        if not tables:
            raise source.error(f"expected a table whose header names {', '.join(required)}.")
        fitting = [table for table in tables if set(required) <= set(table.columns)]
        return pl.concat(
            [named_columns(table, required, optional) for table in fitting or tables],
            how="diagonal",
        )


def read_words(path: PathLike) -> list[str]:
    """A file with one word on each line."""
    with Gatherer() as gatherer:
        lines = [line.strip().strip('",;').lower() for line in gatherer.single(path).lines()]
    return [" ".join(line.split()) for line in lines if line and not line.startswith("#")]
