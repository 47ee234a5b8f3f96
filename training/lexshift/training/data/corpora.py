"""The sense-tagged corpora and the plain texts that a recipe may name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from lexshift.training.data.senses import TaggedUsage, noad_senses, noad_text, read_own_senses
from lexshift.training.data.sets import OWN_CREDIT, OWN_LICENCE
from lexshift.training.data.texts import Paragraphs, eltec, ruslit, text_files

Item = TypeVar("Item")


@dataclass(frozen=True)
class Corpus(Generic[Item]):
    """`read` takes the folder of the public sets. A user's own corpus has no known language."""

    read: Callable[[Path], Iterable[Item]]
    language: str | None = None
    licence: str = OWN_LICENCE
    credit: str = OWN_CREDIT


SENSE_CORPORA = {"noad-senses": Corpus(noad_senses, "en", "CC BY 4.0", "Yuan et al. 2016")}


def _eltec(language: str, collection: str, archive: str | None = None) -> Corpus[Paragraphs]:
    read = partial(eltec, archive or f"eltec-text/{collection}.zip", collection)
    return Corpus(read, language, "CC BY 4.0", "COST Action ELTeC")


TEXT_CORPORA = {
    "eltec-de": _eltec("de", "deu", "formats/eltec-deu/ELTeC-deu.zip"),
    "eltec-en": _eltec("en", "eng"),
    "eltec-es": _eltec("es", "spa"),
    "eltec-it": _eltec("it", "ita"),
    "eltec-no": _eltec("no", "nor"),
    "eltec-pl": _eltec("pl", "pol"),
    "eltec-pt": _eltec("pt", "por"),
    "eltec-sv": _eltec("sv", "swe"),
    "noad-text": Corpus(noad_text, "en", "CC BY 4.0", "Yuan et al. 2016"),
    "ruslit": Corpus(ruslit, "ru", "public domain", "RusLit"),
}


def find_sense_corpus(name: str) -> Corpus[TaggedUsage]:
    """A public corpus by its name, or else the user's own table by its path."""
    return SENSE_CORPORA.get(name) or Corpus(lambda _: read_own_senses(Path(name)))


def find_text_corpus(name: str) -> Corpus[Paragraphs]:
    """A public corpus by its name, or else the user's own by its path."""
    return TEXT_CORPORA.get(name) or Corpus(lambda _: text_files(Path(name)))
