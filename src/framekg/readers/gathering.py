"""The files behind the inputs: folders, archives and standard input, with each file once."""

import codecs
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO

from framekg.errors import InputError
from framekg.files import PathLike
from framekg.readers.sources import Source

MAX_NESTING, MAX_MEMBERS = 3, 1_000_000


def _hidden(parts: tuple[str, ...]) -> bool:
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in parts)


def _printable(name: object) -> str:
    return os.fsencode(str(name)).decode(errors="replace")


def _checked(encoding: str | None) -> str | None:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"--encoding {encoding!r} is unknown. Try utf-8, utf-16 or cp1252."
        ) from None
    name = encoding and codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name


class Gatherer(ExitStack):
    """Holds the temporary copies. Names and reasons of what is passed over go into `skipped`."""

    def __init__(
        self, skipped: list[tuple[str, str]] | None = None, encoding: str | None = None
    ) -> None:
        super().__init__()
        self._skipped, self._encoding = [] if skipped is None else skipped, _checked(encoding)
        self._seen, self._copies, self._unpacked = set[tuple[int, int]](), 0, 0

    @cached_property
    def _scratch(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory()))

    def _copy(self, stream: IO[bytes]) -> Path:
        """Copies are numbered, so no name from an archive ever becomes a path."""
        self._copies += 1
        with (path := self._scratch / str(self._copies)).open("wb") as file:
            shutil.copyfileobj(stream, file)
        return path

    def single(self, given: PathLike) -> Source:
        """One named file. "-" is standard input, which is copied to disk to be read twice."""
        path = Path(given)
        if given == "-":
            return Source(
                self._copy(sys.stdin.buffer), "standard input", "stdin", False, self._encoding
            )
        if path.is_file():
            return Source(path, _printable(path), _printable(path.name), False, self._encoding)
        if path.is_dir() or not path.exists():
            problem = "is a folder, not a file" if path.is_dir() else "does not exist"
            raise InputError(f"{path} {problem}. Check the path.")
        with path.open("rb") as pipe:
            return Source(self._copy(pipe), str(path), "stdin", False, self._encoding)

    def _is_new(self, path: Path) -> bool:
        stat = path.stat()
        new = (stat.st_dev, stat.st_ino) not in self._seen
        self._seen.add((stat.st_dev, stat.st_ino))
        return new

    def _walk(self, folder: Path) -> Iterator[Path]:
        def refuse(error: OSError) -> None:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

        for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
            for name in sorted(folders + names):
                path, is_folder = Path(parent, name), name in folders
                if _hidden((name,)):
                    reason = "hidden"
                elif (
                    is_folder
                    and (path / "manifest.json").is_file()
                    and (path / "frames.ttl").is_file()
                ):
                    reason = "a build folder"
                elif not (is_folder or path.is_file()):
                    reason = "not a file"
                elif not self._is_new(path):
                    reason = "read already"
                else:
                    yield from [path] * (not is_folder)
                    continue
                self._skipped.append((str(path), reason))
                if is_folder:
                    folders.remove(name)
            folders.sort()

    def _entries(self, source: Source) -> Iterator[tuple[str, int, IO[bytes] | None]] | None:
        """An archive's members: name, size and content, which a link or a device lacks."""

        def of_zip() -> Iterator[tuple[str, int, IO[bytes] | None]]:
            with source.stored() as raw, zipfile.ZipFile(raw) as archive:
                source.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
                for entry in (entry for entry in archive.infolist() if not entry.is_dir()):
                    if entry.flag_bits & 1 or entry.compress_type not in (0, 8, 12, 14):
                        raise source.error(
                            f"{entry.filename} is encrypted or packed by a rare method. "
                            "Unpack it first."
                        )
                    is_link = entry.external_attr >> 28 == 0o12
                    yield entry.filename, entry.file_size, None if is_link else archive.open(entry)

        def of_tar() -> Iterator[tuple[str, int, IO[bytes] | None]]:
            with source.open() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
                for entry in (entry for entry in archive if not entry.isdir()):
                    yield (
                        entry.name,
                        entry.size,
                        archive.extractfile(entry) if entry.isfile() else None,
                    )

        start = source.start(262)
        if start[257:] == b"ustar":
            return of_tar()
        return (
            of_zip()
            if start[:4] in (b"PK\x03\x04", b"PK\x05\x06") and not office_parts(source)
            else None
        )

    def _members(self, source: Source, outermost: Source, depth: int = 0) -> Iterator[Source]:
        if (entries := self._entries(source)) is None:
            yield source
            return
        if depth == MAX_NESTING:
            raise source.error(f"archives are nested over {MAX_NESTING} deep. Unpack it first.")
        members = []
        with source.stored():  # so that a damaged member is reported as this archive's
            for number, (written, size, content) in enumerate(entries):
                inner = PurePath(_printable(written).lstrip("/"))
                self._unpacked += size
                outermost.check_unpacked(self._unpacked)
                if number == MAX_MEMBERS:
                    raise source.error(f"it has over {MAX_MEMBERS:,} members. Split it.")
                name, label = f"{source.name}/{inner}", f"{source.label}/{inner}"
                if content is None or _hidden(inner.parts):
                    self._skipped.append((name, "hidden" if content else "not a file"))
                else:
                    members.append(
                        replace(
                            source, path=self._copy(content), name=name, label=label, found=True
                        )
                    )
        for member in sorted(members, key=lambda member: member.label):
            yield from self._members(member, outermost, depth + 1)

    def expand(self, given: PathLike) -> list[Source]:
        """The files behind one input, in name order, less those that were met before."""
        path, before = Path(given), len(self._skipped)
        if given != "-" and path.exists() and not self._is_new(path):
            self._skipped.append((str(path), "read already"))
            return []
        if path.is_dir() and given != "-":
            top, depth = path.resolve().name, len(path.parts)
            files = [
                Source(
                    file,
                    _printable(file),
                    _printable("/".join([top, *file.parts[depth:]])),
                    True,
                    self._encoding,
                )
                for file in self._walk(path)
            ]
        else:
            files = [self.single(given)]
        sources: list[Source] = []
        for file in files:
            self._unpacked = 0
            sources += self._members(file, file)
        if not sources and "read already" not in dict(self._skipped[before:]).values():
            raise InputError(f"{path} holds no files. Check the path.")
        return sources


def office_parts(source: Source) -> set[str]:
    """The top folders of a zip archive that is one document, such as `word`; else nothing."""
    with source.stored() as raw, zipfile.ZipFile(raw) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist()}
        if not tops & {"[Content_Types].xml", "mimetype"}:
            return set()
        source.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
        return tops
