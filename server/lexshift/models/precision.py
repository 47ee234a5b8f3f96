"""Where the encoder runs, and in which number format."""

import os
from dataclasses import dataclass
from typing import Self

import torch

from lexshift.models.manifest import Manifest
from lexshift.models.triton_contract import PRECISION_VARIABLE
from lexshift.text.errors import SetupError

_PRECISIONS = ("fp32", "bf16", "int8")
# int8 is a default only where its error has been measured: in bi-encoders on these.
_INT8_BACKBONES = ("FacebookAI/xlm-roberta-base",)


@dataclass(frozen=True)
class Placement:
    device: str
    precision: str

    @classmethod
    def for_training(cls, device: str | None = None) -> Self:
        """The fastest floating-point format that the device has, unless the user named one."""
        device = device or _best_device()
        named = named_precision()
        return cls(device, named if named and named != "int8" else _fastest_float(device))

    @classmethod
    def for_serving(cls, manifest: Manifest, device: str | None = None) -> Self:
        """The fastest format that suits the model and the device, unless the user named one."""
        named = named_precision()
        device = device or ("cpu" if named == "int8" else _best_device())
        has_int8 = device == "cpu" and can_run("int8")
        if named == "int8" and not has_int8:
            raise SetupError(
                f"int8 needs an x86 processor with AVX2; set {PRECISION_VARIABLE} to fp32 or bf16"
            )
        floating = _fastest_float(device)
        prefers_int8 = (
            has_int8
            # Beside bf16 it gains too little for its larger error.
            and floating == "fp32"
            and manifest.architecture.has_vectors
            and manifest.backbone.name in _INT8_BACKBONES
        )
        return cls(device, named or ("int8" if prefers_int8 else floating))

    @property
    def dtype(self) -> torch.dtype:
        """Of the floating-point products."""
        return torch.bfloat16 if self.precision == "bf16" else torch.float32


def can_run(precision: str) -> bool:
    """Somewhere on this machine, however slowly."""
    if precision == "int8":
        return bool(torch.cpu.get_capabilities().get("avx2"))
    return precision in _PRECISIONS


def _best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def named_precision() -> str:
    named = os.environ.get(PRECISION_VARIABLE, "").lower()
    if named and named not in _PRECISIONS:
        raise SetupError(f"{PRECISION_VARIABLE} must be one of {', '.join(_PRECISIONS)}")
    return named


def _fastest_float(device: str) -> str:
    # Without these instructions torch emulates bf16, several times slower than fp32.
    if device == "cpu":
        capabilities = torch.cpu.get_capabilities()
        native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    else:
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    return "bf16" if native else "fp32"
