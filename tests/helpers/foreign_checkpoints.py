"""Tiny checkpoints in the layouts of DeepMistake and XL-LEXEME, each with its own forward pass."""

import json

import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoModel

from helpers.tiny_models import WIDTH


def pieces(tokenizer, usage):
    parts = usage.text[: usage.start], usage.text[usage.start : usage.end], usage.text[usage.end :]
    return [tokenizer.encode(part.strip(), add_special_tokens=False).ids for part in parts]


def make_deepmistake(folder, backbone, loss, pooling, combination, linear, adds=0.0):
    """Writes the checkpoint under `folder`, and gives a function that scores a pair.

    `adds` is what its code adds to a regression's output: 2.5 for the later code's MSE+.
    """
    torch.manual_seed(0)
    encoder = AutoModel.from_pretrained(backbone).eval()
    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    size = {"dist_l1": 1, "dist_l1ndotn": 2}.get(combination, 2 * WIDTH)
    is_classifier = loss == "crossentropy_loss"
    head = nn.ModuleDict(
        {
            "bn1": nn.BatchNorm1d(size),
            "dense": nn.Linear(size, WIDTH),
            "out_proj": nn.Linear(size if linear else WIDTH, 1 + is_classifier),
        }
    ).eval()
    with torch.no_grad():
        head.bn1.running_mean.uniform_(0, 1)
        head.bn1.running_var.uniform_(*((200, 300) if combination == "dist_l1" else (2, 4)))
        head.out_proj.bias += 0 if is_classifier else 2.5 - adds
    whole = nn.ModuleDict({"roberta": encoder, "syn_clf" if is_classifier else "syn_mse_clf": head})
    (folder / "best").mkdir(parents=True)
    torch.save(whole.state_dict(), folder / "best/pytorch_model.bin")
    settings = {"model_name": str(backbone), "loss": loss, "pool_type": pooling, "symmetric": True}
    settings |= {"target_embeddings": combination, "head_batchnorm": 1, "linear_head": linear}
    (folder / "local_config.json").write_text(json.dumps(settings | {"max_seq_len": 256}))
    (folder / "args.json").write_text(json.dumps({"learning_rate": 1e-5, "symmetric": "true"}))

    def one_order(*usages):
        ids, spans = [0], []
        for left, word, right in (pieces(tokenizer, usage) for usage in usages):
            spans.append(slice(len(ids + left), len(ids + left + word)))
            ids += [*left, *word, *right, 2]
        states = encoder(torch.tensor([ids])).last_hidden_state[0]
        x, y = (
            {"mean": own.mean(0), "first": own[0], "max": own.max(0).values}[pooling]
            for own in (states[span] for span in spans)
        )
        u, v = x / x.norm(), y / y.norm()
        features = {
            "concat": torch.cat([x, y]),
            "comb_dmn": torch.cat([x - y, u * v]),
            "dist_l1": torch.dist(x, y, 1)[None],
            "dist_l1ndotn": torch.stack([torch.dist(u, v, 1), u @ v]),
        }[combination]
        features = head.bn1(features[None])[0]
        output = head.out_proj(features if linear else head.dense(features).tanh())
        if is_classifier:
            return 1 + 3 * output.softmax(0)[1].item()
        return output.item() + adds

    return lambda first, second: (one_order(first, second) + one_order(second, first)) / 2


def make_xl_lexeme(folder, backbone):
    torch.manual_seed(0)
    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    tokenizer.add_tokens(["<t>", "</t>"])
    encoder = AutoModel.from_pretrained(backbone).eval()
    encoder.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
    (folder / "1_Pooling").mkdir(parents=True)
    encoder.config.save_pretrained(folder)
    torch.save(encoder.state_dict(), folder / "pytorch_model.bin")
    tokenizer.save(str(folder / "tokenizer.json"))
    kinds = {"": "Transformer", "1_Pooling": "Pooling"}
    files = {
        "modules.json": [
            {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for n, (path, kind) in enumerate(kinds.items())
        ],
        "sentence_bert_config.json": {"max_seq_length": 128, "do_lower_case": False},
        "1_Pooling/config.json": {
            "pooling_mode_cls_token": False,
            "pooling_mode_mean_tokens": True,
        },
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))

    def vector(usage):
        left, word, right = pieces(tokenizer, usage)
        word = [tokenizer.token_to_id("<t>"), *word, tokenizer.token_to_id("</t>")]
        # WordTransformer.tokenize_batch centres a sentence only if the whole input is too long.
        if len(left + word + right) + 2 > 128:
            side = (126 - len(word)) // 2
            left, right = left[-side:], right[:side]
        ids = [0, *left, *word, *right, 2]
        return encoder(torch.tensor([ids])).last_hidden_state[0].mean(0)

    return lambda a, b: 2.5 + 1.5 * torch.cosine_similarity(vector(a), vector(b), dim=0).item()
