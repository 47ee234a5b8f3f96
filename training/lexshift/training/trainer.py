"""The training loop: stages, early stopping and checkpoints, in one process or several."""

import random
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list
from torch import Tensor
from torch.utils.data import DataLoader
from tqdm import tqdm

from lexshift.models.bundle import find_bundle
from lexshift.models.precision import Placement, can_run
from lexshift.scoring.calibration import SENSE_BOUNDARY
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.checkpoint import Checkpoint
from lexshift.training.curriculum import Curriculum
from lexshift.training.data.judged import JudgedPair
from lexshift.training.distillation import Teacher, distillation_loss
from lexshift.training.learner import Learner
from lexshift.training.losses import stage_loss
from lexshift.training.metrics import sense_accuracy, spearman
from lexshift.training.optimiser import make_optimiser, set_learning_rate
from lexshift.training.recipe import PairRecipe, Stage
from lexshift.training.schedule import DistillationStep, PairStep, SenseStep, Step, plan_stage
from lexshift.training.stage_cache import StageCache, stage_digests
from lexshift.training.step_reader import (
    JudgedBatch,
    StepReader,
    TaughtPairs,
    TaughtWords,
    TokenisedStep,
)

_SECONDS_PER_CHECKPOINT = 60
_TOKENISING_PROCESSES = 3  # for a GPU, which takes a step faster than one core can tokenise it


