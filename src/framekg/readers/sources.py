"""One file as bytes and as text, whatever it is compressed with."""

import bz2
import gzip
import hashlib
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

import chardet
import numpy as np

from framekg.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_RECORD = 10_000_000  # characters in one line, sentence or cell
MAX_WHOLE_FILE = 1_000_000_000  # bytes in a format that cannot be read piece by piece
# Text packs to a fifth or so. Past the first figure, packing by more than the second is refused.
FREELY_UNPACKED, MAX_PACKING = 100_000_000, 300
_PREFIX, _ENCODING_SAMPLE = 1 << 17, 16_000_000
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_UNPACKERS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ",): lzma.open,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): zstd.open,
}
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


class NotACorpusError(InputError):
    """Empty, binary or foreign: an error for a named file, a reported skip inside a folder."""

    def __init__(self, name: str, reason: str, advice: str) -> None:
        super().__init__(f"{name} is {reason}. {advice}")
        self.reason = reason


class _Bounded(io.RawIOBase):
    """Unpacked bytes, up to the source's limit."""

    def __init__(self, stream: Any, source: "Source") -> None:
        self._stream, self._source, self._read = stream, source, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._read += (size := int(self._stream.readinto(buffer)))
        self._source.check_unpacked(self._read)
        return size


@dataclass
class Source:
    """One file on disk, which can be opened any number of times."""

    path: Path
    name: str  # as messages give it
    label: str  # as builds record it, with no local path
    found: bool = False  # inside a folder or an archive, rather than named
    given_encoding: str | None = None
    raw: IO[bytes] | None = field(default=None, repr=False)

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {problem}")

    def too_long(self, line: int) -> InputError:
        return self.error(f"a record is over {MAX_RECORD:,} characters. Split it into lines.", line)

    def check_unpacked(self, size: int) -> None:
        if size > max(FREELY_UNPACKED, MAX_PACKING * self.size):
            raise self.error(
                f"it unpacks to over {MAX_PACKING} times its size. "
                "If that is meant, unpack it first."
            )

    @cached_property
    def ending(self) -> str:
        name = PurePath(self.label.lower())
        return (name.with_suffix("") if name.suffix in _COMPRESSED else name).suffix

    @cached_property
    def size(self) -> int:
        return self.path.stat().st_size

    @contextmanager
    def stored(self) -> Iterator[IO[bytes]]:
        """The bytes as they lie on disk."""
        try:
            with self.path.open("rb") as self.raw:
                yield self.raw
        except _DAMAGE as error:
            reason = getattr(error, "strerror", None) or error
            raise self.error(f"cannot be read ({reason}). Check that it is whole.") from error

    def sha256(self) -> str:
        with self.stored() as raw:
            if self.size < _PREFIX:  # file_digest's buffer would cost more than the hash
                return hashlib.sha256(raw.read()).hexdigest()
            return hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload,no-any-return]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.stored() as raw:
            magic = raw.read(7)
            raw.seek(0)
            unpack = next(
                (one for marks, one in _UNPACKERS.items() if magic.startswith(marks)), None
            )
            yield io.BufferedReader(_Bounded(unpack(raw), self), 1 << 16) if unpack else raw

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            content = stream.read(min(size, _PREFIX))
            return content + stream.read(size - _PREFIX) if len(content) == _PREFIX else content

    def whole(self) -> bytes:
        content = bytearray()
        with self.open() as stream:
            while block := stream.read(_PREFIX):
                content += block
                if len(content) > MAX_WHOLE_FILE:
                    raise self.error(f"it is over {MAX_WHOLE_FILE:,} bytes. Split it.")
        return bytes(content)

    @cached_property
    def encoding(self) -> str:
        if self.given_encoding:
            return self.given_encoding
        sample = self.start(_ENCODING_SAMPLE + 1).replace(b"\x1b", b" ")  # colour codes are text
        options = {
            "max_bytes": _ENCODING_SAMPLE,
            "include_encodings": _ENCODINGS,
            "compat_names": False,
        }
        found = chardet.detect(sample, **options)["encoding"]  # type: ignore[arg-type]
        if found is None:
            raise NotACorpusError(
                self.name, "not text", "Save it as plain text or CSV, or give --encoding."
            )
        if found == "cp1252" and not sample.decode(errors="ignore").isascii():
            raise self._undecodable("utf-8")  # partly UTF-8, so either reading would garble words
        return "utf-8" if found == "ascii" else found

    def _undecodable(self, encoding: str) -> InputError:
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding, "replace")
            lines = iter(lambda: text.readline(MAX_RECORD), "")
            line = next((number for number, one in enumerate(lines, 1) if "\ufffd" in one), None)
        return self.error(
            f"it mixes encodings, or is not {encoding}. Mend it, or give "
            "--encoding, such as cp1252.",
            line,
        )

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        encoding = self.encoding
        try:
            with self.open() as stream:
                yield io.TextIOWrapper(stream, encoding)
        except UnicodeError as error:
            raise self._undecodable(encoding) from error

    def head(self) -> str:
        """Enough of the text to tell its format."""
        with self.text() as text:
            return text.read(100_000) + text.readline(MAX_RECORD)

    def whole_text(self) -> str:
        with self.text() as text:
            parts, size = [], 0
            while part := text.read(_PREFIX):
                parts.append(part)
                if (size := size + len(part)) > MAX_WHOLE_FILE:
                    raise self.error(f"it is over {MAX_WHOLE_FILE:,} characters. Split it.")
        return "".join(parts)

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
