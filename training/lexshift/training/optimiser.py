"""The optimiser of a stage, and its learning rate at each step."""

from torch import nn
from torch.optim import AdamW

from lexshift.models.network import Network
from lexshift.training.recipe import Optimiser


def make_optimiser(network: Network, settings: Optimiser) -> AdamW:
    """AdamW over the weights that are trained. Each group keeps its highest rate as `peak`."""
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    head_rate = settings.head_learning_rate or settings.learning_rate
    for part, rate in ((network.encoder, settings.learning_rate), (network.head, head_rate)):
        for module in part.modules():
            for name, parameter in module.named_parameters(recurse=False):
                is_exempt = name == "bias" or isinstance(module, nn.LayerNorm)
                decays = settings.decay_biases_and_norms or not is_exempt
                if parameter.requires_grad:
                    groups.setdefault((rate, decays * settings.weight_decay), []).append(parameter)
    return AdamW(
        [
            {"params": parameters, "peak": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ],
        betas=settings.betas,
        eps=settings.epsilon,
        fused=True,
    )


def set_learning_rate(optimiser: AdamW, settings: Optimiser, step: int, steps: int) -> None:
    """The rate rises in a line through the warm-up, and then falls in a line to zero."""
    warmup = int(settings.warmup_share * steps) + 1
    share = min((step + 1) / warmup, (steps - step) / max(steps - warmup, 1), 1)
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * share
