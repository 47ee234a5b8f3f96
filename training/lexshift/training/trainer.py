"""The training loop: low-rank adapters on the serving encoder, resumable after a kill."""

from collections.abc import Sequence
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from lexshift.models.backbone import Backbone
from lexshift.models.encoder import Projection
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.batch import Batch
from lexshift.scoring.errors import InputError
from lexshift.training.losses import ranking_loss
from lexshift.training.recipe import PairRecipe

_STEPS_PER_CHECKPOINT = 10


class Trainer:
    def __init__(self, recipe: PairRecipe, placement: Placement) -> None:
        torch.manual_seed(recipe.seed)
        self._recipe = recipe
        self.network = Network(Backbone(recipe.backbone), recipe.architecture)
        adapted = [
            f"encoder.layers.{index}.{name}"
            for index, layer in enumerate(self.network.encoder.layers)
            if index + 1 >= recipe.adapter.first_layer
            for name, module in layer.named_children()
            if isinstance(module, Projection)
        ]
        rank = recipe.adapter.rank
        config = LoraConfig(r=rank, lora_alpha=rank * recipe.adapter.scale, target_modules=adapted)
        inject_adapter_in_model(config, self.network)
        self.network.head.requires_grad_(True)
        self.network.place(placement)

    def fit(self, steps: Sequence[tuple[Batch, list[float]]], checkpoint: Path) -> None:
        """Take one step for each batch and its labels, from where `checkpoint` stopped."""
        settings = self._recipe.optimiser
        parameters = [p for p in self.network.parameters() if p.requires_grad]
        optimiser = torch.optim.AdamW(
            parameters, lr=settings.learning_rate, weight_decay=settings.weight_decay
        )
        schedule = get_linear_schedule_with_warmup(optimiser, settings.warmup_steps, len(steps))
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
            if saved["recipe"] != self._recipe.model_dump_json():
                raise InputError(f"{checkpoint} is from another recipe; delete it to start afresh")
            self.network.load_state_dict(saved["learnt"], strict=False)
            optimiser.load_state_dict(saved["optimiser"])
            schedule.load_state_dict(saved["schedule"])

        self.network.train()
        done = schedule.last_epoch
        progress = tqdm(steps[done:], "training", total=len(steps), initial=done, unit="step")
        for batch, labels in progress:
            similarities = self._similarities(batch)
            loss = ranking_loss(
                similarities, similarities.new_tensor(labels), settings.ranking_sharpness
            )
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(parameters, settings.max_gradient_norm)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
            if schedule.last_epoch % _STEPS_PER_CHECKPOINT == 0 or schedule.last_epoch == len(
                steps
            ):
                state = {
                    "recipe": self._recipe.model_dump_json(),
                    "learnt": self._learnt(),
                    "optimiser": optimiser.state_dict(),
                    "schedule": schedule.state_dict(),
                }
                # Renamed into place, so that a kill leaves the last checkpoint whole.
                unfinished = checkpoint.with_suffix(".partial")
                torch.save(state, unfinished)
                unfinished.replace(checkpoint)
        self.network.eval()

    def bundle_weights(self) -> dict[str, Tensor]:
        """The adapters and the head as a bundle stores them: fp16, without peft's adapter name."""
        return {
            name.replace(".default.", "."): (
                tensor.half() if tensor.is_floating_point() else tensor
            ).cpu()
            for name, tensor in self._learnt().items()
        }

    def _similarities(self, batch: Batch) -> Tensor:
        outputs: Tensor = self.network(batch)
        if self._recipe.architecture.kind == "bi-encoder":
            return (outputs[0::2] * outputs[1::2]).sum(1)
        return outputs[:, 0]

    def _learnt(self) -> dict[str, Tensor]:
        return {
            name: tensor
            for name, tensor in self.network.state_dict().items()
            if ".lora_" in name or name.startswith("head.")
        }
