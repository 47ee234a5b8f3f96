"""Chooses the kernels for what lies between a serving layer's matrix products."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from lexshift.models.attention import RowGroups, attend, is_half_on_ampere
from lexshift.models.backbone import BackboneConfig
from lexshift.models.precision import Placement, note_once


@dataclass(frozen=True)
class Kernels:
    """Attention, and the norm of a sum."""

    attend: Callable[[Tensor, Tensor, Tensor, int, RowGroups, RowGroups], Tensor]
    add_norm: Callable[[Tensor, Tensor, nn.LayerNorm], Tensor]
    # Whether they read sentences' lengths only from the device, as a CUDA graph needs.
    suit_graphs: bool


TORCH_KERNELS = Kernels(attend, lambda rows, update, norm: norm(rows + update), suit_graphs=False)


def fastest_kernels(config: BackboneConfig, placement: Placement) -> Kernels:
    """Gives lexshift's own GPU kernels where they can run, and else torch's."""
    if not is_half_on_ampere(torch.device(placement.device), placement.dtype):
        return TORCH_KERNELS
    try:
        from lexshift.models import gpu_kernels  # torch's CPU builds come without Triton

        kernels = Kernels(gpu_kernels.attend, gpu_kernels.add_norm, suit_graphs=True)
        _try_out(kernels, config, placement)
    except Exception as error:  # the compiler raises its own errors, and its subprocesses'
        note_once(
            f"lexshift's GPU kernels could not be compiled ({type(error).__name__}), so torch's "
            "slower ones are used; they need the package triton, a C compiler, Python's headers "
            "and a writable TRITON_CACHE_DIR"
        )
        return TORCH_KERNELS
    return kernels


def _try_out(kernels: Kernels, config: BackboneConfig, placement: Placement) -> None:
    """Kernels are compiled on their first use, so this finds out at load whether they can be."""
    device, width = torch.device(placement.device), config.hidden_size
    projected = torch.zeros(1, 3 * width, dtype=placement.dtype, device=device)
    keys, values, queries = projected.chunk(3, dim=1)
    offsets = torch.arange(2, dtype=torch.int32, device=device)
    one = RowGroups([1], offsets, offsets[:1])
    attended = kernels.attend(queries, keys, values, config.num_attention_heads, one, one)
    kernels.add_norm(attended, attended, nn.LayerNorm(width, config.layer_norm_eps, device=device))
