"""The lexshift SDK. It needs only grpcio and protobuf."""

from lexshift.client._channel import Tls
from lexshift.client._client import Client
from lexshift.client._errors import Error
from lexshift.client._types import (
    Comparison,
    Context,
    ContextResult,
    CorpusStamp,
    Drift,
    Interval,
    LeftOut,
    Limits,
    Method,
    ModelInfo,
    ModelStamp,
    PairResult,
    PeriodSummary,
    Quotation,
    Sense,
    Similarities,
    Usage,
    WordChange,
)

__all__ = [
    "Client",
    "Comparison",
    "Context",
    "ContextResult",
    "CorpusStamp",
    "Drift",
    "Error",
    "Interval",
    "LeftOut",
    "Limits",
    "Method",
    "ModelInfo",
    "ModelStamp",
    "PairResult",
    "PeriodSummary",
    "Quotation",
    "Sense",
    "Similarities",
    "Tls",
    "Usage",
    "WordChange",
]
