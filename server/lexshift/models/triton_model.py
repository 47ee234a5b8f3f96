"""Triton's model for a lexshift bundle, which an exported `model.py` imports."""

from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton

from lexshift.models import triton_contract as contract
from lexshift.models.bundle import Bundle
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        # Under numpy 2, Triton repeats an input's first element and reports success. A tensor made
        # here does not show the fault, so the version has to decide.
        if not np.__version__.startswith("1."):
            raise RuntimeError("Triton corrupts tensors under numpy 2; install numpy<2")
        on_gpu = arguments["model_instance_kind"] == "GPU"
        device = f"cuda:{arguments['model_instance_device_id']}" if on_gpu else "cpu"
        version = Path(arguments["model_repository"], arguments["model_version"])
        bundle = Bundle.open(version / contract.BUNDLE_FOLDER)
        placement = Placement.for_serving(bundle.manifest, device)
        self._network = Network.load(bundle, placement)
        self._targets = bundle.manifest.architecture.targets
        runtime = contract.Runtime(
            revision=bundle.revision, device=placement.device, precision=placement.precision
        )
        self._runtime = np.array([[runtime.model_dump_json()]], dtype=object)

    def execute(self, requests: list[Any]) -> list[Any]:
        """Answer all the requests that Triton batched with one forward pass."""
        batches = [self._read(request) for request in requests]
        valid = [batch for batch in batches if batch is not None]
        outputs = self._network.infer(Batch.join(valid)) if valid else np.empty(0, np.float32)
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
        """None for a bad request, which must not fail those that share its pass."""
        ids, lengths, targets = (
            triton.get_input_tensor_by_name(request, name).as_numpy() for name in contract.INPUTS
        )
        if len(ids) != 1 or targets.size != lengths.size * self._targets * 2:
            return None
        batch = Batch(ids[0], lengths[0], targets.reshape(-1, self._targets, 2))
        config = self._network.encoder.config
        return batch if batch.fits(config.vocab_size, config.max_tokens) else None
