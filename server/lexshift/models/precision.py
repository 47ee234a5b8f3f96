"""Where the encoder runs, and in which number format."""

import logging
import os
import re
from dataclasses import dataclass
from functools import cache
from typing import Self

import torch

from lexshift.models.manifest import Manifest
from lexshift.models.triton_contract import PRECISION_VARIABLE
from lexshift.text.errors import SetupError

_PRECISIONS = ("fp32", "bf16", "fp16", "int8")
_HALF_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}
_VOLTA = (7, 0)  # the first GPUs with matrix units, which multiply only in fp16
# int8 is a default only where its error has been measured: in bi-encoders on these.
_INT8_BACKBONES = ("FacebookAI/xlm-roberta-base",)


@dataclass(frozen=True)
class Placement:
    """The device on which an encoder runs, and the number format of its linear layers."""

    device: str
    precision: str

    @classmethod
    def for_training(cls, device: str | None = None) -> Self:
        """Chooses the device's fastest floating-point format, unless the user named one."""
        device = device or _best_device()
        named = named_precision()
        # Gradients would vanish in fp16, as the trainer does not scale its loss.
        return cls(device, named if named in ("fp32", "bf16") else _fastest_float(device))

    @classmethod
    def for_serving(cls, manifest: Manifest, device: str | None = None) -> Self:
        """Chooses the fastest format that suits model and device, unless the user named one."""
        named = named_precision()
        device = device or ("cpu" if named == "int8" else _best_device())
        has_int8 = device == "cpu" and can_run("int8")
        if named == "int8" and not has_int8:
            raise SetupError(
                f"int8 needs an x86 processor with AVX2; set {PRECISION_VARIABLE} to fp32 or bf16"
            )
        floating = _fastest_float(device)
        if floating == "fp32" and device != "cpu":
            floating = "fp16" if torch.cuda.get_device_capability(device) >= _VOLTA else "fp32"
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
        """The type in which the floating-point linear layers multiply."""
        return _HALF_TYPES.get(self.precision, torch.float32)


def can_run(precision: str) -> bool:
    """Whether some device of this machine can run this format, however slowly."""
    if precision == "int8":
        return bool(torch.cpu.get_capabilities().get("avx2"))
    return precision in _PRECISIONS


def usable_device(gpu: str, *, required: bool = False) -> str:
    """Gives `gpu` if torch can run on it. Else it notes why and gives "cpu", unless `required`."""
    obstacle = _obstacle(gpu)
    if obstacle and required:
        raise SetupError(obstacle)
    if obstacle:
        note_once(f"{obstacle}; the processor is used instead")
    return "cpu" if obstacle else gpu


def _best_device() -> str:
    return usable_device("cuda") if torch.cuda.is_available() else "cpu"


def _obstacle(gpu: str) -> str | None:
    """torch calls a card available even if it has no kernels for it, and fails at the first."""
    if not torch.cuda.is_available():
        return f"torch {torch.__version__} finds no GPU that it can use"
    card = torch.cuda.get_device_capability(gpu)
    built = [
        (kind, divmod(int(number), 10))
        for kind, number in re.findall(r"(sm|compute)_(\d+)", " ".join(torch.cuda.get_arch_list()))
    ]
    # Machine code (sm) also runs on later cards of its generation, and PTX on every later card.
    fits = (level <= card and (kind == "compute" or level[0] == card[0]) for kind, level in built)
    if not built or any(fits):  # A build for AMD's cards names no such levels.
        return None
    levels = ", ".join(f"{major}.{minor}" for major, minor in sorted({each for _, each in built}))
    return (
        f"the {torch.cuda.get_device_name(gpu)} has compute capability {card[0]}.{card[1]}, but "
        f"torch {torch.__version__} was built for {levels}; install a build that supports the card"
    )


@cache
def note_once(note: str) -> None:
    """Logs a warning, unless this process has already logged it."""
    logging.getLogger("lexshift").warning(note)


def named_precision() -> str:
    """Gives the format that the user has asked for, or "" for none."""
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
