"""Where each public data set comes from, and the hash of what lexshift reads in it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from lexshift.training.data.senses import NOAD_ARCHIVE, noad_files
from lexshift.training.data.texts import ELTEC_NOVELS, eltec_files

# From a set's folder to the contents of the files that lexshift reads.
Contents = Callable[[Path], Iterable[bytes]]


@dataclass(frozen=True)
class Download:
    """One file to fetch, and where it goes."""

    address: str
    into: str = "."  # within the set's folder
    inner: str | None = None  # the folder of a zip archive to unpack; None keeps the file as it is
    only: tuple[str, ...] = (".",)  # the folders within it to keep
    name: str | None = None  # under which to keep the file, if not the one in its address

    @property
    def file_name(self) -> str:
        """The file's name on disk, and on a mirror."""
        return self.name or Path(urlsplit(self.address).path).name


@dataclass(frozen=True)
class PublicSet:
    """A published data set. One without downloads has to be put in its folder by hand."""

    home: str
    terms: str
    downloads: tuple[Download, ...]
    contents: Contents
    # Over the files, not the archives: a repository's archive changes with every commit.
    sha256: str
    folder: str | None = None  # if it is not named after the set


def _archive(repository: str) -> str:
    return f"https://github.com/{repository}/archive/HEAD.zip"


def _repository(name: str, only: tuple[str, ...] = (".",)) -> tuple[Download, ...]:
    return (Download(_archive(name), inner="*", only=only),)


def _files(*patterns: str) -> Contents:
    def contents(folder: Path) -> Iterator[bytes]:
        paths = {path for pattern in patterns for path in folder.glob(pattern)}
        return (path.read_bytes() for path in paths if not path.name.startswith("."))

    return contents


def _eltec_novels(folder: Path) -> Iterator[bytes]:
    for collection in _ELTEC:
        yield from eltec_files(folder / f"{collection}.zip", collection)


_MCL = "https://raw.githubusercontent.com/SapienzaNLP/mcl-wic/master/SemEval-2021_MCL-WiC_"
_CLARIN = "https://www.clarin.si/repository/xmlui/bitstream/handle/11356/1308/"
_AXOLOTL = "https://raw.githubusercontent.com/ltgoslo/axolotl24_shared_task/HEAD/data/"
_ELTEC = [collection for collection in ELTEC_NOVELS if collection != "deu"]
_RUSLIT_AUTHORS = ("Bryusov", "Chekhov", "Gogol", "Gorky", "Lermontov", "Pushkin")

