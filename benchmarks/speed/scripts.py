"""What a user could put together from transformers, with the same weights as lexshift."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedTokenizerFast, logging

from benchmarks.speed.sides import Scorer
from benchmarks.speed.text import Pair, sequence_maker
from lexshift.models.backbone import TOKENIZER_FILE
from lexshift.models.bundle import WEIGHTS_FILE, Bundle
from lexshift.models.heads import PairHead, VectorHead
from lexshift.models.manifest import PairManifest
from lexshift.models.pretrained import our_name
from lexshift.text.tokens import TokenSequence
from lexshift.text.usage import Usage

PAPER_BATCH, _PAPER_TOKENS = 16, 256
_MAX_TOKENS = 128
_OPENING, _PADDING, _SEPARATOR = 0, 1, 2  # XLM-R's

Encode = Callable[[Tensor, Tensor], Tensor]  # from ids and their mask


class _States(nn.Module):
    """The backbone with the bundle's adapters merged in, up to the layer that the bundle reads."""

    def __init__(self, bundle: Bundle, attention: str = "sdpa") -> None:
        super().__init__()
        manifest, weights = bundle.manifest_as(PairManifest), _weights(bundle)
        logging.set_verbosity_error()  # about the layers that are left out
        self.model = AutoModel.from_pretrained(
            bundle.backbone.files()[TOKENIZER_FILE].parent,
            num_hidden_layers=manifest.architecture.layers,
            add_pooling_layer=False,
            attn_implementation=attention,
        ).requires_grad_(False)
        for name, matrix in self.model.named_parameters():
            stem = f"encoder.{our_name(name).removesuffix('.weight')}.lora_"
            if f"{stem}A.weight" in weights:
                update = weights[f"{stem}B.weight"].float() @ weights[f"{stem}A.weight"].float()
                matrix += manifest.adapter_scale * update
        self.eval()

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Any:
        return self.model(input_ids, attention_mask).last_hidden_state


class _Reader:
    def __init__(self, bundle: Bundle, encode: Encode) -> None:
        self.manifest, self._encode = bundle.manifest_as(PairManifest), encode
        file = str(bundle.backbone.file(TOKENIZER_FILE))
        self._tokenizer = PreTrainedTokenizerFast(tokenizer_file=file)
        width, architecture = bundle.backbone.config().hidden_size, self.manifest.architecture
        is_cross = architecture.kind == "cross-encoder"
        self._head = (PairHead(width, architecture.head) if is_cross else VectorHead(width)).eval()
        own = {n.removeprefix("head."): t for n, t in _weights(bundle).items() if "head." in n}
        self._head.load_state_dict(own)

    def sequence(self, *usages: Usage) -> TokenSequence:
        """Reads as the paper does: each usage gets up to `_MAX_TOKENS`, around its word."""
        ids, targets = [_OPENING], []
        for usage in usages:
            text, start, end = usage.text, usage.start, usage.end
            parts = [text[:start].strip(), text[start:end], text[end:].strip()]
            left, word, right = self._tokenizer(parts, add_special_tokens=False).input_ids
            side = (_MAX_TOKENS - 2 - len(word)) // 2
            ids += left[-side:]
            targets.append((len(ids), len(ids) + len(word)))
            ids += [*word, *right[:side], _SEPARATOR]
        return TokenSequence(tuple(ids), tuple(targets))

    @torch.inference_mode()
    def outputs(self, batch: Sequence[TokenSequence], length: int) -> Tensor:
        ids = torch.tensor([each.ids + (_PADDING,) * (length - len(each.ids)) for each in batch])
        states = self._encode(ids, (ids != _PADDING).long())
        vectors = [
            torch.stack([own[start:end].mean(0) for start, end in each.targets])
            for own, each in zip(states, batch, strict=True)
        ]
        outputs: Tensor = self._head(torch.stack(vectors))
        return outputs


def paper_recipe(bundle: Bundle) -> Scorer:
    """Scores as DeepMistake's code does: in fp32, in both orders, and padded to 256 tokens."""
    reader = _Reader(bundle, _States(bundle))

    def score(pairs: Sequence[Pair]) -> list[float]:
        orders = [reader.sequence(*pair[::order]) for pair in pairs for order in (1, -1)]
        outputs = [
            reader.outputs(orders[start : start + PAPER_BATCH], _PAPER_TOKENS)
            for start in range(0, len(orders), PAPER_BATCH)
        ]
        means = torch.cat(outputs).view(-1, 2).mean(1).numpy()
        return list(reader.manifest.calibration.apply(means))

    return score


def careful_script(bundle: Bundle, batch_size: int, encode: Encode | None = None) -> Scorer:
    """Scores lexshift's own tokens, each distinct usage once, in batches of like length."""
    reader, sequences_of = _Reader(bundle, encode or _States(bundle)), sequence_maker(bundle)
    known: dict[TokenSequence, Tensor] = {}

    def score(pairs: Sequence[Pair]) -> list[float]:
        sequences = sequences_of(pairs)
        new = sorted(set(sequences) - known.keys(), key=lambda each: len(each.ids))
        for start in range(0, len(new), batch_size):
            batch = new[start : start + batch_size]
            known.update(zip(batch, reader.outputs(batch, len(batch[-1].ids)), strict=True))
        vectors = torch.stack([known[each] for each in sequences]).numpy()
        return list(reader.manifest.calibration.apply((vectors[0::2] * vectors[1::2]).sum(1)))

    return score


def onnx_script(bundle: Bundle, batch_size: int, model: Path) -> Scorer:
    """Runs the careful script on a model from `export_onnx`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def encode(ids: Tensor, mask: Tensor) -> Tensor:
        (states,) = session.run(None, {"input_ids": ids.numpy(), "attention_mask": mask.numpy()})
        return torch.from_numpy(states)

    torch.set_num_threads(1)  # so that torch's idle threads do not spin against ONNX Runtime's
    return careful_script(bundle, batch_size, encode)


def export_onnx(bundle: Bundle, model: Path) -> None:
    """Exports the encoder, with ONNX Runtime's own transformer fusions and dynamic int8."""
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    plain, config = str(model.with_suffix(".fp32")), bundle.backbone.config()
    names = ["input_ids", "attention_mask", "states"]
    torch.onnx.export(
        _States(bundle, "eager"),  # the form of attention that ONNX Runtime knows how to fuse
        (torch.tensor([[0, 5, 2], [0, 2, 1]]), torch.tensor([[1, 1, 1], [1, 1, 0]])),
        plain,
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes={name: {0: "sequences", 1: "tokens"} for name in names},
        dynamo=False,
    )
    fused = optimize_model(plain, "bert", config.num_attention_heads, config.hidden_size, None, 0)
    if not fused.get_fused_operator_statistics()["Attention"]:
        raise RuntimeError("ONNX Runtime has not fused the attention, so it would be no fair rival")
    fused.model.opset_import.add(domain="com.microsoft", version=1)
    fp32 = {"DefaultTensorType": 1}  # for the fused nodes, whose types ONNX cannot infer
    quantize_dynamic(fused.model, model, per_channel=True, extra_options=fp32)


def _weights(bundle: Bundle) -> dict[str, Tensor]:
    return load_file(bundle.folder / WEIGHTS_FILE)
