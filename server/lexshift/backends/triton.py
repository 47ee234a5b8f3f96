"""The production backend: Triton servers, which share the work and stand in for each other."""

import asyncio
import random
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress

from lexshift.backends.protocol import CANARY_SECONDS, Runner, canary
from lexshift.backends.triton_replica import OTHER_REVISION, Replica, ReplicaError
from lexshift.models.bundle import Bundle
from lexshift.models.triton_contract import Runtime
from lexshift.text.batch import BATCH_TOKENS, Batch, Outputs
from lexshift.text.errors import SetupError, UnavailableError

# `dns:HOST:PORT` stands for every address that HOST has, as with a headless Kubernetes service.
DNS_PREFIX = "dns:"


class TritonBackend:
    """Runs models on the Triton servers at these addresses."""

    def __init__(self, targets: Sequence[str]) -> None:
        self._targets = targets
        self._resolved: dict[str, list[str]] = {}
        self._replicas: dict[str, Replica] = {}

    async def start(self) -> None:
        if not await self.check():
            raise UnavailableError(
                f"no Triton answers at {', '.join(self._targets)}; give its gRPC port"
            )

    async def load(self, bundle: Bundle) -> Runner:
        """Returns once one replica serves the model. The others join as they finish loading."""
        failures = set()
        pending = {replica.attach(bundle) for replica in self._replicas.values()}
        while pending:
            finished, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            for attaching in finished:
                # It is cancelled if its replica leaves.
                failure = "UNAVAILABLE" if attaching.cancelled() else attaching.result()
                if failure is None:
                    return TritonRunner(bundle, self._replicas)
                failures.add(failure)
        if OTHER_REVISION in failures:
            raise SetupError(
                f"Triton lacks {bundle.name!r} at {bundle.revision}; export the model again"
            )
        raise UnavailableError(
            f"Triton could not run {bundle.name!r} ({', '.join(sorted(failures))}); check that it "
            "is up and that its repository holds the model from `lexshift export`"
        )

    async def check(self) -> bool:
        await self._find_replicas()
        return any(await asyncio.gather(*(each.is_live() for each in self._replicas.values())))

    async def close(self) -> None:
        for replica in self._replicas.values():
            await replica.close()

    async def _find_replicas(self) -> None:
        for target in self._targets:
            # While DNS fails, the last answer stands.
            with suppress(OSError):
                self._resolved[target] = await _resolve(target)
        addresses = {address for found in self._resolved.values() for address in found}
        for address in addresses - self._replicas.keys():
            label = "local" if address.startswith("unix:") else address
            self._replicas[address] = Replica(address, label)
        for address in self._replicas.keys() - addresses:
            await self._replicas.pop(address).close()


class TritonRunner:
    """Runs one revision of one model on whichever replicas can serve it."""

    def __init__(self, bundle: Bundle, replicas: Mapping[str, Replica]) -> None:
        self._bundle = bundle
        self._replicas = replicas  # follows the backend's changes
        self._canaries: dict[Replica, asyncio.Task[None]] = {}
        self._runtimes: set[Runtime] = set()
        self.runtime = self._joint_runtime()
        self._working()

    def _joint_runtime(self) -> Runtime:
        """Names every device and precision that has served, as in "bf16+fp32"."""
        return Runtime(
            revision=self._bundle.revision,
            device="+".join(sorted({each.device for each in self._runtimes})),
            precision="+".join(sorted({each.precision for each in self._runtimes})),
            batch_tokens=min((each.batch_tokens for each in self._runtimes), default=BATCH_TOKENS),
        )

    async def encode(self, batch: Batch) -> Outputs:
        """Tries the replica with the least to do and, if that fails, each of the others."""
        tried: list[Replica] = []
        while untried := [each for each in self._working() if each not in tried]:
            tried.append(min(untried, key=lambda each: (each.tokens, random.random())))
            with suppress(ReplicaError):
                return await tried[-1].encode(self._bundle, batch)
        raise UnavailableError(f"no Triton can run {self._bundle.name!r} now; try again shortly")

    async def check(self) -> bool:
        async def try_out(replica: Replica) -> None:
            try:
                await replica.encode(self._bundle, canary(self._bundle), CANARY_SECONDS)
            except ReplicaError:
                if replica in self._replicas.values():
                    replica.attach(self._bundle)

        # A slow canary is left running, so that it does not hold up the checks of other replicas.
        self._canaries = {each: task for each, task in self._canaries.items() if not task.done()}
        for replica in set(self._replicas.values()) - self._canaries.keys():
            self._canaries[replica] = asyncio.create_task(try_out(replica))
        if self._canaries:
            await asyncio.wait(self._canaries.values(), timeout=1)
        return bool(self._working())

    def _working(self) -> list[Replica]:
        runtimes = {each: each.runtime(self._bundle) for each in self._replicas.values()}
        if new := set(filter(None, runtimes.values())) - self._runtimes:
            self._runtimes |= new
            self.runtime = self._joint_runtime()
        return [each for each, runtime in runtimes.items() if runtime]


async def _resolve(target: str) -> list[str]:
    if not target.startswith(DNS_PREFIX):
        return [target]
    host, _, port = target.removeprefix(DNS_PREFIX).rpartition(":")
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    hosts = (str(address[0]) for *_, address in found)
    return [f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host in hosts]
