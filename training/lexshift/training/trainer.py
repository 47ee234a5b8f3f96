"""The training loop: stages, early stopping and checkpoints, in one process or several."""

import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list
from torch import Tensor
from tqdm import tqdm

from lexshift.models.bundle import find_bundle
from lexshift.models.precision import Placement, can_run
from lexshift.scoring.calibration import SENSE_BOUNDARY
from lexshift.text.batch import Batch
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer, Window
from lexshift.text.usage import Usage
from lexshift.training.checkpoint import Checkpoint
from lexshift.training.curriculum import Curriculum
from lexshift.training.data.judged import JudgedPair
from lexshift.training.distillation import Teacher, distillation_loss, word_vectors
from lexshift.training.excerpts import ExcerptGroup
from lexshift.training.learner import Learner
from lexshift.training.losses import stage_loss
from lexshift.training.metrics import sense_accuracy, spearman
from lexshift.training.misreading import misread
from lexshift.training.optimiser import make_optimiser, set_learning_rate
from lexshift.training.recipe import PairRecipe, Stage
from lexshift.training.schedule import DistillationStep, PairStep, SenseStep, Step, plan_stage
from lexshift.training.sense_groups import SenseGroup, pairs_in
from lexshift.training.stage_cache import StageCache, stage_digests

_SECONDS_PER_CHECKPOINT = 60


class Trainer:
    """Runs a recipe's stages on its learner."""

    def __init__(
        self, recipe: PairRecipe, tokenizer: SpanTokenizer, accelerator: Accelerator
    ) -> None:
        if recipe.optimiser.batch_pairs < 2 * accelerator.num_processes:
            raise InputError("optimiser.batch_pairs must give each process two pairs or more")
        self._recipe = recipe
        self._tokenizer = tokenizer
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
        optimiser = make_optimiser(self.learner.network, settings)
        if state.optimiser:
            optimiser.load_state_dict(state.optimiser)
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

    def _step(
        self, step: Step, stage: Stage, optimiser: torch.optim.Optimizer, state: Checkpoint
    ) -> float:
        rank = self._accelerator.process_index
        share = slice(rank, None, self._accelerator.num_processes)
        # So that a resumed run drops out the same units, and misreads the same letters.
        seed = hash((self._recipe.seed, state.stage, state.step, rank))
        torch.manual_seed(seed)
        self._model.train()
        match step:
            case PairStep(pairs):
                loss = self._pair_loss(pairs[share], stage)
            case SenseStep(groups):
                loss = self._sense_loss(groups[share], stage)
            case DistillationStep(groups):
                loss = self._distillation_loss(groups[share], stage, random.Random(seed))
        self._accelerator.backward(loss)
        torch.nn.utils.clip_grad_norm_(
            self.learner.parameters(), self._recipe.optimiser.max_gradient_norm
        )
        optimiser.step()
        optimiser.zero_grad()
        if not loss.isfinite():
            raise InputError("the loss is no longer a number; lower optimiser.learning_rate")
        return loss.item()

    def _pair_loss(self, pairs: list[JudgedPair], stage: Stage) -> Tensor:
        outputs = self.learner.compare(self._model(self.pack(pairs)), stage.loss != "ranking")
        return stage_loss(outputs, pairs, stage)

    def _sense_loss(self, groups: list[SenseGroup], stage: Stage) -> Tensor:
        """The stage's loss over every pair within each group. Each usage is encoded once."""
        usages = [each.usage for group in groups for each in group]
        sequences = [self._tokenizer.sequence(self._window(usage)) for usage in usages]
        pairs = [pair for group in groups for pair in pairs_in(group)]
        rows = [usages.index(usage) for pair in pairs for usage in pair.usages]
        vectors = self._model(Batch.pack(sequences))[rows]
        return stage_loss(self.learner.compare(vectors, stage.loss != "ranking"), pairs, stage)

    def _distillation_loss(
        self, groups: list[ExcerptGroup], stage: Stage, chooser: random.Random
    ) -> Tensor:
        assert stage.distillation
        clean = [excerpt for group in groups for excerpt in group]
        # Half stay clean, so that the student does not come to expect slips.
        rates = (0, 2 * stage.distillation.misread)
        spoilt = [misread(excerpt, chooser.choice(rates), chooser) for excerpt in clean]
        taught = self._teachers[stage.distillation.teacher].vectors(clean)
        lemmas = [lemma for excerpt in clean for lemma in excerpt.lemmas]
        return distillation_loss(word_vectors(self._model, self._tokenizer, spoilt), taught, lemmas)

    def _measure(self, dev: list[JudgedPair]) -> float:
        """Accuracy on binary pairs, and Spearman on graded ones."""
        self.learner.eval()
        size = self._recipe.optimiser.batch_pairs
        with torch.no_grad():
            outputs = torch.cat(
                [
                    self.learner.compare(self.learner(self.pack(dev[n : n + size])), True)
                    for n in range(0, len(dev), size)
                ]
            )
        # Averaged, so that every process makes the same decision.
        predicted = self._accelerator.reduce(outputs, "mean").cpu().numpy()
        labels = [pair.label for pair in dev]
        if dev[0].binary:
            return sense_accuracy(predicted + SENSE_BOUNDARY, labels)
        return spearman(predicted, labels)

    def pack(self, pairs: Sequence[JudgedPair]) -> Batch:
        """The sequences that the model reads for these pairs, each pair in the order given."""
        join = self._recipe.architecture.pairing(self._tokenizer).join
        return Batch.pack(
            [each for pair in pairs for each in join(*map(self._window, pair.usages))]
        )

    def _window(self, usage: Usage) -> Window:
        return self._tokenizer.window(usage, self._recipe.architecture.window_format)

    def _save(self, state: Checkpoint, path: Path) -> None:
        if self._accelerator.is_main_process:
            state.learnt = self.learner.learnt()
            state.save(path)
