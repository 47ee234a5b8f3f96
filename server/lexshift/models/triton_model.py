"""Triton's model for a lexshift bundle, which an exported `model.py` imports."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import triton_python_backend_utils as triton

from lexshift.models import triton_contract as contract
from lexshift.models.bundle import Bundle
from lexshift.models.network import Network
from lexshift.models.precision import Placement, usable_device
from lexshift.models.streams import Streams
from lexshift.text.batch import Batch


class TritonPythonModel:
    """Runs one version of one model in a worker of Triton's Python backend."""

    def initialize(self, arguments: dict[str, str]) -> None:
        """Load the version's bundle on the device that Triton has chosen."""
        _check_that_tensors_survive()
        version = Path(arguments["model_repository"], arguments["model_version"])
        bundle = Bundle.open(version / contract.BUNDLE_FOLDER)
        placement = Placement.for_serving(bundle.manifest, _device(arguments))
        self._network = Network.load(bundle, placement)
        self._streams = Streams(placement.device)
        self._targets = bundle.manifest.architecture.targets
        runtime = contract.Runtime(
            revision=bundle.revision,
            device=placement.device,
            precision=placement.precision,
            batch_tokens=self._streams.batch_tokens,
        )
        self._runtime = np.array([[runtime.model_dump_json()]], dtype=object)

    def execute(self, requests: list[Any]) -> list[Any]:
        """Answer all the requests that Triton has batched, by running them as one batch."""
        batches = [self._read(request) for request in requests]
        valid = [batch for batch in batches if batch is not None]
        outputs = np.empty(0, np.float32)
        if valid:
            outputs = self._streams.infer(self._network, Batch.join(valid))
        responses = []
        for batch in batches:
            if batch is None:
                error = triton.TritonError(
                    "input_ids, lengths and targets do not fit each other or the model",
                    triton.TritonError.INVALID_ARG,
                )
                responses.append(triton.InferenceResponse(error=error))
                continue
            own, outputs = np.split(outputs, [len(batch.lengths)])
            tensors = [
                triton.Tensor(contract.OUTPUTS, own[None]),
                triton.Tensor(contract.RUNTIME, self._runtime),
            ]
            responses.append(triton.InferenceResponse(tensors))
        return responses

    def _read(self, request: Any) -> Batch | None:
        """Gives None for a bad request, which must not fail the others in its batch."""
        ids, lengths, targets = (
            triton.get_input_tensor_by_name(request, name).as_numpy() for name in contract.INPUTS
        )
        if len(ids) != 1 or targets.size != lengths.size * self._targets * 2:
            return None
        batch = Batch(ids[0], lengths[0], targets.reshape(-1, self._targets, 2))
        config = self._network.encoder.config
        return batch if batch.fits(config.vocab_size, config.max_tokens) else None


def _check_that_tensors_survive() -> None:
    """A Triton that was built for numpy 1 repeats an input's first element under numpy 2.

    It reports success all the same. A tensor from DLPack becomes an array as an input does, so it
    shows the fault, which a tensor made from an array would not.
    """
    sent = torch.arange(4, dtype=torch.int32)
    if triton.Tensor.from_dlpack("probe", sent).as_numpy().tolist() != sent.tolist():
        raise RuntimeError(
            f"this Triton corrupts tensors under numpy {np.__version__}; "
            "install numpy<2, or use Triton's release 24.11 or later"
        )


def _device(arguments: dict[str, str]) -> str:
    if arguments["model_instance_kind"] != "GPU":
        return "cpu"
    # Triton's arguments do not tell a GPU that `export --gpu` demands from one that it has found.
    written = Path(arguments["model_repository"], "config.pbtxt").read_text("utf-8")
    gpu = f"cuda:{arguments['model_instance_device_id']}"
    return usable_device(gpu, required="KIND_GPU" in written)
