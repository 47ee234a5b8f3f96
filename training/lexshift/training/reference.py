"""Makes a context-encoder bundle. Nothing is learnt: ordinary text only sets the scale."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import regex
import torch
from torch import Tensor
from tqdm import tqdm

from lexshift.models.backbone import TOKENIZER_FILE, Backbone
from lexshift.models.bundle import Bundle, find_bundle
from lexshift.models.heads import MeasureHead
from lexshift.models.manifest import ContextManifest, PairManifest, Partner
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.text.batch import batches
from lexshift.text.errors import InputError
from lexshift.text.passage import Passage, passage_window
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.data.judged import JudgedPair
from lexshift.training.inference import LocalModel
from lexshift.training.packaging import make_probes
from lexshift.training.pair_sampler import PairSampler, pooled
from lexshift.training.recipe import ContextRecipe

# Long enough to pass over most function words.
_CONTENT_WORD = regex.compile(r"\b[\p{L}\p{M}]{4,20}\b")


def fit_context_model(
    recipe: ContextRecipe, data: Callable[[], Path]
) -> tuple[ContextManifest, dict[str, Tensor]]:
    """The manifest and weights of a context model, with its measures' scale from ordinary text."""
    partners = {bundle.name: bundle for bundle in map(find_bundle, recipe.partners)}
    _check_partner_terms(recipe, partners)
    backbone = Backbone(recipe.backbone)
    tokenizer = SpanTokenizer(backbone.file(TOKENIZER_FILE))
    sampler = PairSampler(data, recipe.seed, tokenizer)
    pairs = pooled(sampler.draw(recipe.reference, "scale"))
    passages = list(_word_pairs(pairs, random.Random(recipe.seed)))
    if len(passages) < 2:
        raise InputError("reference: draw more sentences")

    network = Network(backbone, recipe.architecture).place(Placement.for_training())
    windows = (passage_window(tokenizer, p, recipe.architecture.passage_tokens) for p in passages)
    packed = list(batches(map(tokenizer.sequence, windows)))
    vectors = torch.cat([network.encoder(batch) for batch in tqdm(packed, "measuring")])
    head = MeasureHead.fit(vectors.cpu())

    manifest = ContextManifest(
        format_version=1,
        name=recipe.name,
        description=recipe.description,
        backbone=recipe.backbone,
        training_data=sampler.sources,
        probes=make_probes(tokenizer),
        architecture=recipe.architecture,
        partners={name: _partner(bundle, passages) for name, bundle in partners.items()},
        blends=recipe.blends,
    )
    return manifest, {f"head.{name}": tensor.half() for name, tensor in head.state_dict().items()}


def _word_pairs(pairs: Sequence[JudgedPair], chooser: random.Random) -> Iterator[Passage]:
    """Each first sentence's marked word, with another word of that sentence."""
    for usage in (pair.first for pair in pairs):
        others = [
            match.span()
            for match in _CONTENT_WORD.finditer(usage.text)
            if match.end() < usage.start or match.start() > usage.end
        ]
        if others:
            yield Passage(usage.text, (usage.start, usage.end), chooser.choice(others))


def _partner(bundle: Bundle, passages: Sequence[Passage]) -> Partner:
    if isinstance(bundle.manifest, ContextManifest):
        return Partner(revision=bundle.revision, centre=0, spread=1)  # it gives z-scores already
    similarities = LocalModel(bundle).similarities([passage.usages for passage in passages])
    return Partner(
        revision=bundle.revision,
        centre=round(similarities.mean(), 6),
        spread=round(similarities.std(), 6),
    )


def _check_partner_terms(recipe: ContextRecipe, partners: dict[str, Bundle]) -> None:
    for name, blend in recipe.blends.items():
        for term in blend:
            if term.model is None:
                depth = recipe.architecture.layers
            elif term.model not in partners:
                raise InputError(f"blends.{name}: {term.model!r} is not among the partners")
            else:
                manifest = partners[term.model].manifest
                depth = 0 if isinstance(manifest, PairManifest) else manifest.architecture.layers
            if max(term.layers, default=0) > depth or (depth and not term.layers):
                allowed = f"layers from 1 to {depth}" if depth else "no layers and no measures"
                raise InputError(f"blends.{name}: {term.model or recipe.name!r} takes {allowed}")
