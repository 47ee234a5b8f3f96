"""The lexshift SDK. It needs only grpcio and protobuf."""

from lexshift.client._channel import Tls
from lexshift.client._client import Client
from lexshift.client._errors import Error
from lexshift.client._types import (
    Comparison,
    Context,
    ContextResult,
    LeftOut,
    Limits,
    ModelInfo,
    ModelStamp,
    PairResult,
    PeriodSummary,
    Quotation,
    Similarities,
    Usage,
    WordChange,
)

__all__ = [
    "Client",
    "Comparison",
    "Context",
    "ContextResult",
    "Error",
    "LeftOut",
    "Limits",
    "ModelInfo",
    "ModelStamp",
    "PairResult",
    "PeriodSummary",
    "Quotation",
    "Similarities",
    "Tls",
    "Usage",
    "WordChange",
]
