"""The encoder against transformers, and bundles against damage."""

import json
import shutil

import pytest
import torch
from transformers import AutoModel

from helpers.tiny_models import make_backbone
from lexshift.models.backbone import Backbone
from lexshift.models.bundle import Bundle, shipped_bundles
from lexshift.models.fusion import fuse
from lexshift.models.manifest import BackboneSource
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.models.pretrained import load_encoder
from lexshift.text.batch import Batch
from lexshift.text.errors import SetupError
from lexshift.text.tokens import TokenSequence

SEQUENCES = [
    TokenSequence((0, 5, 6, 7, 8, 2), ((1, 3), (4, 5))),
    TokenSequence((0, *range(10, 70), 2), ((50, 54), (2, 3))),
    TokenSequence((0, 9, 9, 2), ((1, 2), (2, 3))),
]


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("family", ["xlm-roberta", "bert"])
def test_the_encoder_equals_transformers(tmp_path, family, fused):
    make_backbone(tmp_path, family)
    ours = load_encoder(Backbone(BackboneSource(name=str(tmp_path))), [1, 2])
    if fused:
        fuse(ours, Placement("cpu", "fp32"), Batch.pack(SEQUENCES))
    assert len(ours.layers) == 2
    theirs = AutoModel.from_pretrained(tmp_path)
    for sequence, vectors in zip(SEQUENCES, ours(Batch.pack(SEQUENCES)), strict=True):
        states = theirs(torch.tensor([sequence.ids]), output_hidden_states=True).hidden_states
        expected = [
            torch.stack([states[layer][0, start:end].mean(0) for layer in (1, 2)])
            for start, end in sequence.targets
        ]
        torch.testing.assert_close(vectors, torch.stack(expected), atol=1e-4, rtol=0)


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny.folder, tmp_path / "copy")


def edit_manifest(folder, edit):
    fields = json.loads((folder / "manifest.json").read_text())
    edit(fields)
    (folder / "manifest.json").write_text(json.dumps(fields, indent=3))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda fields: fields.update(format_version=1000), "newer lexshift"),
        (lambda fields: fields.pop("format_version"), "not a manifest"),
        (lambda fields: fields.update(name="../up"), "name: "),
        (lambda fields: fields["architecture"].update(layer=1), "layer: Extra"),
        (lambda fields: fields["calibration"].update(scores=[4, 1]), "scores must rise"),
    ],
)
def test_a_bad_manifest_is_named(copy, edit, message):
    edit_manifest(copy, edit)
    with pytest.raises(SetupError, match=message):
        Bundle.open(copy)


def test_the_probe_catches_a_tokenizer_that_splits_differently(copy):
    edit_manifest(copy, lambda fields: fields["probes"][0]["input_ids"].insert(1, 5))
    with pytest.raises(SetupError, match="splits words differently"):
        Bundle.open(copy).tokenizer()


def test_cut_weights_are_named(copy):
    weights = copy / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(SetupError, match=r"weights\.safetensors of 'tiny' is damaged"):
        Network.load(Bundle.open(copy), Placement("cpu", "fp32"))


def test_a_cut_tokenizer_is_named(copy, backbone):
    shutil.copytree(backbone, copy / "backbone")
    (copy / "backbone/tokenizer.json").write_text('{"version"')
    with pytest.raises(SetupError, match=r"tokenizer\.json is damaged"):
        Bundle.open(copy).tokenizer()


def test_the_revision_follows_content_and_not_layout(tiny, copy):
    edit_manifest(copy, lambda fields: None)
    assert Bundle.open(copy).revision == tiny.revision
    edit_manifest(copy, lambda fields: fields.update(adapter_scale=3.0))
    assert Bundle.open(copy).revision != tiny.revision


def test_shipped_bundles_are_small_and_pin_their_backbones():
    bundles = shipped_bundles()
    sizes = [sum(path.stat().st_size for path in each.folder.iterdir()) for each in bundles]
    assert max(sizes) <= 15e6
    assert sum(sizes) <= 40e6
    assert all(len(bundle.manifest.backbone.revision) == 40 for bundle in bundles)
