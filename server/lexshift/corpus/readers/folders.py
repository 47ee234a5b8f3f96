"""Lists the files of a source, through its folders and its zip and tar archives."""

import os
import tarfile
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.document import Skipped
from lexshift.corpus.readers.files import (
    UNREADABLE,
    SourceFile,
    local_file,
    printable_name,
    why_unreadable,
)
from lexshift.text.errors import InputError, NotFoundError

_ARCHIVE_SUFFIXES = (".zip", ".tar")
# A source may hold more archives than a process may have open.
_OPEN_ZIPS = 8


class Listing:
    """All files of a source in order of name, and what lies beside each."""

    def __init__(self, files: Sequence[SourceFile]) -> None:
        self.files = sorted(files, key=lambda file: file.name)
        self._by_path = {file.path: file for file in self.files}
        self._by_folder: dict[PurePosixPath, list[SourceFile]] = defaultdict(list)
        for file in self.files:
            self._by_folder[file.path.parent].append(file)

    def at(self, path: PurePosixPath) -> SourceFile | None:
        return self._by_path.get(path)

    def in_folder(self, folder: PurePosixPath) -> Sequence[SourceFile]:
        return self._by_folder.get(folder, ())


@contextmanager
def list_source(
    source: Path, index: Path, encoding: str | None, skipped: list[Skipped]
) -> Iterator[Listing]:
    """Everything in a folder, an archive or a single file, but hidden files and the index."""
    if not source.exists():
        raise NotFoundError(f"{source} does not exist; give a folder of dated texts, or a table")
    files = []
    with ExitStack() as cleanup:
        archives = _Archives(cleanup, skipped)
        for path, name in _walk(source, skipped) if source.is_dir() else [(source, source.name)]:
            if path.name == index.name and path.resolve() == index.resolve():
                continue
            if not path.is_file():
                reason = "not a file; links to folders are not followed"
                skipped.append(Skipped(printable_name(name), reason))
            elif (file := local_file(path, name, encoding)).suffix in _ARCHIVE_SUFFIXES:
                # The source's own name dates nothing, whether it is a folder or an archive.
                files += archives.members(file, path, "" if path == source else f"{file.name}/")
            else:
                files.append(file)
        yield Listing(files)


def _walk(folder: Path, skipped: list[Skipped]) -> Iterator[tuple[Path, str]]:
    def unreadable(error: OSError) -> None:
        skipped.append(Skipped(printable_name(Path(error.filename).name), why_unreadable(error)))

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in files + links if not _is_hidden(name)):
            yield path, path.relative_to(folder).as_posix()


class _Archives:
    """Opens archives. No member is ever written to the disk under its own name."""

    def __init__(self, cleanup: ExitStack, skipped: list[Skipped]) -> None:
        self._cleanup = cleanup
        self._skipped = skipped
        self._zip = lru_cache(_OPEN_ZIPS)(zipfile.ZipFile)
        cleanup.callback(self._zip.cache_clear)

    def members(
        self, archive: SourceFile, path: Path | None, prefix: str, depth: int = 1
    ) -> list[SourceFile]:
        """The files in `archive`, and in the archives within it. `path` is its place on disk."""
        try:
            if depth > limits.MAX_ARCHIVE_DEPTH:
                raise InputError(f"archives may be nested {limits.MAX_ARCHIVE_DEPTH} deep at most")
            if path is None or archive.path.name != PurePosixPath(archive.name).name:
                path = self._unpacked(archive)
            read = self._zip_members if archive.suffix == ".zip" else self._tar_members
            stored = {member.name: member for member in read(path, prefix)}
        except (InputError, *UNREADABLE) as error:
            reason = str(error) if isinstance(error, InputError) else why_unreadable(error)
            self._skipped.append(Skipped(archive.name, reason))
            return []
        files = []
        for member in stored.values():
            parts = PurePosixPath(member.name.replace("\\", "/").lstrip("/")).parts
            if not parts or any(map(_is_hidden, parts)):
                continue
            name = prefix + printable_name("/".join(parts))
            file = SourceFile(name, member.open_stored, member.stored_bytes, archive.encoding)
            if file.suffix in _ARCHIVE_SUFFIXES:
                files += self.members(file, None, f"{name}/", depth + 1)
            else:
                files.append(file)
        return files

    @cached_property
    def _temporary_folder(self) -> str:
        return self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lexshift-"))

    def _unpacked(self, archive: SourceFile) -> Path:
        """A copy on the disk, since a compressed stream can be read only from its start."""
        with tempfile.NamedTemporaryFile(dir=self._temporary_folder, delete=False) as copy:
            try:
                copy.writelines(archive.blocks(limits.MAX_STREAM_BYTES))
            except (InputError, OSError):
                Path(copy.name).unlink()
                raise
        return Path(copy.name)

    def _zip_members(self, path: Path, prefix: str) -> Iterator[SourceFile]:
        def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
            return self._zip(path).open(member)

        for member in self._zip(path).infolist():
            if not member.is_dir():
                yield SourceFile(
                    member.filename, partial(open_member, member), member.compress_size
                )

    def _tar_members(self, path: Path, prefix: str) -> Iterator[SourceFile]:
        @contextmanager
        def open_member(member: tarfile.TarInfo) -> Iterator[IO[bytes]]:
            with tarfile.open(path, "r:") as archive:
                content = archive.extractfile(member)
                assert content  # only regular files are listed
                yield content

        with tarfile.open(path, "r:") as archive:
            for member in archive:
                if member.isfile():
                    yield SourceFile(member.name, partial(open_member, member), member.size)
                elif not member.isdir():
                    name = prefix + printable_name(member.name)
                    self._skipped.append(Skipped(name, "not a file; links are not followed"))


def _is_hidden(name: str) -> bool:
    return (name.startswith((".", "~$")) and name != "..") or name == "__MACOSX"