class Trainer:
    """Runs a recipe's stages on its learner."""

    def __init__(
        self, recipe: PairRecipe, tokenizer: SpanTokenizer, accelerator: Accelerator
    ) -> None:
        if recipe.optimiser.batch_pairs < 2 * accelerator.num_processes:
            raise InputError("optimiser.batch_pairs must give each process two pairs or more")
        self._recipe = recipe
        self.reader = StepReader(recipe.architecture, tokenizer)
        self._accelerator = accelerator
        placement = Placement.for_training(str(accelerator.device))
        # Where there is a GPU or bf16, int8 would gain nothing.
        if recipe.optimiser.int8 and placement == Placement("cpu", "fp32") and can_run("int8"):
            placement = Placement("cpu", "int8")
        self._teachers = {name: Teacher(find_bundle(name), placement) for name in recipe.teachers}
        start = find_bundle(recipe.start_from) if recipe.start_from else None
        self.learner = Learner(recipe, placement, start)
        self._model = accelerator.prepare(self.learner)

    def fit(
        self, curriculum: Curriculum, path: Path, cache: StageCache | None = None
    ) -> dict[str, Tensor]:
        """Train from where the checkpoint at `path` stopped, or from further on if `cache` has
        that, and give what was learnt."""
        processes = self._accelerator.num_processes
        digests = stage_digests(self._recipe, curriculum)
        state = Checkpoint.resume(path, digests[-1])
        plans = [
            plan_stage(self._recipe, number, data, processes)
            for number, data in enumerate(curriculum.stages)
        ]
        if cache:
            # The first process decides, since another run may be adding to the cache.
            (finished,) = broadcast_object_list([cache.finished()])
            if finished > state.stage:
                state = Checkpoint(state.run, finished, learnt=cache.take(finished))
        self.learner.restore(state.learnt)
        for number in range(state.stage, len(self._recipe.stages)):
            self._run_stage(state, plans[number], curriculum.stages[number].stopping, path)
            self.learner.restore(state.best)
            state = Checkpoint(state.run, stage=number + 1)
            self._save(state, path)
            if cache and self._accelerator.is_main_process:
                cache.put(state.stage, state.learnt)
        self.learner.eval()
        return self.learner.learnt()

    def _run_stage(
        self, state: Checkpoint, steps: list[Step], dev: list[JudgedPair], path: Path
    ) -> None:
        stage, settings = self._recipe.stages[state.stage], self._recipe.optimiser
        has_groups = bool(stage.senses or stage.distillation)
        self.learner.keeps_statistics = has_groups and state.stage > 0
        optimiser = make_optimiser(self.learner.network, settings)
        if state.optimiser:
            optimiser.load_state_dict(state.optimiser)
        checks = stage.stopping.checks_per_epoch * stage.epochs if stage.stopping else 0
        check_at = {-(-len(steps) * (check + 1) // checks) for check in range(checks)}
        saved_at, processes = time.monotonic(), self._accelerator.num_processes
        progress = tqdm(
            self._tokenised(steps, state),
            f"stage {state.stage + 1} of {len(self._recipe.stages)}"
            + (f", in {processes} processes" if processes > 1 else ""),
            total=len(steps),
            initial=state.step,
            unit="step",
            disable=not self._accelerator.is_main_process,
        )
        for step in progress:
            set_learning_rate(optimiser, settings, state.step, len(steps))
            loss = self._step(step, stage, optimiser, state)
            progress.set_postfix(loss=f"{loss:.3f}", refresh=False)
            state.step += 1
            if stage.stopping and state.step in check_at:
                value = self._measure(dev)
                progress.set_postfix_str(f"{stage.stopping.metric} {value:.3f}")
                state.checks_since_best += 1
                if value > state.best_value:
                    state.best, state.best_value = self.learner.learnt(), value
                    state.checks_since_best = 0
                if state.checks_since_best == stage.stopping.patience:
                    break
            if time.monotonic() - saved_at >= _SECONDS_PER_CHECKPOINT:
                state.optimiser = optimiser.state_dict()
                self._save(state, path)
                saved_at = time.monotonic()

    def _tokenised(self, steps: list[Step], state: Checkpoint) -> Iterable[TokenisedStep]:
        """The stage's remaining steps."""
        on_gpu = self._accelerator.device.type == "cuda"
        return DataLoader(
            [*enumerate(steps)][state.step :],  # type: ignore[arg-type]
            batch_size=None,
            collate_fn=partial(self._tokenise, state.stage),
            num_workers=_TOKENISING_PROCESSES if on_gpu else 0,
            multiprocessing_context="fork" if on_gpu else None,  # or each would copy the model
        )

    def _tokenise(self, stage: int, numbered: tuple[int, Step]) -> TokenisedStep:
        """This process's share of a step."""
        number, step = numbered
        share = slice(self._accelerator.process_index, None, self._accelerator.num_processes)
        match step:
            case PairStep(pairs):
                return self.reader.pairs(pairs[share])
            case SenseStep(groups):
                return self.reader.senses(groups[share])
            case DistillationStep(groups):
                lesson = self._recipe.stages[stage].distillation
                assert lesson
                teacher = self._teachers[lesson.teacher].tokenizer
                chooser = random.Random(self._seed(stage, number))
                return self.reader.excerpts(groups[share], lesson, teacher, chooser)

    def _seed(self, stage: int, step: int) -> int:
        """So that a resumed run drops out the same units, and misreads the same letters."""
        return hash((self._recipe.seed, stage, step, self._accelerator.process_index))

    def _step(
        self, step: TokenisedStep, stage: Stage, optimiser: torch.optim.Optimizer, state: Checkpoint
    ) -> float:
        torch.manual_seed(self._seed(state.stage, state.step))
        self._model.train()
        loss = self._loss(step, stage)
        self._accelerator.backward(loss)
        torch.nn.utils.clip_grad_norm_(
            self.learner.parameters(), self._recipe.optimiser.max_gradient_norm
        )
        optimiser.step()
        optimiser.zero_grad()
        if not loss.isfinite():
            raise InputError("the loss is no longer a number; lower optimiser.learning_rate")
        return loss.item()

    def _loss(self, step: TokenisedStep, stage: Stage) -> Tensor:
        match step:
            case JudgedBatch(batch, pairs, rows):
                outputs = self.learner.compare(self._model(batch)[rows], stage.loss != "ranking")
                return stage_loss(outputs, pairs, stage)
            case TaughtWords(student, shown, lemmas):
                taught = self._teacher(stage).vectors(shown)
                return distillation_loss(self._model(student.batch)[student.rows], taught, lemmas)
            case TaughtPairs(batch, shown, pairs):
                scored = zip(pairs, self._teacher(stage).scores(shown), strict=True)
                pairs = [replace(pair, label=float(score)) for pair, score in scored]
                return self._loss(JudgedBatch(batch, pairs, slice(None)), stage)

    def _teacher(self, stage: Stage) -> Teacher:
        assert stage.distillation
        return self._teachers[stage.distillation.teacher]

    def _measure(self, dev: list[JudgedPair]) -> float:
        """Accuracy on binary pairs, and Spearman on graded ones."""
        self.learner.eval()
        size = self._recipe.optimiser.batch_pairs
        with torch.no_grad():
            outputs = torch.cat(
                [
                    self.learner.compare(
                        self.learner(self.reader.pairs(dev[n : n + size]).batch), True
                    )
                    for n in range(0, len(dev), size)
                ]
            )
        # Averaged, so that every process makes the same decision.
        predicted = self._accelerator.reduce(outputs, "mean").cpu().numpy()
        labels = [pair.label for pair in dev]
        if dev[0].binary:
            return sense_accuracy(predicted + SENSE_BOUNDARY, labels)
        return spearman(predicted, labels)

    def _save(self, state: Checkpoint, path: Path) -> None:
        if self._accelerator.is_main_process:
            state.learnt = self.learner.learnt()
            state.save(path)
