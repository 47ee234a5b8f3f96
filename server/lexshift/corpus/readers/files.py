"""One file of a source, wherever it is stored and however it is compressed."""

import bz2
import codecs
import gzip
import hashlib
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.decoding import decode, detect_encoding
from lexshift.corpus.readers.extras import formats_extra
from lexshift.text.errors import InputError

# RuntimeError is zipfile's word for a password, or for a method that it lacks.
UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
_HEAD_BYTES = 2**15
_ENCODING_SAMPLE_BYTES = 16 * limits.MIB


@contextmanager
def _open_zstandard(stored: IO[bytes]) -> Iterator[Any]:
    with formats_extra("Zstandard"):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

    # Reddit's dumps are packed with the longest window that there is.
    options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
    try:
        with zstd.open(stored, options=options) as file:
            yield file
    except zstd.ZstdError as error:
        raise InputError(why_unreadable(error)) from error


_COMPRESSIONS: dict[str, Callable[[IO[bytes]], AbstractContextManager[Any]]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstandard,
}


@dataclass(eq=False)
class SourceFile:
    """A file in a folder or an archive. It is unpacked as it is read."""

    name: str  # relative to the source; an archive counts as a folder
    open_stored: Callable[[], AbstractContextManager[IO[bytes]]]
    stored_bytes: int  # the room that it takes on the disk
    encoding: str | None = None  # the user's choice
    guessed_encoding: str | None = None  # set once the file has been read as text

    @cached_property
    def path(self) -> PurePosixPath:
        """The name without the suffix of its compression."""
        path = PurePosixPath(self.name)
        if path.suffix.lower() not in _COMPRESSIONS:
            return path
        return path.with_suffix(".tar" if path.suffix.lower() == ".tgz" else "")

    @cached_property
    def suffix(self) -> str:
        """In lower case. The end of a name such as `1864.07.04` is no suffix."""
        suffix = self.path.suffix.lower()
        return suffix if suffix[1:2].isalpha() and " " not in suffix else ""

    @property
    def stem(self) -> str:
        return self.path.stem if self.suffix else self.path.name

    def head(self) -> str:
        """The file's beginning, to tell its format by. Only ASCII characters are dependable."""
        with self._open() as file:
            head = file.read(_HEAD_BYTES)
        for mark in (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            head = head.removeprefix(mark)
        text = head.replace(b"\0", b"").decode(errors="replace")
        return text.replace("\r\n", "\n").replace("\r", "\n").lstrip()

    def blocks(self, limit: int) -> Iterator[bytes]:
        """The unpacked content in pieces. It is refused as soon as it passes `limit` bytes."""
        if self.stored_bytes > limit:
            raise limits.too_large(limit)
        plausible = max(limits.MAX_WHOLE_BYTES, limits.MAX_PACKING_RATIO * self.stored_bytes)
        limit, size = min(limit, plausible), 0
        with self._open() as file:
            while block := file.read(limits.MIB):
                size += len(block)
                if size > limit:
                    raise limits.too_large(limit)
                yield block

    def digest(self, limit: int) -> str:
        content = hashlib.sha256()
        for block in self.blocks(limit):
            content.update(block)
        return content.hexdigest()

    def read(self, limit: int) -> bytes:
        content = io.BytesIO()
        content.writelines(self.blocks(limit))
        return content.getvalue()

    def text(self, limit: int) -> str:
        data = self.read(limit)
        return decode(data, self._encoding_of(data))

    def lines(self) -> Iterator[str]:
        """Each line without its end. Only one is in memory at a time."""
        with self._open() as file:
            encoding = self._encoding_of(file.read(_ENCODING_SAMPLE_BYTES))
        with self._open() as file, io.TextIOWrapper(file, encoding) as text:
            try:
                line = text.readline(limits.MAX_LINE_CHARACTERS).removeprefix("\ufeff")
                while line:
                    if len(line) == limits.MAX_LINE_CHARACTERS:
                        raise InputError(f"has a line of over {len(line):,} characters; split it")
                    yield line.removesuffix("\n")
                    line = text.readline(limits.MAX_LINE_CHARACTERS)
            except UnicodeError as error:
                raise InputError(f"cannot be read as {encoding}; give --encoding") from error

    def _encoding_of(self, data: bytes) -> str:
        if self.encoding:
            decode(b"\0" * 4, self.encoding)  # refuses a name that is no text encoding
            return self.encoding
        self.guessed_encoding = detect_encoding(data)
        return self.guessed_encoding

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        unpack = _COMPRESSIONS.get(PurePosixPath(self.name).suffix.lower())
        try:
            with self.open_stored() as stored:
                if unpack is None:
                    yield stored
                else:
                    with unpack(stored) as unpacked:
                        yield unpacked
        except UNREADABLE as error:
            raise InputError(why_unreadable(error)) from error


def local_file(path: Path, name: str, encoding: str | None) -> SourceFile:
    """The file at `path`, which messages call `name`."""
    return SourceFile(printable_name(name), lambda: path.open("rb"), path.stat().st_size, encoding)


def given_file(path: Path, encoding: str | None) -> SourceFile:
    """A file that the user names. It may be a pipe, which can be read only once."""
    if path.is_file():
        return local_file(path, path.name, encoding)
    content = SourceFile("", lambda: path.open("rb"), 0).read(limits.MAX_WHOLE_BYTES)
    return SourceFile(path.name, lambda: io.BytesIO(content), len(content), encoding)


def printable_name(name: str) -> str:
    """Under the C locale, Python leaves the bytes of a non-ASCII name undecoded."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def why_unreadable(error: Exception) -> str:
    return getattr(error, "strerror", None) or f"cannot be unpacked ({error})"


def open_package(file: SourceFile, kind: str) -> zipfile.ZipFile:
    """A file that is a zip inside, as DOCX, EPUB and XLSX are."""
    try:
        package = zipfile.ZipFile(io.BytesIO(file.read(limits.MAX_WHOLE_BYTES)))
    except UNREADABLE as error:
        raise InputError(f"not a whole {kind} file") from error
    if sum(part.file_size for part in package.infolist()) > limits.MAX_WHOLE_BYTES:
        raise limits.too_large(limits.MAX_WHOLE_BYTES)
    return package


def package_part(package: zipfile.ZipFile, name: str) -> SourceFile:
    """The file called `name` inside a DOCX or an EPUB."""
    if name not in package.NameToInfo:
        raise InputError(f"damaged: it lacks its part {name}")
    return SourceFile(name, lambda: package.open(name), package.getinfo(name).compress_size)
