"""Writes a bundle's files."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors.torch import save, save_file
from torch import Tensor

from lexshift.models import backbone as backbone_files
from lexshift.models.bundle import (
    BACKBONE_FOLDER,
    MANIFEST_FILE,
    SEEN_TENSOR,
    THRESHOLDS_FILE,
    WEIGHTS_FILE,
    Bundle,
    make_probe,
)
from lexshift.models.manifest import OWN_BACKBONE, BackboneSource, Manifest, Probe
from lexshift.scoring.verdict import Thresholds
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.text.usage import Usage
from lexshift.training.data.judged import JudgedPair

# Where tokenizers have been seen to differ: punctuation, control tokens, scripts, ligatures.
_PROBES = (
    Usage("The price was <s>ten</s> [SEP] at the (bank), 1,000.", 39, 43),
    Usage("One witness is sufficient here.", 15, 25),
    Usage("Пот стекал со лба, и ёж ушёл.", 14, 17),
    Usage("我在银行工作。", 2, 4),
    Usage("Die Preſſe iſt frey: ﬁn de sie\u0300cle 😀.", 4, 10),
)


def make_probes(tokenizer: SpanTokenizer) -> tuple[Probe, ...]:
    """Texts with their tokens, by which a bundle later checks its tokenizer."""
    return tuple(make_probe(tokenizer, usage) for usage in _PROBES)


def check_unused(out: Path) -> None:
    """Refuse to write over a finished bundle."""
    if (out / MANIFEST_FILE).exists():
        raise InputError(f"{out} already holds a bundle; choose another folder, or delete it")


def record_seen(pairs: Iterable[JudgedPair], ancestors: Iterable[Bundle]) -> dict[str, Tensor]:
    """Fingerprints, by which `eval` knows a set that the bundle was trained on.

    What a starting model or a teacher has seen counts as seen too.
    """
    seen = {pair.fingerprint for pair in pairs}
    seen = seen.union(*(bundle.seen_pairs() or () for bundle in ancestors))
    return {SEEN_TENSOR: torch.tensor(sorted(seen), dtype=torch.int64)}


def write_backbone(
    config: Path, tokenizer: Path, tensors: dict[str, Tensor], out: Path
) -> BackboneSource:
    """Give the bundle at `out` a backbone of its own."""
    folder = out / BACKBONE_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(config, folder / backbone_files.CONFIG_FILE)
    shutil.copyfile(tokenizer, folder / backbone_files.TOKENIZER_FILE)
    save_file(tensors, folder / backbone_files.WEIGHTS_FILE)
    with (folder / backbone_files.WEIGHTS_FILE).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return BackboneSource(name=OWN_BACKBONE, revision=digest)


def write_bundle(manifest: Manifest, weights: dict[str, Tensor], out: Path) -> Bundle:
    """Write the weights and the manifest into `out`."""
    out.mkdir(parents=True, exist_ok=True)
    (out / WEIGHTS_FILE).write_bytes(save(weights))
    # Last, because a folder with a manifest counts as finished.
    write_manifest(manifest, out)
    return Bundle.open(out)


def write_thresholds(thresholds: Thresholds, out: Path) -> None:
    """Write a bundle's thresholds in full, so that later defaults do not move them."""
    (out / THRESHOLDS_FILE).write_text(thresholds.model_dump_json(indent=2) + "\n", "utf-8")


def write_manifest(manifest: Manifest, out: Path) -> None:
    """Write a bundle's manifest, without the settings that have their default."""
    text = manifest.model_dump_json(indent=2, exclude_defaults=True)
    (out / MANIFEST_FILE).write_text(text + "\n", "utf-8")
