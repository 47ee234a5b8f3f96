"""`lexshift import` and `lexshift data`."""

import functools
import http.server
import json
import os
import threading
import zipfile

import pytest
import torch

from helpers.calling import scores_of, serving
from helpers.foreign_checkpoints import make_deepmistake, make_xl_lexeme
from helpers.usages import bank_pairs, marked
from lexshift.models.bundle import Bundle
from lexshift.training.inference import LocalModel

PAIRS = [*bank_pairs(3), (marked("The old [Banker] fled."), marked("[Loans] of cash."))]


def served(lexshift, source, out, pairs):
    assert lexshift("import", source, "--out", out)[0] == 0
    with serving(Bundle.open(out)) as client:
        return scores_of(client.score_pairs(pairs, model=out.name))


@pytest.mark.parametrize(
    "settings",
    [
        ("mse_loss", "mean", "dist_l1ndotn", True),
        ("crossentropy_loss", "first", "concat", False),
        ("mseplus_loss", "max", "comb_dmn", False, 0),  # as the first code trains it
        ("mseplus_loss", "mean", "comb_dmn", False, 2.5),  # as the later code does
        ("crossentropy_loss", "mean", "dist_l1", True),
    ],
    ids=lambda settings: "-".join(settings[:3]),
)
def test_a_deepmistake_checkpoint_scores_as_it_did(lexshift, backbone, tmp_path, settings):
    score = make_deepmistake(tmp_path / "theirs", backbone, *settings)
    expected = [score(*pair) for pair in PAIRS]
    assert max(expected) - min(expected) > 0.01
    ours = served(lexshift, tmp_path / "theirs/best", tmp_path / "ours", PAIRS)
    assert ours == pytest.approx(expected, abs=1e-4)


def test_xl_lexeme_scores_as_it_did(lexshift, backbone, tmp_path):
    score = make_xl_lexeme(tmp_path / "theirs", backbone)
    # With its markers and control tokens, 123 words of context make exactly 128 tokens.
    sides = [(180, 180), (120, 3), (121, 3), (3, 120), (3, 121), (0, 123), (124, 0)]
    long = [marked("fish " * left + "[bank]" + " cash" * right) for left, right in sides]
    pairs = [*PAIRS, *((usage, PAIRS[0][0]) for usage in long)]
    ours = served(lexshift, tmp_path / "theirs", tmp_path / "ours", pairs)
    assert ours == pytest.approx([score(*pair) for pair in pairs], abs=1e-4)
    bundle = Bundle.open(tmp_path / "ours")
    form = bundle.manifest.architecture.window_format
    window = bundle.tokenizer().window(marked("<t> a [bank] </t>"), form)
    assert sum(token >= bundle.backbone.config().vocab_size - 2 for token in window.ids) == 2


def test_a_bundle_that_was_imported_earlier_keeps_its_crop(lexshift, backbone, tmp_path):
    make_xl_lexeme(tmp_path / "theirs", backbone)
    lexshift("import", tmp_path / "theirs", "--out", tmp_path / "ours")
    manifest = json.loads((tmp_path / "ours/manifest.json").read_text())
    del manifest["architecture"]["whole_if_it_fits"]
    (tmp_path / "ours/manifest.json").write_text(json.dumps(manifest))
    bundle = Bundle.open(tmp_path / "ours")
    form = bundle.manifest.architecture.window_format
    assert len(bundle.tokenizer().window(marked("fish " * 100 + "[bank]"), form).ids) == 61 + 3


def test_an_mse_plus_checkpoint_of_unclear_scale_needs_to_be_told(lexshift, backbone, tmp_path):
    score = make_deepmistake(
        tmp_path / "a", backbone, "mseplus_loss", "mean", "concat", False, 1.25
    )
    command = ("import", tmp_path / "a/best", "--out", tmp_path / "b")
    assert "give --output-scale 1-4" in lexshift(*command)[2]
    assert not (tmp_path / "b").exists()
    assert lexshift(*command, "--output-scale", "centred")[0] == 0
    ours = LocalModel(Bundle.open(tmp_path / "b")).scores(PAIRS)
    assert ours == pytest.approx([min(score(*pair) + 1.25, 4) for pair in PAIRS], abs=1e-4)


