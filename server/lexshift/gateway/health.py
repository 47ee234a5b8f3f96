"""The standard gRPC health service, kept true by canary inferences."""

import asyncio

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from lexshift.backends.logs import log, log_bug
from lexshift.gateway.catalog import Catalog
from lexshift.v1 import lexshift_pb2 as api

SERVICE = api.DESCRIPTOR.services_by_name["LexshiftService"].full_name


class Health:
    def __init__(self) -> None:
        self.is_serving = False
        self._has_left = False
        self._servicer = health.aio.HealthServicer()

    def add_to(self, server: grpc.aio.Server) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self._servicer, server)

    async def watch(self, catalog: Catalog, interval: float) -> None:
        """Check until cancelled. Probes read the last verdict, so they never wait for a model."""
        while True:
            await asyncio.sleep(interval)
            try:
                await self.set(await catalog.check())
            except Exception as error:
                log_bug(error)
                await self.set(False)

    async def set(self, is_serving: bool) -> None:
        if is_serving == self.is_serving or self._has_left:
            return
        self.is_serving = is_serving
        status = "SERVING" if is_serving else "NOT_SERVING"
        log("health", status=status)
        for service in ("", SERVICE):
            await self._servicer.set(service, getattr(health_pb2.HealthCheckResponse, status))

    async def leave(self) -> None:
        """Stop serving for good, so that load balancers send new calls elsewhere."""
        await self.set(False)
        self._has_left = True
