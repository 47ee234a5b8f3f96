"""Calls lexshift as its users do: through a client, or as a command."""

import subprocess
from contextlib import contextmanager

from benchmarks.servers import LEXSHIFT
from lexshift.backends.in_process import InProcessBackend
from lexshift.client import Client
from lexshift.gateway.server import GatewaySettings
from lexshift.local.private_gateway import private_gateway

TOKEN = "a-token-for-the-tests"


@contextmanager
def serving(*bundles, **settings):
    """Gives a client of a gateway in this process, which offers these bundles."""
    offered = GatewaySettings(bundles, InProcessBackend, **settings)
    with private_gateway(offered) as address, Client(address) as client:
        yield client


def scores_of(results):
    return [result.score for result in results]


def run_lexshift(*arguments, **options):
    """Runs the command in a process of its own. The `lexshift` fixture is quicker."""
    command = [LEXSHIFT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