@pytest.mark.slow
def test_eval_refuses_what_an_imported_model_is_said_to_know(
    lexshift, backbone, public_data, tmp_path
):
    make_xl_lexeme(tmp_path / "theirs", backbone)
    lexshift("import", tmp_path / "theirs", "--out", tmp_path / "a", "--trained-on", "comedi")
    notes = lexshift("eval", "--split", "dev", "--model", tmp_path / "a", "--data", public_data)[2]
    assert "was trained on rushifteval" in notes


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def change_settings(folder, **changes):
    path = folder / "local_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: os.truncate(f / "best/pytorch_model.bin", 9000), "pytorch_model.bin is damaged"),
        (lambda f: torch.save(MakesAFolder(f / "ran"), f / "best/pytorch_model.bin"), "more than"),
        (lambda f: (f / "local_config.json").unlink(), "no known checkpoint"),
        (lambda f: (f / "args.json").write_text("{"), "args.json is damaged"),
        (lambda f: change_settings(f, pool_type="mmm"), "pool_type"),
        (lambda f: change_settings(f, loss="crossentropy_loss"), "lack the head syn_clf"),
        (lambda f: change_settings(f, target_embeddings="concat"), "does not fit"),
    ],
)
def test_a_bad_checkpoint_is_named_and_never_run(lexshift, backbone, tmp_path, damage, message):
    make_deepmistake(tmp_path / "theirs", backbone, "mse_loss", "mean", "dist_l1ndotn", True)
    damage(tmp_path / "theirs")
    status, _, notes = lexshift("import", tmp_path / "theirs/best", "--out", tmp_path / "ours")
    assert status == 1
    assert message in notes
    assert [path.name for path in tmp_path.iterdir()] == ["theirs"]
    assert not (tmp_path / "theirs/ran").exists()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "mirror").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_data_is_fetched_unpacked_and_checked(lexshift, public_data, mirror, tmp_path):
    for name in ("mcl-wic", "xl-wic"):
        (tmp_path / "mirror" / name).symlink_to(public_data.resolve() / name)
    (tmp_path / "mirror/am2ico").mkdir()
    with zipfile.ZipFile(tmp_path / "mirror/am2ico/HEAD.zip", "w") as archive:
        for path in (public_data / "am2ico").glob("data/*/dev.tsv"):
            archive.write(path, f"AM2iCo-master/{path.relative_to(public_data / 'am2ico')}")
    options = ("--mirror", mirror, "--data", tmp_path / "data")
    assert lexshift("data", "mcl-wic", "xl-wic", "am2ico", *options)[0] == 0
    gold = tmp_path / "data/mcl-wic/test-gold-data/test.en-en.gold"
    gold.write_text(gold.read_text().replace('"T"', '"F"', 1))
    assert "differs from the published set" in lexshift("data", "mcl-wic", *options)[2]


@pytest.mark.slow
def test_only_the_measured_part_of_a_corpus_is_kept(lexshift, public_data, mirror, tmp_path):
    for name in ("ruslit", "eltec-deu"):
        (tmp_path / "mirror" / name).mkdir()
    with zipfile.ZipFile(tmp_path / "mirror/ruslit/HEAD.zip", "w") as archive:
        archive.writestr("RusLit-master/prose/Another/work.txt", "Not measured on.")
        for path in (public_data / "ruslit").glob("prose/*/*"):
            archive.write(path, f"RusLit-master/{path.relative_to(public_data / 'ruslit')}")
    german = "formats/eltec-deu/ELTeC-deu.zip"
    (tmp_path / "mirror/eltec-deu/ELTeC-deu.zip").symlink_to(public_data.resolve() / german)
    options = ("--mirror", mirror, "--data", tmp_path / "data")
    assert lexshift("data", "ruslit", "eltec-deu", *options)[0] == 0
    assert len([*(tmp_path / "data/ruslit/prose").iterdir()]) == 6
    os.truncate(tmp_path / "data" / german, 9000)
    assert "differs from the published set" in lexshift("data", "eltec-deu", *options)[2]


def test_a_wrong_or_missing_download_is_not_kept(lexshift, mirror, tmp_path):
    (tmp_path / "mirror/xl-wic").mkdir()
    (tmp_path / "mirror/xl-wic/xlwic_wn_xlingual.zip").write_text("another file")
    status, _, notes = lexshift(
        "data", "xl-wic", "wic", "--mirror", mirror, "--data", tmp_path / "d"
    )
    assert status == 1
    assert "wrong hash" in notes
    assert "404" in notes
    assert not list((tmp_path / "d").iterdir())
