"""Where the encoder runs, and in which number format."""

import os
from dataclasses import dataclass
from typing import Self

import torch

from lexshift.models.triton_contract import PRECISION_VARIABLE
from lexshift.scoring.errors import SetupError

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


@dataclass(frozen=True)
class Placement:
    device: str
    precision: str

    @classmethod
    def choose(cls, device: str | None = None) -> Self:
        """The fastest format that the device has instructions for, unless the user named one."""
        device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        precision = os.environ.get(PRECISION_VARIABLE, "").lower() or (
            "bf16" if _has_native_bf16(device) else "fp32"
        )
        if precision not in _DTYPES:
            raise SetupError(f"{PRECISION_VARIABLE} must be one of {', '.join(_DTYPES)}")
        return cls(device, precision)

    @property
    def dtype(self) -> torch.dtype:
        return _DTYPES[self.precision]


def _has_native_bf16(device: str) -> bool:
    # Without these instructions torch emulates bf16, several times slower than fp32.
    if device != "cpu":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
