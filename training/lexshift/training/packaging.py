"""Writes a bundle's files."""

from pathlib import Path

from safetensors.torch import save
from torch import Tensor

from lexshift.models.bundle import MANIFEST_FILE, WEIGHTS_FILE, Bundle, make_probe
from lexshift.models.manifest import Manifest, Probe
from lexshift.scoring.tokens import SpanTokenizer
from lexshift.scoring.usage import Usage

# Where tokenizers have been seen to differ: punctuation, control tokens, scripts, ligatures.
_PROBES = (
    Usage("The price was <s>ten</s> [SEP] at the (bank), 1,000.", 39, 43),
    Usage("One witness is sufficient here.", 15, 25),
    Usage("Пот стекал со лба, и ёж ушёл.", 14, 17),
    Usage("我在银行工作。", 2, 4),
    Usage("Die Preſſe iſt frey: ﬁn de sie\u0300cle 😀.", 4, 10),
)


def make_probes(tokenizer: SpanTokenizer) -> tuple[Probe, ...]:
    return tuple(make_probe(tokenizer, usage) for usage in _PROBES)


def write_bundle(manifest: Manifest, weights: dict[str, Tensor], out: Path) -> Bundle:
    out.mkdir(parents=True, exist_ok=True)
    (out / WEIGHTS_FILE).write_bytes(save(weights))
    # Last, because a folder with a manifest counts as finished.
    text = manifest.model_dump_json(indent=2, exclude_defaults=True)
    (out / MANIFEST_FILE).write_text(text + "\n", "utf-8")
    return Bundle.open(out)
