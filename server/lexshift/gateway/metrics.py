"""Prometheus metrics, and the plain HTTP port for them and for readiness probes."""

import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler
from wsgiref.types import StartResponse, WSGIEnvironment

import prometheus_client as prometheus
from prometheus_client.exposition import ThreadingWSGIServer

from lexshift.gateway.admission import Admission
from lexshift.text.errors import SetupError

_SECONDS_BUCKETS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)


class Metrics:
    def __init__(self, admission: Admission, is_serving: Callable[[], bool]) -> None:
        self._registry = registry = prometheus.CollectorRegistry()
        self._is_serving = is_serving
        prometheus.ProcessCollector(registry=registry)
        self._calls = prometheus.Counter(
            "lexshift_calls", "Finished calls", ["method", "status"], registry=registry
        )
        self._seconds = prometheus.Histogram(
            "lexshift_call_seconds",
            "How long calls took",
            ["method"],
            buckets=_SECONDS_BUCKETS,
            registry=registry,
        )
        self._items = prometheus.Counter(
            "lexshift_items", "Answered items of streams", ["outcome"], registry=registry
        )
        gauges: dict[str, tuple[str, Callable[[], float]]] = {
            "serving": ("1 while canary inferences succeed", is_serving),
            "open_streams": ("Calls in progress", lambda: admission.open_streams),
            "held_bytes": ("Memory that WordChange calls claim", lambda: admission.held_bytes),
            "running_tokens": ("Tokens at the backend", lambda: admission.queues.tokens.running),
            "waiting_tokens": ("Tokens that wait for it", lambda: admission.queues.tokens.waiting),
        }
        for name, (summary, read) in gauges.items():
            prometheus.Gauge(f"lexshift_{name}", summary, registry=registry).set_function(read)

    def count_call(self, method: str, status: str, seconds: float) -> None:
        self._calls.labels(method, status).inc()
        self._seconds.labels(method).observe(seconds)

    def count_items(self, outcomes: Iterable[object]) -> None:
        labels = Counter("error" if isinstance(each, Exception) else "ok" for each in outcomes)
        for label, count in labels.items():
            self._items.labels(label).inc(count)

    @contextmanager
    def served(self, listen: str) -> Iterator[int]:
        """Answer `/metrics` and `/ready` for the length of the block, which gets the port."""
        host, _, port = listen.rpartition(":")

        class Server(ThreadingWSGIServer):
            address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

            def handle_error(self, *_: Any) -> None:
                """A scraper that hangs up is not worth a traceback."""

        try:
            server = Server((host.strip("[]"), int(port)), _QuietHandler)
        except OSError as error:
            raise SetupError(f"cannot listen on {listen}; is it in use?") from error
        with server:
            server.set_app(self._answer)
            threading.Thread(target=server.serve_forever, name="metrics", daemon=True).start()
            try:
                yield server.server_port
            finally:
                server.shutdown()

    def _answer(self, request: WSGIEnvironment, respond: StartResponse) -> list[bytes]:
        if request["PATH_INFO"] == "/metrics":
            respond("200 OK", [("Content-Type", prometheus.CONTENT_TYPE_LATEST)])
            return [prometheus.generate_latest(self._registry)]
        if request["PATH_INFO"] == "/ready":
            respond("200 OK" if self._is_serving() else "503 Service Unavailable", [])
        else:
            respond("404 Not Found", [])
        return []


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: Any, **__: Any) -> None:
        """Probes come every few seconds."""
