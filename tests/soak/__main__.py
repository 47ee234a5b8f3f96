"""The soak test: `make soak`. It prints its figures, and fails if one misses its target."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.servers import is_serving
from helpers.corpora import write_texts
from helpers.data_sets import write_judged_pairs
from helpers.tiny_models import make_backbone, make_bundle, make_context_bundle
from lexshift.backends.in_process import InProcessBackend
from lexshift.client import Client
from lexshift.corpus.index.build import build_index
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.gateway.limits import Capacity
from lexshift.gateway.server import GatewaySettings
from lexshift.local.private_gateway import private_gateway
from soak.bad_requests import ALLOWED_STATUSES, run_bad_requests
from soak.faults import run_faults
from soak.overload import run_overload
from soak.service import tiny_service


def soak(folder, *, pairs, kills, seconds, bad_requests):
    tiny = make_bundle(folder / "tiny", make_backbone(folder / "backbone"))
    bert = make_context_bundle(folder / "bert", tiny, write_judged_pairs(folder / "data"))
    build_index(write_texts(folder / "texts"), "en", folder / "corpus", ReaderOptions())
    with (
        private_gateway(GatewaySettings([tiny], InProcessBackend)) as address,
        Client(address) as reference,
        tiny_service(folder, [tiny, bert], folder / "corpus", Capacity.max_streams) as service,
    ):
        gateway, tritons = service
        faults = run_faults(
            gateway, tritons, reference, clients=32, pairs=pairs, kills=kills, seed=0
        )
        print(faults, flush=True)
        # Afresh, so that the idle memory is not that left by the first part.
        gateway.kill()
        gateway.start()
        load = run_overload(gateway, max_streams=Capacity.max_streams, seconds=seconds)
        print(load, flush=True)
        statuses = run_bad_requests(gateway.address, count=bad_requests, seed=0)
        print(statuses, flush=True)
        print(*gateway.events("internal error")[:10], sep="\n", flush=True)
        kept = load.overloaded_pairs_per_second / load.peak_pairs_per_second
        return {
            "no pair lost, doubled, out of order or wrong": (faults.answered, faults.wrong)
            == (faults.sent, 0),
            "overload is refused": load.statuses.keys() == {"OK", "RESOURCE_EXHAUSTED"},
            "memory within its bound": load.highest_mib <= load.bound_mib,
            f"90% of peak throughput ({kept:.0%})": kept >= 0.9,
            "health checks answered": load.health_failures == 0,
            "no INTERNAL and no hang": statuses.keys() <= ALLOWED_STATUSES,
            "no crash": is_serving(gateway.address) and not gateway.events("internal error"),
        }


FULL = {"pairs": 100_000, "kills": 20, "seconds": 40, "bad_requests": 10_000}
SHORT = {"pairs": 15_000, "kills": 3, "seconds": 10, "bad_requests": 1000}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--short", action="store_true", help="about a sixth of the work")
size = SHORT if parser.parse_args().short else FULL
os.environ["LEXSHIFT_PRECISION"] = "fp32"  # so that scores can be compared closely
with tempfile.TemporaryDirectory() as scratch:
    checks = soak(Path(scratch), **size)
for check, holds in checks.items():
    print("ok    " if holds else "MISSED", check)
sys.exit(not all(checks.values()))
