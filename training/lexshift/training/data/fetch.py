"""Fetches the public sets from their authors, and checks every file that lexshift reads."""

import hashlib
import shutil
import tempfile
import urllib.request
import zipfile
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from tqdm import tqdm

from lexshift.text.errors import InputError, UnavailableError

_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Download:
    address: str
    into: str = "."  # within the set's folder
    inner: str | None = None  # the folder of a zip archive to unpack; None keeps the file as it is


@dataclass(frozen=True)
class PublicSet:
    home: str
    terms: str
    downloads: tuple[Download, ...]
    files: tuple[str, ...]  # patterns
    # Over the files, not the archives: a repository's archive changes with every commit.
    sha256: str


def _repository(name: str) -> tuple[Download, ...]:
    return (Download(f"https://github.com/{name}/archive/HEAD.zip", inner="*"),)


_MCL = "https://raw.githubusercontent.com/SapienzaNLP/mcl-wic/master/SemEval-2021_MCL-WiC_"
_CLARIN = "https://www.clarin.si/repository/xmlui/bitstream/handle/11356/1308/"

PUBLIC_SETS = {
    "mcl-wic": PublicSet(
        "github.com/SapienzaNLP/mcl-wic",
        "Martelli et al. 2021, CC BY-NC 4.0",
        (
            Download(f"{_MCL}all-datasets.zip", "MCL-WiC", "MCL-WiC"),
            Download(f"{_MCL}test-gold-data.zip", "test-gold-data", "."),
            Download(f"{_MCL}trial.zip", "trial", "trial"),
        ),
        ("**/*.data", "**/*.gold"),
        "78e984914b31989e056a7e2131a2377c74fce8aebf59a046eb1f4a81562b5aa1",
    ),
    "rusemshift": PublicSet(
        "github.com/juliarodina/RuSemShift",
        "Rodina and Kutuzov 2020, CC BY-SA 4.0",
        _repository("juliarodina/RuSemShift"),
        ("*/testset.tsv", "*/DWUG/data/*/*.csv"),
        "01cb8fb3e846e3f2cdcdf82082db3c30777ab6a9fb47b8b46d6d800d2b63551e",
    ),
    "rushifteval": PublicSet(
        "github.com/akutuzov/rushifteval_public",
        "Kutuzov and Pivovarova 2021, GPL-3.0",
        _repository("akutuzov/rushifteval_public"),
        ("annotated_*set.tsv", "durel/*/data/*/*.csv"),
        "e6da930d8d9f6336270b88031c93186376e217dcb833c15ccbd3168e5cb83917",
    ),
    "wic": PublicSet(
        "pilehvar.github.io/wic",
        "Pilehvar and Camacho-Collados 2019, CC BY-NC 4.0",
        (Download("https://pilehvar.github.io/wic/package/WiC_dataset.zip", inner="."),),
        ("train/*.txt",),
        "34682d2500fdb38d0d64406506d0cd2c93fb9986d224c59bfdc68239c1aecb9b",
    ),
    "xl-wic": PublicSet(
        "pilehvar.github.io/xlwic",
        "Raganato et al. 2020, CC BY-NC 4.0",
        (Download("https://pilehvar.github.io/xlwic/data/xlwic_wn_xlingual.zip"),),
        ("xlwic_wn_xlingual.zip",),
        "f5863bad28c718243ac9b221665dbc09aa1392396f15cbe20e69ebb6831100ce",
    ),
    "am2ico": PublicSet(
        "github.com/cambridgeltl/AM2iCo",
        "Liu et al. 2021, CC BY 4.0",
        _repository("cambridgeltl/AM2iCo"),
        ("data/*/dev.tsv",),
        "e1943892ecacc92534e3113ddcfe16e48c9be866c7c2b4ede5ac2ed046662a54",
    ),
    "dwug_en": PublicSet(
        "ims.uni-stuttgart.de/data/wugs",
        "Schlechtweg et al. 2021, for evaluation only",
        (Download("https://zenodo.org/records/14028531/files/dwug_en.zip", inner="dwug_en"),),
        ("data/*/*.csv", "clusters/opt/*.csv", "stats/opt/stats_groupings.csv"),
        "93cc81e88e269abf01805b72337accca6fb4f1349319ba8e7b1e4a2580631720",
    ),
    "cosimlex": PublicSet(
        "hdl.handle.net/11356/1308",
        "Armendariz et al. 2020, for evaluation only",
        tuple(
            Download(f"{_CLARIN}cosimlex_{language}.csv", "cosimlex_dataset")
            for language in ("en", "hr", "fi", "sl")
        ),
        ("cosimlex_dataset/*.csv",),
        "5bf1b00fcd30273e9840a942fcc632d9bdc321dd3a0526bfc64cee5931ab3f35",
    ),
    "comedi": PublicSet(
        "comedinlp.github.io",
        "Schlechtweg et al. 2025, for evaluation only",
        (),
        tuple(f"dev/{language}/[ul]*.tsv" for language in ("chinese", "spanish", "swedish")),
        "49a68519cc3dff8d9490b3907cb65d89ee1bf4c77f7c0a38205b919fdabeb4ee",
    ),
}


def content_hash(folder: Path, patterns: tuple[str, ...]) -> str:
    """Without the names, which file systems spell in different ways."""
    paths = {path for pattern in patterns for path in folder.glob(pattern)}
    digests = [hashlib.sha256(p.read_bytes()).digest() for p in paths if p.name[0] != "."]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def fetch(name: str, data: Path, mirror: str | None = None) -> None:
    """Check the set's folder, or make it. A mirror serves each download as NAME/FILE."""
    source, folder = PUBLIC_SETS[name], data / name
    if folder.exists():
        if content_hash(folder, source.files) != source.sha256:
            raise InputError(f"{folder} differs from the published set; move it away and try again")
        return
    by_hand = f"put the set from {source.home} in {folder}, and run this again to check it"
    if not source.downloads:
        raise UnavailableError(f"{name} has no fixed address; {by_hand}")
    data.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".lexshift-", dir=data) as scratch:
        unfinished = Path(scratch, name)
        for download in source.downloads:
            file = Path(scratch, Path(urlsplit(download.address).path).name)
            address = f"{mirror.rstrip('/')}/{name}/{file.name}" if mirror else download.address
            try:
                _download(address, file)
                _unpack(file, download.inner, unfinished / download.into)
            except (OSError, ValueError, HTTPException, zipfile.BadZipFile) as error:
                raise UnavailableError(f"could not fetch {address} ({error}); {by_hand}") from error
        if content_hash(unfinished, source.files) != source.sha256:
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


def _unpack(file: Path, inner: str | None, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if inner is None:
        file.rename(folder / file.name)
        return
    unpacked = file.with_suffix(".unpacked")
    with zipfile.ZipFile(file) as archive:
        archive.extractall(unpacked)
    for part in [unpacked] if inner == "." else unpacked.glob(inner):
        shutil.copytree(part, folder, dirs_exist_ok=True)
