"""The one seam between the analysis and whatever runs a model."""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from lexshift.analysis.results import ModelStamp
from lexshift.models.bundle import Bundle
from lexshift.text.batch import Outputs
from lexshift.text.tokens import SpanTokenizer, TokenSequence

# Called with the work that is finished, and with its total.
OnProgress = Callable[[int, int], None]
OutputsBySequence = Mapping[TokenSequence, Outputs]


class Encoder(Protocol):
    """One revision of one model, ready to run."""

    @property
    def bundle(self) -> Bundle:
        """The model's bundle."""

    @property
    def tokenizer(self) -> SpanTokenizer:
        """The bundle's tokenizer."""

    @property
    def precision(self) -> str:
        """The number format that the model runs in, such as "int8"."""

    def encode(
        self, sequences: Iterable[TokenSequence], on_progress: OnProgress | None = None
    ) -> OutputsBySequence:
        """Wait for the output row of each distinct sequence."""


def stamp_of(encoder: Encoder, *partners: Encoder) -> ModelStamp:
    """Say what produced a result. The precision of every model that took part is named."""
    precisions = dict.fromkeys(each.precision for each in (encoder, *partners))
    return ModelStamp(encoder.bundle.name, encoder.bundle.revision, "+".join(precisions))
