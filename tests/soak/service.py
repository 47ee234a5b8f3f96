"""The service under test: one gateway in front of two Tritons, with tiny models."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from benchmarks.servers import GatewayProcess, TritonProcess
from lexshift.training.export import export_model


@contextmanager
def tiny_service(folder, bundles, corpus, max_streams):
    options = ["--corpus", corpus, "--max-streams", max_streams, "--canary-seconds", 1]
    options += ["--cache-mib", 0]  # every pair has to reach a Triton
    for bundle in bundles:
        export_model(bundle, folder / "models")
        options += ["--bundle", bundle.folder, "--offer", bundle.name]
    with (
        # Several torch processes on a few cores would spend their time spinning for each other.
        patch.dict(os.environ, OMP_NUM_THREADS="1"),
        TritonProcess(folder / "models") as first,
        TritonProcess(folder / "models") as second,
        GatewayProcess(
            *options, "--preload", "tiny", "--triton", first.address, "--triton", second.address
        ) as gateway,
    ):
        yield gateway, [first, second]