PUBLIC_SETS = {
    "mcl-wic": PublicSet(
        "github.com/SapienzaNLP/mcl-wic",
        "Martelli et al. 2021, CC BY-NC 4.0",
        (
            Download(f"{_MCL}all-datasets.zip", "MCL-WiC", "MCL-WiC"),
            Download(f"{_MCL}test-gold-data.zip", "test-gold-data", "."),
            Download(f"{_MCL}trial.zip", "trial", "trial"),
        ),
        _files("**/*.data", "**/*.gold"),
        "78e984914b31989e056a7e2131a2377c74fce8aebf59a046eb1f4a81562b5aa1",
    ),
    "rusemshift": PublicSet(
        "github.com/juliarodina/RuSemShift",
        "Rodina and Kutuzov 2020, CC BY-SA 4.0",
        _repository("juliarodina/RuSemShift"),
        _files("*/testset.tsv", "*/DWUG/data/*/*.csv"),
        "01cb8fb3e846e3f2cdcdf82082db3c30777ab6a9fb47b8b46d6d800d2b63551e",
    ),
    "rushifteval": PublicSet(
        "github.com/akutuzov/rushifteval_public",
        "Kutuzov and Pivovarova 2021, GPL-3.0",
        _repository("akutuzov/rushifteval_public"),
        _files("annotated_*set.tsv", "durel/*/data/*/*.csv"),
        "e6da930d8d9f6336270b88031c93186376e217dcb833c15ccbd3168e5cb83917",
    ),
    "wic": PublicSet(
        "pilehvar.github.io/wic",
        "Pilehvar and Camacho-Collados 2019, CC BY-NC 4.0",
        (Download("https://pilehvar.github.io/wic/package/WiC_dataset.zip", inner="."),),
        _files(
            "train/*.txt",
        ),
        "34682d2500fdb38d0d64406506d0cd2c93fb9986d224c59bfdc68239c1aecb9b",
    ),
    "xl-wic": PublicSet(
        "pilehvar.github.io/xlwic",
        "Raganato et al. 2020, CC BY-NC 4.0",
        (Download("https://pilehvar.github.io/xlwic/data/xlwic_wn_xlingual.zip"),),
        _files(
            "xlwic_wn_xlingual.zip",
        ),
        "f5863bad28c718243ac9b221665dbc09aa1392396f15cbe20e69ebb6831100ce",
    ),
    "am2ico": PublicSet(
        "github.com/cambridgeltl/AM2iCo",
        "Liu et al. 2021, CC BY 4.0",
        _repository("cambridgeltl/AM2iCo"),
        _files(
            "data/*/dev.tsv",
        ),
        "e1943892ecacc92534e3113ddcfe16e48c9be866c7c2b4ede5ac2ed046662a54",
    ),
    "dwug_en": PublicSet(
        "ims.uni-stuttgart.de/data/wugs",
        "Schlechtweg et al. 2021, for evaluation only",
        (Download("https://zenodo.org/records/14028531/files/dwug_en.zip", inner="dwug_en"),),
        _files("data/*/*.csv", "clusters/opt/*.csv", "stats/opt/stats_groupings.csv"),
        "93cc81e88e269abf01805b72337accca6fb4f1349319ba8e7b1e4a2580631720",
    ),
    "cosimlex": PublicSet(
        "hdl.handle.net/11356/1308",
        "Armendariz et al. 2020, for evaluation only",
        tuple(
            Download(f"{_CLARIN}cosimlex_{language}.csv", "cosimlex_dataset")
            for language in ("en", "hr", "fi", "sl")
        ),
        _files(
            "cosimlex_dataset/*.csv",
        ),
        "5bf1b00fcd30273e9840a942fcc632d9bdc321dd3a0526bfc64cee5931ab3f35",
    ),
    "comedi": PublicSet(
        "comedinlp.github.io",
        "Schlechtweg et al. 2025, for evaluation only",
        (),
        _files("dev/*/[ul]*.tsv", "test_hidden1/*/[ul]*.tsv"),
        "98f71788f3d5f9d759351b3a26847413c49747f7f8f686cfe5c2baac714ad312",
    ),
    "nordiachange": PublicSet(
        "github.com/ltgoslo/nor_dia_change",
        "Kutuzov et al. 2022, CC BY 4.0",
        _repository("ltgoslo/nor_dia_change"),
        _files(
            "subset1/data/*/*.tsv",
            "subset1/clusters/opt/*.tsv",
            "subset1/stats/opt/stats_groupings.tsv",
        ),
        "c9ac9f5a2ed01533a35cfafac6f26b982ebdb7379a18127cc534cc1e2c5fa8a6",
    ),
    "axolotl": PublicSet(
        "github.com/ltgoslo/axolotl24_shared_task",
        "Fedorova et al. 2024, GPL-3.0",
        (Download(f"{_AXOLOTL}finnish/axolotl.dev.fi.tsv"),),
        _files("axolotl.dev.fi.tsv"),
        "1f652548982f28c626ea03b99ea3a6aa2ae21e0f370647835670feae0a895c79",
    ),
    "noad-senses": PublicSet(
        "github.com/google-research-datasets/word_sense_disambigation_corpora",
        "Yuan et al. 2016, CC BY 4.0, and the licences of the texts",
        (
            Download(
                _archive("google-research-datasets/word_sense_disambigation_corpora"),
                name=NOAD_ARCHIVE,
            ),
        ),
        noad_files,
        "b644f2c17d18d12457f1165c7d159c5992d1f50d926212c02396c6dbf982b0ba",
    ),
    "eltec-text": PublicSet(
        "github.com/COST-ELTeC",
        "COST Action ELTeC, texts in the public domain, markup CC BY 4.0",
        tuple(
            Download(_archive(f"COST-ELTeC/ELTeC-{each}"), name=f"{each}.zip") for each in _ELTEC
        ),
        _eltec_novels,
        "d478c75e1bd0d4e3c7fe87b5c96b3a0872a29a89cd489ab38682dea0bbc78144",
    ),
    "eltec-deu": PublicSet(
        "github.com/COST-ELTeC/ELTeC-deu",
        "COST Action ELTeC, CC BY 4.0",
        (Download(_archive("COST-ELTeC/ELTeC-deu"), name="ELTeC-deu.zip"),),
        lambda folder: eltec_files(folder / "ELTeC-deu.zip", "deu"),
        "5b9e388a3b556a68a1d2f47ce839057f5ec9528c4c0fdefc0758d2b01b3cd7d4",
        folder="formats/eltec-deu",
    ),
    "ruslit": PublicSet(
        "github.com/d0rj/RusLit",
        "public domain",
        _repository("d0rj/RusLit", tuple(f"prose/{author}" for author in _RUSLIT_AUTHORS)),
        _files("prose/*/*.txt", "prose/*/info.csv"),
        "e55c7fb80c0b0bba5e1e0fcd7eb9c8364a565e571cf2877f4b62add68d51bfff",
    ),
}
