"""The sets that a word-in-context model is measured on, and the guard against measuring it on
what it has learnt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexshift.models.bundle import Bundle
from lexshift.text.errors import InputError, NotFoundError
from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.russian import RUSHIFTEVAL_PARTS, rusemshift, rushifteval
from lexshift.training.data.sets import MCL_TRAINING_ROWS
from lexshift.training.data.usage_graphs import GraphWord, read_graphs
from lexshift.training.data.word_in_context import COMEDI_LANGUAGES, MCL_LANGUAGES, comedi, mcl_wic


@dataclass(frozen=True)
class Part:
    """One language, or one pair of periods, of a benchmark."""

    pairs: list[JudgedPair]
    words: list[GraphWord] = field(default_factory=list)  # those with usages of two periods
    source: str | None = None  # the name under which a recipe may draw these pairs


@dataclass(frozen=True)
class Benchmark:
    """A set that `lexshift eval` can measure a word-in-context model on."""

    splits: tuple[str, ...]  # the default first
    parts: tuple[str, ...]
    read: Callable[[Callable[[], Path], str, str], Part]  # from the data folder, split and part
    # Annotators of a full graph chose their pairs as they went, so those are no fair sample.
    default_pairs: str = "annotated"


def _graphs(words: list[GraphWord], source: str | None = None) -> Part:
    pairs = [pair for word in words for pair in word.pairs]
    return Part(pairs, [word for word in words if len(word.periods) == 2 and word.across], source)


def _mcl_wic(data: Callable[[], Path], split: str, language: str) -> Part:
    first = MCL_TRAINING_ROWS if split == "dev" and language != "en" else 0
    source = f"mcl-wic-{'english' if language == 'en' else 'others'}-{split}"
    return Part(mcl_wic(data(), split, language)[first:], source=source)


def _diachronic(name: str, language: str) -> Benchmark:
    read = DIACHRONIC_SETS[name]
    return Benchmark(("dev", "test"), (language,), lambda data, *_: _graphs(read(data())), "anew")


BENCHMARKS = {
    "rushifteval": Benchmark(
        ("test", "dev"),
        RUSHIFTEVAL_PARTS,
        lambda data, split, part: _graphs(rushifteval(data(), split, part)),
    ),
    "rusemshift": Benchmark(
        ("dev",),
        ("dev1", "dev2"),
        lambda data, split, part: _graphs(
            rusemshift(data(), split, int(part[-1])), f"rusemshift-{part}"
        ),
    ),
    "mcl-wic": Benchmark(("test", "dev"), MCL_LANGUAGES, _mcl_wic),
    "comedi": Benchmark(
        ("dev", "test"),
        tuple(COMEDI_LANGUAGES),
        lambda data, split, part: Part(list(comedi(data(), split, part))),
    ),
    # lexshift chooses settings on these two, so they are dev sets. Either split is all words.
    "dwug-en": _diachronic("dwug-en", "en"),
    "nordiachange-1": _diachronic("nordiachange-1", "no"),
}


def find_benchmark(name_or_folder: str) -> Benchmark:
    """A public benchmark by its name, or a folder of word usage graphs."""
    folder = Path(name_or_folder)
    if name_or_folder.lower() in BENCHMARKS:
        return BENCHMARKS[name_or_folder.lower()]
    if not folder.is_dir():
        raise NotFoundError(
            f"unknown benchmark {name_or_folder!r}; use one of {', '.join(BENCHMARKS)}, cosimlex, "
            "dev, or a folder of word usage graphs"
        )
    return Benchmark(("test",), (folder.name,), lambda *_: _graphs(read_graphs(folder)), "anew")


def refuse_seen(bundle: Bundle, benchmark: str, part: str, pairs: Sequence[JudgedPair]) -> None:
    """By the pairs themselves or, for a model that was trained elsewhere, by the set's name."""
    seen = bundle.seen_pairs()
    if seen is None:
        named = {
            source.name for source in bundle.manifest.training_data if source.use == "training"
        }
        if "comedi" in named:  # which is made of these sets' pairs
            named |= {"rushifteval", "rusemshift", "dwug-en", "nordiachange-1"}
        if Path(benchmark).name.lower().replace("_", "-") in named:
            raise InputError(
                f"{bundle.name!r} was trained on {benchmark}, so it cannot be measured on it"
            )
    elif count := sum(pair.fingerprint in seen for pair in pairs):
        raise InputError(
            f"{bundle.name!r} was trained on {count:,} of the {len(pairs):,} pairs of {benchmark} "
            f"{part}, so it cannot be measured on them; choose another --part or set"
        )


def other_uses(bundle: Bundle, part: Part) -> set[str]:
    """What the part's pairs did for the bundle, short of training it."""
    return {each.use for each in bundle.manifest.training_data if each.name == part.source}


def refuse_fitted(bundle: Bundle, part: Part) -> None:
    """Raise an error if the bundle's word scorings were fitted on this part."""
    if "word scoring" in other_uses(bundle, part):
        raise InputError(
            f"the word scorings of {bundle.name!r} were fitted on {part.source}, so they cannot be "
            "measured on it"
        )
