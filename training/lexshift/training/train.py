"""From a recipe to a calibrated bundle."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.torch import save
from tqdm import tqdm

from lexshift.models.backbone import TOKENIZER_FILE, Backbone
from lexshift.models.bundle import MANIFEST_FILE, WEIGHTS_FILE, Bundle, make_probe
from lexshift.models.manifest import Manifest
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.batch import Batch, batches
from lexshift.scoring.errors import InputError
from lexshift.scoring.pairing import PAIRINGS, consecutive_pairs
from lexshift.scoring.tokens import SpanTokenizer, TokenSequence
from lexshift.scoring.usage import Usage
from lexshift.training.calibrate import fit_calibration
from lexshift.training.curriculum import draw_curriculum
from lexshift.training.datasets import JudgedPair
from lexshift.training.recipe import Recipe
from lexshift.training.trainer import Trainer

_CHECKPOINT_FILE = "checkpoint.pt"

# Where tokenizers have been seen to differ: punctuation, control tokens, scripts, ligatures.
_PROBES = (
    Usage("The price was <s>ten</s> [SEP] at the (bank), 1,000.", 39, 43),
    Usage("One witness is sufficient here.", 15, 25),
    Usage("Пот стекал со лба, и ёж ушёл.", 14, 17),
    Usage("我在银行工作。", 2, 4),
    Usage("Die Preſſe iſt frey: ﬁn de sie\u0300cle 😀.", 4, 10),
)


def train(recipe: Recipe, data: Path, out: Path) -> Bundle:
    """Write a bundle to `out`. The same call resumes a run that was killed."""
    if (out / MANIFEST_FILE).exists():
        raise InputError(f"{out} already holds a bundle; choose another folder, or delete it")
    curriculum = draw_curriculum(recipe, data)
    out.mkdir(parents=True, exist_ok=True)
    backbone, architecture = Backbone(recipe.backbone), recipe.architecture
    tokenizer = SpanTokenizer(backbone.file(TOKENIZER_FILE))
    pairing = PAIRINGS[architecture.kind](tokenizer)

    def sequences(pairs: Sequence[JudgedPair]) -> list[TokenSequence]:
        usages = [usage for pair in pairs for usage in (pair.first, pair.second)]
        windows = [tokenizer.window(usage, architecture.side_tokens) for usage in usages]
        return pairing.sequences(windows, consecutive_pairs(len(pairs)))

    size = recipe.optimiser.batch_pairs
    # The last pair never stands alone: it would have nothing to be ranked against.
    groups = [
        curriculum.training[i : i + size] for i in range(0, len(curriculum.training) - 1, size)
    ]
    steps = [(Batch.pack(sequences(group)), [pair.label for pair in group]) for group in groups]
    held_out = list(batches(sequences(curriculum.calibration)))

    placement = Placement.choose()
    trainer = Trainer(recipe, placement)
    trainer.fit(steps, out / _CHECKPOINT_FILE)
    weights = trainer.bundle_weights()

    # Calibrate what will be served: the rounded adapters, merged.
    served = Network(backbone, architecture)
    served.merge(weights, recipe.adapter.scale)
    served.place(placement).eval()
    outputs = np.concatenate([served.infer(batch) for batch in tqdm(held_out, "calibrating")])
    calibration = fit_calibration(
        pairing.similarities(outputs, consecutive_pairs(len(curriculum.calibration))),
        np.array([pair.label for pair in curriculum.calibration]),
    )

    manifest = Manifest(
        format_version=1,
        name=recipe.name,
        description=recipe.description,
        backbone=recipe.backbone,
        architecture=architecture,
        adapter_scale=recipe.adapter.scale,
        calibration=calibration,
        training_data=curriculum.sources,
        probes=tuple(make_probe(tokenizer, usage, architecture.side_tokens) for usage in _PROBES),
    )
    (out / WEIGHTS_FILE).write_bytes(save(weights))
    (out / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")
    (out / _CHECKPOINT_FILE).unlink()
    return Bundle.open(out)
