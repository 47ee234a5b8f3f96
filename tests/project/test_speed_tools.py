"""The load test and the GPU checks, rehearsed on tiny models. Nothing here is timed."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.servers import ModelGateway
from benchmarks.speed import gpu, gpu_triton, load
from benchmarks.speed.analyzer import Analyzer
from lexshift.models import kernels
from lexshift.models.attention import attend
from lexshift.text.usage import Usage

needs_data = pytest.mark.skipif(
    not Path(os.environ.get("LEXSHIFT_DATA", ""), "rushifteval").is_dir(),
    reason="needs the public data",
)
BRIEFLY = ["--concurrency", "8", "--seconds", "0.9"]


@pytest.mark.slow
def test_the_gpu_script_passes_on_the_cpu_and_can_fail(monkeypatch, capsys):
    arguments = ["--device", "cpu", "--shapes", "tiny", "--usages", "16"]
    monkeypatch.setattr(gpu, "ROUNDS", 1)
    monkeypatch.setattr(gpu, "SCRIPT_BATCHES", (4, 16))
    gpu.main(arguments)
    assert "| lexshift, fp32 | 1.00000 |" in capsys.readouterr().out
    even = replace(kernels.TORCH_KERNELS, attend=lambda queries, *rest: attend(0 * queries, *rest))
    monkeypatch.setattr(kernels, "TORCH_KERNELS", even)
    with pytest.raises(SystemExit, match="a cosine is under"):
        gpu.main(arguments)


@needs_data
@pytest.mark.deployment
def test_the_load_test_measures_triton_and_the_gateway(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(load, "BATCHINGS", [None])
    monkeypatch.setattr(load, "PAIRS", 20)
    load.main(["--model", str(tiny.folder), "--plot", str(tmp_path / "load.png"), *BRIEFLY])
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[1:]]
    assert [row[:2] for row in rows] == [["| Triton", "off"], ["| gateway", "off"]]
    assert (tmp_path / "load.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.deployment
def test_the_load_test_fails_when_calls_do(tiny, tiny_cross, tmp_path):
    usage = Usage("The bank failed.", 4, 8)
    analyzer = Analyzer(tiny_cross, [(usage, usage)], tmp_path, 0.9)
    with ModelGateway(tiny) as lacking_it, pytest.raises(SystemExit, match="NOT_FOUND"):
        analyzer.against_gateway(lacking_it, 1)


@needs_data
@pytest.mark.deployment
def test_the_gpu_triton_check_passes_on_the_cpu(tiny, capsys):
    gpu_triton.main(["--model", str(tiny.folder), "--device", "cpu", *BRIEFLY])
    assert "cpu, fp32" in capsys.readouterr().out
