"""Triton's Deployment can roll on a cluster whose GPUs are all taken."""

import math
from pathlib import Path

import yaml

MANIFEST = Path(__file__).parents[2] / "deploy/kubernetes/triton.yaml"


def pods(setting, replicas, rounding):
    return setting if isinstance(setting, int) else rounding(replicas * int(setting[:-1]) / 100)


def test_an_old_replica_may_go_before_a_new_one_starts_and_another_serves_on():
    """Kubernetes takes 25% for each setting. It rounds the surge up, and the unavailable down."""
    specs = {each["kind"]: each["spec"] for each in yaml.safe_load_all(MANIFEST.read_text())}
    update = specs["Deployment"].get("strategy", {}).get("rollingUpdate", {})
    scaler = specs["HorizontalPodAutoscaler"]
    for replicas in range(scaler["minReplicas"], scaler["maxReplicas"] + 1):
        assert pods(update.get("maxSurge", "25%"), replicas, math.ceil) == 0
        assert 0 < pods(update.get("maxUnavailable", "25%"), replicas, math.floor) < replicas
