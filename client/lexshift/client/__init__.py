"""The lexshift SDK. It needs only grpcio and protobuf."""

from lexshift.client._channel import Tls
from lexshift.client._client import Client
from lexshift.client._errors import Error
from lexshift.client._inputs import Context, StudyOptions, Subcorpus, Usage
from lexshift.client._results import (
    ConcordanceLine,
    ContextResult,
    CorpusStamp,
    FormCounts,
    Limits,
    ModelInfo,
    ModelStamp,
    PairResult,
    PeriodCount,
    Similarities,
    WordTurnover,
)
from lexshift.client._word_change import (
    Comparison,
    Drift,
    Interval,
    LeftOut,
    Method,
    PeriodSummary,
    Quotation,
    Sense,
    WordChange,
)

__all__ = [
    "Client",
    "Comparison",
    "ConcordanceLine",
    "Context",
    "ContextResult",
    "CorpusStamp",
    "Drift",
    "Error",
    "FormCounts",
    "Interval",
    "LeftOut",
    "Limits",
    "Method",
    "ModelInfo",
    "ModelStamp",
    "PairResult",
    "PeriodCount",
    "PeriodSummary",
    "Quotation",
    "Sense",
    "Similarities",
    "StudyOptions",
    "Subcorpus",
    "Tls",
    "Usage",
    "WordChange",
    "WordTurnover",
]
