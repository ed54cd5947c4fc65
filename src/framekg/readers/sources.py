"""Paths to readable files: folders, standard input, compression and encodings."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, cast

import chardet
import numpy as np

from framekg.errors import InputError
from framekg.files import PathLike

MAX_RECORD = 10_000_000  # characters in one line, sentence or cell
MAX_WHOLE_FILE = 1_000_000_000  # bytes in a format that cannot be read piece by piece
_ENCODING_SAMPLE = 16_000_000
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_COMPRESSED = (".gz", ".bz2", ".xz")


class NotACorpusError(InputError):
    """Empty, binary or foreign: an error for a named file, a reported skip inside a folder."""

    def __init__(self, name: str, reason: str, advice: str) -> None:
        super().__init__(f"{name} is {reason}. {advice}")
        self.reason = reason


@dataclass
class Source:
    """One file, on disk or in a zip archive, which can be opened any number of times."""

    path: Path
    name: str  # as messages give it
    label: str  # as builds record it, with no local path
    found: bool = False  # inside a folder or an archive, rather than named
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None
    raw: IO[bytes] | None = field(default=None, repr=False)

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {problem}")

    @property
    def ending(self) -> str:
        name = PurePath(self.label.lower())
        return (name.with_suffix("") if name.suffix in _COMPRESSED else name).suffix

    @property
    def size(self) -> int:
        return self.member[1].file_size if self.member else self.path.stat().st_size

    @contextmanager
    def stored(self) -> Iterator[IO[bytes]]:
        """The bytes as they lie on disk."""
        try:
            with (
                self.member[0].open(self.member[1]) if self.member else self.path.open("rb") as raw
            ):
                self.raw = raw
                yield raw
        except UnicodeError as error:
            raise self.error("it mixes encodings or is cut short. Save it as UTF-8.") from error
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            reason = getattr(error, "strerror", None) or error
            raise self.error(f"cannot be read ({reason}). Check that it is whole.") from error

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.stored() as raw:
            magic = raw.read(10)
            raw.seek(0)
            if magic.startswith(b"\x1f\x8b"):
                yield cast(IO[bytes], gzip.open(raw))  # noqa: SIM115
            elif magic.startswith(b"BZh") and magic[3:4].isdigit():
                yield bz2.open(raw)  # noqa: SIM115
            elif magic.startswith(b"\xfd7zXZ"):
                yield lzma.open(raw)  # noqa: SIM115
            else:
                yield raw

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def whole(self) -> bytes:
        with self.open() as stream:
            content = bytearray()
            while block := stream.read(1 << 24):
                content += block
                if len(content) > MAX_WHOLE_FILE:
                    raise self.error(f"it is over {MAX_WHOLE_FILE:,} bytes. Split it.")
        return bytes(content)

    @cached_property
    def encoding(self) -> str:
        found = chardet.detect(
            self.start(_ENCODING_SAMPLE + 1),
            max_bytes=_ENCODING_SAMPLE,
            include_encodings=_ENCODINGS,
            compat_names=False,
        )["encoding"]
        if found is None:
            raise NotACorpusError(self.name, "not text", "Save or unpack it as plain text or CSV.")
        return "utf-8" if found == "ascii" else found

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        encoding = self.encoding
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding)

    @cached_property
    def head(self) -> str:
        """Enough of the text to tell its format."""
        with self.text() as text:
            return text.read(100_000) + text.readline(MAX_RECORD)

    def too_long(self, line: int) -> InputError:
        return self.error(f"a record is over {MAX_RECORD:,} characters. Split it into lines.", line)

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD + 2), ""), 1):
                if len(line) > MAX_RECORD + 1:
                    raise self.too_long(number)
                yield line

    def _utf8(self, size: int) -> Iterator[bytes]:
        """The text as UTF-8 with line feeds, which spares a file that is so the round trip."""
        if self.encoding == "utf-8" and b"\r" not in self.start(100_000):
            with self.open() as stream:
                yield from iter(lambda: stream.read(size), b"")
        else:
            with self.text() as text:
                yield from iter(lambda: text.read(size).encode(), b"")

    def blocks(self, size: int, opening: bytes) -> Iterator[tuple[int, bytes]]:
        """Pieces of about `size` bytes, cut before lines that start so, and their first lines."""
        line, rest = 1, b""
        for more in self._utf8(size):
            cut = more.rfind(b"\n" + opening) + 1
            if cut:
                block, rest = b"".join([rest, memoryview(more)[:cut]]), b""
                yield line, block
                line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            rest += more[cut:]
            if len(rest) > MAX_RECORD:
                raise self.too_long(line)
        yield line, rest


def _hidden(parts: tuple[str, ...]) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _members(source: Source, stack: ExitStack, skip: list[tuple[str, str]]) -> Iterator[Source]:
    with source.stored() as raw:
        zipped = raw.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
        archive = stack.enter_context(zipfile.ZipFile(source.path)) if zipped else None
    # Word and Excel files are zip archives too; they are refused later, as not text.
    if archive is None or {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        yield source
        return
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        name, label = f"{source.name}/{entry.filename}", f"{source.label}/{entry.filename}"
        if entry.flag_bits & 1 or entry.compress_type not in (0, 8, 12, 14):
            raise InputError(f"{name} is encrypted or packed by a rare method. Unpack it first.")
        if _hidden(PurePath(entry.filename).parts):
            skip.append((name, "hidden"))
        elif not entry.is_dir():
            yield Source(source.path, name, label, True, (archive, entry))


def _walk(folder: Path, skip: list[tuple[str, str]]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    visited = {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        for name in sorted(folders + names):
            path = Path(parent, name)
            if _hidden((name,)):
                reason = "hidden"
            elif (path / "manifest.json").is_file() and (path / "frames.ttl").is_file():
                reason = "a build folder"
            elif path.resolve() in visited:
                reason = "a link to what was read already"
            elif path.is_dir() or path.is_file():
                visited.add(path.resolve())
                yield from [path] * path.is_file()
                continue
            else:
                reason = "not a file"
            skip.append((str(path), reason))
            if name in folders:
                folders.remove(name)
        folders.sort()


def _printable(name: object) -> str:
    return os.fsencode(str(name)).decode(errors="replace")


def single(given: PathLike, stack: ExitStack) -> Source:
    """One named file. "-" is standard input, which is copied to disk to be read twice."""
    path = Path(given)
    if path.is_file() and given != "-":
        return Source(path, _printable(path), _printable(path.name))
    if given != "-" and (path.is_dir() or not path.exists()):
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}. Check the path.")
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
    with copy.open("wb") as file:
        shutil.copyfileobj(
            sys.stdin.buffer if given == "-" else stack.enter_context(path.open("rb")), file
        )
    return Source(copy, "standard input" if given == "-" else str(path), "stdin")


def expand(given: PathLike, stack: ExitStack, skip: list[tuple[str, str]]) -> list[Source]:
    """The files behind one input, in name order. Names and reasons of others go into `skip`."""
    path = Path(given)
    if path.is_dir() and given != "-":
        top = Path(path.resolve().name)
        files = [
            Source(
                file, _printable(file), _printable((top / file.relative_to(path)).as_posix()), True
            )
            for file in _walk(path, skip)
        ]
    else:
        files = [single(given, stack)]
    sources = [member for file in files for member in _members(file, stack, skip)]
    if not sources:
        raise InputError(f"{path} holds no files. Check the path.")
    return sources
