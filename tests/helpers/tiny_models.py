"""Real but tiny backbones and bundles, with random weights."""

import string

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel, XLMRobertaConfig, XLMRobertaModel

from lexshift.models.backbone import TOKENIZER_FILE
from lexshift.models.bundle import MANIFEST_FILE, WEIGHTS_FILE, Bundle, make_probe
from lexshift.models.heads import PairHead, VectorHead
from lexshift.models.manifest import CrossHead, PairManifest
from lexshift.text.tokens import SpanTokenizer
from lexshift.text.usage import Usage
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train

WIDTH = 32
LETTERS = string.ascii_letters + string.digits + string.punctuation + "абвгдежзиклмнопрстуя"
WORDS = ["the", "bank", "river", "water", "fish", "reeds", "money", "loan", "cash", "debt", "old"]


def make_backbone(folder, family="xlm-roberta"):
    if family == "bert":
        controls = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
        pieces = [*controls, *WORDS, *LETTERS, *(f"##{letter}" for letter in LETTERS)]
        vocabulary = {piece: number for number, piece in enumerate(pieces)}
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        config_class, model_class = BertConfig, BertModel
    else:
        controls = ["<s>", "<pad>", "</s>", "<unk>"]
        pieces = [*controls, "▁", *(f"▁{word}" for word in WORDS), *LETTERS]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3, False))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        config_class, model_class = XLMRobertaConfig, XLMRobertaModel
    tokenizer.add_special_tokens(controls)
    tokenizer.post_processor = processors.BertProcessing((controls[2], 2), (controls[0], 0))
    torch.manual_seed(0)
    config = config_class(
        vocab_size=len(pieces),
        hidden_size=WIDTH,
        intermediate_size=2 * WIDTH,
        num_attention_heads=4,
        num_hidden_layers=3,
        max_position_embeddings=1000,
        pad_token_id=1,
        initializer_range=0.15,  # large enough for context to matter
    )
    model_class(config).save_pretrained(folder)
    tokenizer.save(str(folder / TOKENIZER_FILE))
    return folder


def make_bundle(folder, backbone, kind="bi-encoder", seed=0):
    torch.manual_seed(seed)
    head = VectorHead(WIDTH) if kind == "bi-encoder" else PairHead(WIDTH, CrossHead())
    weights = {f"head.{name}": tensor for name, tensor in head.state_dict().items()}
    if kind == "cross-encoder":
        weights["head.linear.weight"] /= 5  # so that its scores stay within the scale
    weights["encoder.layers.1.value.lora_A.weight"] = torch.randn(2, WIDTH).half() / 10
    weights["encoder.layers.1.value.lora_B.weight"] = torch.randn(WIDTH, 2).half() / 10
    probe = make_probe(SpanTokenizer(backbone / TOKENIZER_FILE), Usage("the <s> bank", 8, 12))
    manifest = PairManifest(
        format_version=1,
        name=folder.name,
        description="random weights",
        backbone={"name": str(backbone)},
        architecture={"kind": kind, "layers": 2, "side_tokens": 24},
        adapter_scale=2.0,
        calibration={"similarities": (-1, 1), "scores": (1, 4)},
        training_data=(),
        probes=(probe,),
    )
    folder.mkdir(parents=True)
    save_file(weights, folder / WEIGHTS_FILE)
    (folder / MANIFEST_FILE).write_text(manifest.model_dump_json())
    return Bundle.open(folder)


def context_recipe(folder, backbone, partners, name="bert", edit=("", "")):
    text = f"""
        name = "{name}"
        description = "random weights"
        seed = 0
        partners = {[str(partner) for partner in partners]}
        backbone = {{ name = '{backbone}' }}
        architecture = {{ kind = "context-encoder", layers = 3, passage_tokens = 40 }}
        reference = {{ mcl-wic-english = 200 }}

        [blends]
        cosine = [{{ weight = 1, layers = [3], measures = ["cosine"] }}]
        euclidean = [{{ weight = 1, layers = [3], measures = ["euclidean"] }}]
        partner = [{{ weight = 1, model = "tiny" }}]
        default = [
            {{ weight = 0.75, layers = [3], measures = ["cosine", "euclidean"] }},
            {{ weight = 0.25, model = "tiny" }},
        ]
        "default.fi" = [{{ weight = 1, layers = [1, 2], measures = ["standardised-cosine"] }}]
    """
    (folder / "recipe.toml").write_text(text.replace(*edit))
    return str(folder / "recipe.toml")


def make_context_bundle(folder, partner, data):
    recipe = context_recipe(folder, make_backbone(folder / "backbone", "bert"), [partner.folder])
    return train(load_recipe(recipe), lambda: data, folder / "bundle").bundle


def pair_recipe(folder, backbone, kind="bi-encoder", *edits):
    text = f"""
        name = "learnt"
        description = "a test"
        seed = 0
        backbone = {{ name = '{backbone}' }}
        architecture = {{ kind = "{kind}", layers = 2, side_tokens = 8 }}
        adapter = {{ first_layer = 1, rank = 4, scale = 2.0 }}
        optimiser = {{ batch_pairs = 16, learning_rate = 1e-2 }}
        calibration = {{ mcl-wic-english = 120 }}
        stages = [{{ loss = "ranking", data = {{ mcl-wic-english = 480 }} }}]
    """
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (folder / "recipe.toml").write_text(text)
    return str(folder / "recipe.toml")
