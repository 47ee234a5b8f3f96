"""Fetches the public sets from their authors, and checks every file that lexshift reads."""

import hashlib
import shutil
import tempfile
import urllib.request
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path

from tqdm import tqdm

from lexshift.text.errors import InputError, NotFoundError, UnavailableError
from lexshift.training.data.public_sets import PUBLIC_SETS, Download, PublicSet

_TIMEOUT_SECONDS = 60


def content_hash(source: PublicSet, folder: Path) -> str | None:
    """Of the contents alone, since file systems spell names in different ways.

    None if an archive is missing, damaged or incomplete.
    """
    try:
        digests = sorted(hashlib.sha256(each).digest() for each in source.contents(folder))
    except (InputError, NotFoundError, zipfile.BadZipFile, zlib.error):
        return None
    return hashlib.sha256(b"".join(digests)).hexdigest()


def set_folder(name: str, data: Path) -> Path:
    """Where a set lies in the folder of the public sets."""
    return data / (PUBLIC_SETS[name].folder or name)


def fetch(name: str, data: Path, mirror: str | None = None) -> None:
    """Check the set's folder, or make it. A mirror serves each download as NAME/FILE."""
    source, folder = PUBLIC_SETS[name], set_folder(name, data)
    if folder.exists():
        if content_hash(source, folder) != source.sha256:
            raise InputError(f"{folder} differs from the published set; move it away and try again")
        return
    by_hand = f"put the set from {source.home} in {folder}, and run this again to check it"
    if not source.downloads:
        raise UnavailableError(f"{name} has no fixed address; {by_hand}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".lexshift-", dir=data) as scratch:
        unfinished = Path(scratch, name)
        for download in source.downloads:
            file = Path(scratch, download.file_name)
            address = f"{mirror.rstrip('/')}/{name}/{file.name}" if mirror else download.address
            try:
                _download(address, file)
                _unpack(file, download, unfinished / download.into)
            except (OSError, ValueError, HTTPException, zipfile.BadZipFile) as error:
                raise UnavailableError(f"could not fetch {address} ({error}); {by_hand}") from error
        if content_hash(source, unfinished) != source.sha256:
            raise UnavailableError(f"the download of {name} has the wrong hash, and was not kept")
        unfinished.rename(folder)


def _download(address: str, file: Path) -> None:
    with (
        urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as response,
        file.open("wb") as out,
    ):
        size = int(response.headers.get("Content-Length", 0)) or None
        with tqdm.wrapattr(response, "read", size, desc=file.name, leave=False, delay=1) as stream:
            shutil.copyfileobj(stream, out)


def _unpack(file: Path, download: Download, folder: Path) -> None:
    inner = download.inner
    folder.mkdir(parents=True, exist_ok=True)
    if inner is None:
        file.rename(folder / file.name)
        return
    unpacked = file.with_suffix(".unpacked")
    with zipfile.ZipFile(file) as archive:
        archive.extractall(unpacked)
    for part in [unpacked] if inner == "." else unpacked.glob(inner):
        for kept in download.only:
            shutil.copytree(part / kept, folder / kept, dirs_exist_ok=True)
