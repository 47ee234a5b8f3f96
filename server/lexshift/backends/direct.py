"""Runs a model in this process, for scripts that call the analysis with no gateway."""

from collections.abc import Callable, Iterable

from lexshift.models.bundle import Bundle
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.models.streams import Streams
from lexshift.text.batch import Outputs, batches, in_sharing_order
from lexshift.text.tokens import TokenSequence


class DirectEncoder:
    """An encoder for `lexshift.analysis` that remembers every output that it has computed."""

    def __init__(self, bundle: Bundle) -> None:
        placement = Placement.for_serving(bundle.manifest)
        self.bundle = bundle
        self.tokenizer = bundle.tokenizer()
        self.precision = placement.precision
        self._network = Network.load(bundle, placement)
        self._streams = Streams(placement.device)
        self._outputs: dict[TokenSequence, Outputs] = {}

    def encode(
        self,
        sequences: Iterable[TokenSequence],
        on_progress: Callable[[int, int], None] | None = None,
    ) -> dict[TokenSequence, Outputs]:
        """Give the output row of each distinct sequence."""
        wanted = list(dict.fromkeys(sequences))
        new = in_sharing_order(each for each in wanted if each not in self._outputs)
        rows: list[Outputs] = []
        packed = batches(new, self._streams.batch_tokens)
        for outputs in self._streams.infer_each(self._network, packed):
            rows.extend(outputs)
            if on_progress:
                on_progress(len(rows), len(new))
        self._outputs.update(zip(new, rows, strict=True))
        return {sequence: self._outputs[sequence] for sequence in wanted}
