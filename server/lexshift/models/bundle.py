"""A model bundle on disk. Importing this does not import torch."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from pydantic import TypeAdapter, ValidationError
from safetensors.numpy import load_file

from lexshift.models.backbone import TOKENIZER_FILE, Backbone
from lexshift.models.manifest import (
    FORMAT_VERSION,
    OWN_BACKBONE,
    BackboneSource,
    ContextManifest,
    Manifest,
    ModelName,
    PairManifest,
    Probe,
    describe_problems,
    is_context_encoder,
)
from lexshift.models.releases import where_released
from lexshift.scoring.verdict import Thresholds
from lexshift.text.errors import InputError, NotFoundError, SetupError
from lexshift.text.tokens import SpanTokenizer, WindowFormat
from lexshift.text.usage import Usage

MANIFEST_FILE = "manifest.json"
THRESHOLDS_FILE = "thresholds.json"
WEIGHTS_FILE = "weights.safetensors"
BACKBONE_FOLDER = "backbone"
SEEN_TENSOR = "seen"  # among the weights: a fingerprint of each training pair
DEFAULT_MODEL = "base"

_SHIPPED = Path(__file__).parent / "bundles"
_PROBE_FORMAT = WindowFormat(side_tokens=64)

Kind = TypeVar("Kind", PairManifest, ContextManifest)


@dataclass(frozen=True)
class Bundle:
    """A folder that holds a model: its manifest, and the weights that training added."""

    folder: Path
    manifest: Manifest
    revision: str  # changes whenever the manifest or the weights do
    # They change no score, so they are no part of the revision, which other bundles may pin.
    thresholds: Thresholds

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Read and check the manifest, and compute the revision."""
        label = f"the bundle {folder.name!r}"
        for name in (MANIFEST_FILE, WEIGHTS_FILE):
            if not (folder / name).is_file():
                raise SetupError(f"{label} has no {name}")
        try:
            fields = json.loads((folder / MANIFEST_FILE).read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise SetupError(f"{label} was made by a newer lexshift; upgrade to use it")
            schema = ContextManifest if is_context_encoder(fields) else PairManifest
            manifest = schema.model_validate(fields)
            stored = folder / THRESHOLDS_FILE
            thresholds = Thresholds.model_validate_json(
                stored.read_bytes() if stored.exists() else "{}"
            )
        except ValidationError as error:
            raise SetupError(f"{label} is damaged: {describe_problems(error)}") from error
        except (ValueError, KeyError, TypeError) as error:
            raise SetupError(f"{label} is damaged: {MANIFEST_FILE} is not a manifest") from error
        # Hashed as data, so that a checkout with other line endings has the same revision.
        digest = hashlib.sha256(json.dumps(fields, sort_keys=True).encode())
        digest.update((folder / WEIGHTS_FILE).read_bytes())
        return cls(folder.resolve(), manifest, digest.hexdigest()[:12], thresholds)

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def backbone(self) -> Backbone:
        """The copy inside the bundle if there is one, as in an exported model repository."""
        own = self.folder / BACKBONE_FOLDER
        if own.is_dir() or self.manifest.backbone.name == OWN_BACKBONE:
            return Backbone(BackboneSource(name=str(own)))
        return Backbone(self.manifest.backbone)

    @property
    def partners(self) -> dict[str, str]:
        """By name, the revision of each other model that its blends or word scorings use."""
        if isinstance(self.manifest, ContextManifest):
            return {name: partner.revision for name, partner in self.manifest.partners.items()}
        scorings = self.manifest.word_scorings.values()
        return {name: revision for each in scorings for name, revision in each.partners.items()}

    def seen_pairs(self) -> set[int] | None:
        """A fingerprint of each training pair; None for a model that was trained elsewhere."""
        seen = load_file(self.folder / WEIGHTS_FILE).get(SEEN_TENSOR)
        return None if seen is None else set(seen.tolist())

    def manifest_as(self, kind: type[Kind]) -> Kind:
        """The manifest, if the model is of the kind that the caller needs."""
        if not isinstance(self.manifest, kind):
            raise InputError(
                f"{self.name!r} compares {self.manifest.purpose}; choose a model that compares "
                f"{kind.purpose}"
            )
        return self.manifest

    def tokenizer(self) -> SpanTokenizer:
        """The backbone's tokenizer, checked to split words as it did in training."""
        tokenizer = SpanTokenizer(self.backbone.file(TOKENIZER_FILE))
        for probe in self.manifest.probes:
            usage = Usage(probe.text, probe.start, probe.end)
            if make_probe(tokenizer, usage) != probe:
                raise SetupError(
                    f"the tokenizer splits words differently than when {self.name!r} was made, so "
                    "its scores would be wrong; install the `tokenizers` release that lexshift "
                    "requires, and use the bundle's own backbone"
                )
        return tokenizer


def make_probe(tokenizer: SpanTokenizer, usage: Usage) -> Probe:
    """Record how the tokenizer splits a usage, so that a change in it can be noticed."""
    sequence = tokenizer.sequence(tokenizer.window(usage, _PROBE_FORMAT))
    return Probe(
        text=usage.text,
        start=usage.start,
        end=usage.end,
        input_ids=sequence.ids,
        target=sequence.targets[0],
    )


def check_name(name: str) -> str:
    """Give `name` back if a model may be called so."""
    try:
        return TypeAdapter[str](ModelName).validate_python(name)
    except ValidationError as error:
        raise InputError(
            f"{name!r} cannot name a model; give --name, of ASCII letters, digits, - _ and ."
        ) from error


def default_context_model(language: str | None) -> str:
    """The shipped model that compares two words in context in this language."""
    return "willgo-en" if language == "en" else "willgo-multi"


def shipped_bundles() -> list[Bundle]:
    """The models that come with lexshift."""
    return [Bundle.open(path.parent) for path in sorted(_SHIPPED.glob(f"*/{MANIFEST_FILE}"))]


def find_bundle(name_or_folder: str | None, default: str = DEFAULT_MODEL) -> Bundle:
    """A shipped model by its name or revision, or a bundle by its folder."""
    shipped = {bundle.name: bundle for bundle in shipped_bundles()}
    if not name_or_folder:
        return shipped[default]
    if name_or_folder in shipped:
        if Path(name_or_folder, MANIFEST_FILE).exists():
            raise InputError(
                f"{name_or_folder!r} is both a shipped model and a folder here; write "
                f"./{name_or_folder} for the folder, or rename the folder"
            )
        return shipped[name_or_folder]
    if Path(name_or_folder).is_dir():
        return Bundle.open(Path(name_or_folder))
    for bundle in shipped.values():
        if bundle.revision == name_or_folder:
            return bundle
    if source := where_released(name_or_folder):
        raise NotFoundError(
            f"revision {name_or_folder} is no longer shipped; copy {source}, and give that folder"
        )
    raise NotFoundError(
        f"unknown model {name_or_folder!r}; use one of {', '.join(shipped)}, or a bundle's folder"
    )


def with_shipped_partners(bundles: Sequence[Bundle]) -> list[Bundle]:
    """`bundles`, after the shipped models that their blends need and that are not among them."""
    missing = {revision for bundle in bundles for revision in bundle.partners.values()}
    missing -= {bundle.revision for bundle in bundles}
    shipped = shipped_bundles() if missing else ()
    return [*(bundle for bundle in shipped if bundle.revision in missing), *bundles]


def missing_partner(owner: str, name: str, revision: str) -> str:
    """The message for a bundle that blends in a revision which is not at hand."""
    source = where_released(revision) or f"the bundle {name!r} as it was when {owner!r} was made"
    return (
        f"{owner!r} blends in revision {revision} of {name!r}, which is not on offer; copy "
        f"{source} and give its folder with --partner (to `serve`, with --bundle), or make "
        f"{owner!r} again"
    )
