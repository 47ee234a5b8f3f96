"""The files of a source, whether in folders, in zip archives or gzipped."""

import gzip
import hashlib
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from lexshift.corpus.readers.document import Skipped
from lexshift.text.errors import InputError, NotFoundError

MAX_FILE_BYTES = 2 * 2**30  # unpacked: some 300 million words, which are read at once
# RuntimeError is zipfile's word for a password, or a method that it lacks.
_UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class SourceFile:
    name: str  # relative to the source; an archive counts as a folder
    open_stored: Callable[[], IO[bytes]]

    @property
    def path(self) -> PurePosixPath:
        """The name without `.gz`."""
        path = PurePosixPath(self.name)
        return path.with_suffix("") if path.suffix.lower() == ".gz" else path

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self) -> bytes:
        self.digest()  # refuses an oversize file before it is held in memory
        with self._open() as file:
            return file.read()

    def digest(self) -> str:
        content = hashlib.sha256()
        with self._open() as file:
            while block := file.read(2**20):
                content.update(block)
                if file.tell() > MAX_FILE_BYTES:
                    raise InputError(f"over {MAX_FILE_BYTES // 2**30} GiB; split it")
        return content.hexdigest()

    @contextmanager
    def _open(self) -> Iterator[IO[bytes] | gzip.GzipFile]:
        try:
            with self.open_stored() as file:
                yield gzip.GzipFile(fileobj=file) if self.name.lower().endswith(".gz") else file
        except _UNREADABLE as error:
            raise InputError(_reason(error)) from error


def local_file(path: Path, name: str) -> SourceFile:
    # Under the C locale, Python leaves the bytes of a non-ASCII name undecoded.
    return SourceFile(os.fsencode(name).decode(errors="backslashreplace"), lambda: path.open("rb"))


@contextmanager
def open_source(source: Path, index: Path, left_out: list[Skipped]) -> Iterator[list[SourceFile]]:
    """Everything in a folder, an archive or a single file, but hidden files and the index."""
    if not source.exists():
        raise NotFoundError(f"{source} does not exist; give a folder of dated texts, or a table")
    files = []
    with ExitStack() as archives:
        for path, name in _walk(source, left_out) if source.is_dir() else [(source, source.name)]:
            file = local_file(path, name)
            if path.name == index.name and path.resolve() == index.resolve():
                continue
            if not path.is_file():
                left_out.append(Skipped(file.name, "not a file; links to folders are not followed"))
            elif path.suffix.lower() != ".zip":
                files.append(file)
            else:
                try:
                    archive = archives.enter_context(zipfile.ZipFile(path))
                    # The source's own name dates nothing, whether it is a folder or an archive.
                    files += _members(archive, [] if path == source else [file.name])
                except _UNREADABLE as error:
                    left_out.append(Skipped(file.name, _reason(error)))
        yield sorted(files, key=lambda file: file.name)


def _walk(folder: Path, left_out: list[Skipped]) -> Iterator[tuple[Path, str]]:
    def unreadable(error: OSError) -> None:
        path = Path(error.filename)
        left_out.append(Skipped(local_file(path, path.name).name, _reason(error)))

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in files + links if not _is_hidden(name)):
            yield path, path.relative_to(folder).as_posix()


def _members(archive: zipfile.ZipFile, parents: list[str]) -> Iterator[SourceFile]:
    for member in {each.filename: each for each in archive.infolist()}.values():
        parts = PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).parts
        if not member.is_dir() and not any(map(_is_hidden, parts)):
            yield SourceFile("/".join([*parents, *parts]), partial(archive.open, member))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or f"cannot be unpacked ({error})"
