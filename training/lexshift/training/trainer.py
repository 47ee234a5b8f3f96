"""The training loop: stages, early stopping and checkpoints, in one process or several."""

import hashlib
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list
from torch import Tensor
from tqdm import tqdm

from lexshift.models.precision import Placement
from lexshift.scoring.calibration import SENSE_BOUNDARY
from lexshift.text.batch import Batch
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer, TokenSequence
from lexshift.training.checkpoint import Checkpoint
from lexshift.training.curriculum import Curriculum
from lexshift.training.data.judged import JudgedPair
from lexshift.training.learner import Learner
from lexshift.training.losses import has_target, stage_loss
from lexshift.training.metrics import sense_accuracy, spearman
from lexshift.training.recipe import PairRecipe, Stage
from lexshift.training.shelf import Shelf

_SECONDS_PER_CHECKPOINT = 60


class Trainer:
    def __init__(
        self, recipe: PairRecipe, tokenizer: SpanTokenizer, accelerator: Accelerator
    ) -> None:
        if recipe.optimiser.batch_pairs < 2 * accelerator.num_processes:
            raise InputError("optimiser.batch_pairs must give each process two pairs or more")
        self._recipe = recipe
        self._tokenizer = tokenizer
        self._accelerator = accelerator
        self.learner = Learner(recipe, Placement.for_training(str(accelerator.device)))
        self._model = accelerator.prepare(self.learner)

    def fit(
        self, curriculum: Curriculum, path: Path, shelf: Shelf | None = None
    ) -> dict[str, Tensor]:
        """Train from where the checkpoint at `path` stopped, or from further on if `shelf` has
        that, and give what was learnt."""
        settings = self._recipe.model_dump_json(
            include={"seed", "backbone", "architecture", "adapter", "optimiser", "stages"}
        )
        pairs = [(pair.fingerprint, pair.label) for pair in curriculum.training]
        state = Checkpoint.resume(path, hashlib.sha256(f"{settings}{pairs}".encode()).hexdigest())
        plans = [self._plan(number, pairs) for number, pairs in enumerate(curriculum.stages)]
        if shelf:
            # The first process decides, since another run may be adding to the shelf.
            (finished,) = broadcast_object_list([shelf.finished()])
            if finished > state.stage:
                state = Checkpoint(state.run, finished, learnt=shelf.take(finished))
        self.learner.restore(state.learnt)
        for number in range(state.stage, len(self._recipe.stages)):
            self._run_stage(state, plans[number], curriculum.stopping[number], path)
            self.learner.restore(state.best)
            state = Checkpoint(state.run, stage=number + 1)
            self._save(state, path)
            if shelf and self._accelerator.is_main_process:
                shelf.put(state.stage, state.learnt)
        self.learner.eval()
        return self.learner.learnt()

    def _run_stage(
        self, state: Checkpoint, steps: list[list[JudgedPair]], dev: list[JudgedPair], path: Path
    ) -> None:
        stage, settings = self._recipe.stages[state.stage], self._recipe.optimiser
        network = self.learner.network
        groups = [
            (network.encoder, settings.learning_rate),
            (network.head, settings.head_learning_rate or settings.learning_rate),
        ]
        optimiser = torch.optim.AdamW(
            [{"params": [p for p in part.parameters() if p.requires_grad]} for part, _ in groups],
            betas=settings.betas,
            weight_decay=settings.weight_decay,
            fused=True,
        )
        if state.optimiser:
            optimiser.load_state_dict(state.optimiser)
        warmup = int(settings.warmup_share * len(steps)) + 1
        checks = stage.stopping.checks_per_epoch * stage.epochs if stage.stopping else 0
        check_at = {-(-len(steps) * (check + 1) // checks) for check in range(checks)}
        saved_at, processes = time.monotonic(), self._accelerator.num_processes
        progress = tqdm(
            steps[state.step :],
            f"stage {state.stage + 1} of {len(self._recipe.stages)}"
            + (f", in {processes} processes" if processes > 1 else ""),
            total=len(steps),
            initial=state.step,
            unit="step",
            disable=not self._accelerator.is_main_process,
        )
        for batch in progress:
            falling = (len(steps) - state.step) / max(len(steps) - warmup, 1)
            for group, (_, rate) in zip(optimiser.param_groups, groups, strict=True):
                group["lr"] = rate * min((state.step + 1) / warmup, falling, 1)
            loss = self._step(batch, stage, optimiser, state)
            progress.set_postfix(loss=f"{loss:.3f}", refresh=False)
            state.step += 1
            if stage.stopping and state.step in check_at:
                figure = self._measure(dev)
                progress.set_postfix_str(f"{stage.stopping.metric} {figure:.3f}")
                state.checks_since_best += 1
                if figure > state.best_figure:
                    state.best, state.best_figure = self.learner.learnt(), figure
                    state.checks_since_best = 0
                if state.checks_since_best == stage.stopping.patience:
                    break
            if time.monotonic() - saved_at >= _SECONDS_PER_CHECKPOINT:
                state.optimiser = optimiser.state_dict()
                self._save(state, path)
                saved_at = time.monotonic()

    def _plan(self, number: int, pairs: list[JudgedPair]) -> list[list[JudgedPair]]:
        """Every batch of the stage. Pairs that do not fill an epoch's last batch sit it out."""
        stage, size = self._recipe.stages[number], self._recipe.optimiser.batch_pairs
        shuffler = random.Random(f"{self._recipe.seed} {number}")
        pairs = [pair for pair in pairs if has_target(pair, stage)]
        swapped = [replace(pair, first=pair.second, second=pair.first) for pair in pairs]
        steps = []
        for _ in range(stage.epochs):
            if stage.swap == "random":
                epoch = [shuffler.choice(both) for both in zip(pairs, swapped, strict=True)]
            else:
                epoch = pairs + (swapped if stage.swap == "both" else [])
            shuffler.shuffle(epoch)
            steps += [epoch[end - size : end] for end in range(size, len(epoch) + 1, size)]
        if not steps:
            raise InputError(f"stage {number + 1} has {len(pairs)} pairs, fewer than one batch")
        return steps

    def _step(
        self,
        batch: list[JudgedPair],
        stage: Stage,
        optimiser: torch.optim.Optimizer,
        state: Checkpoint,
    ) -> float:
        rank = self._accelerator.process_index
        share = batch[rank :: self._accelerator.num_processes]
        # So that a resumed run drops out the same units.
        torch.manual_seed(hash((self._recipe.seed, state.stage, state.step, rank)))
        self._model.train()
        loss = stage_loss(self._model(self.pack(share), stage.loss != "ranking"), share, stage)
        self._accelerator.backward(loss)
        torch.nn.utils.clip_grad_norm_(
            self.learner.parameters(), self._recipe.optimiser.max_gradient_norm
        )
        optimiser.step()
        optimiser.zero_grad()
        if not loss.isfinite():
            raise InputError("the loss is no longer a number; lower optimiser.learning_rate")
        return loss.item()

    def _measure(self, dev: list[JudgedPair]) -> float:
        """Accuracy on binary pairs, and Spearman on graded ones."""
        self.learner.eval()
        size = self._recipe.optimiser.batch_pairs
        with torch.no_grad():
            outputs = torch.cat(
                [self.learner(self.pack(dev[n : n + size]), True) for n in range(0, len(dev), size)]
            )
        # Averaged, so that every process makes the same decision.
        predicted = self._accelerator.reduce(outputs, "mean").cpu().numpy()
        labels = [pair.label for pair in dev]
        if dev[0].binary:
            return sense_accuracy(predicted + SENSE_BOUNDARY, labels)
        return spearman(predicted, labels)

    def pack(self, pairs: Sequence[JudgedPair]) -> Batch:
        architecture, tokenizer = self._recipe.architecture, self._tokenizer
        sequences: list[TokenSequence] = []
        for pair in pairs:
            windows = [tokenizer.window(usage, architecture.window_format) for usage in pair.usages]
            if architecture.kind == "bi-encoder":
                sequences += map(tokenizer.sequence, windows)
            else:
                sequences.append(tokenizer.sequence(*windows))
        return Batch.pack(sequences)

    def _save(self, state: Checkpoint, path: Path) -> None:
        if self._accelerator.is_main_process:
            state.learnt = self.learner.learnt()
            state.save(path)
