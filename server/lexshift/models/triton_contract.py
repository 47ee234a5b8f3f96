"""What the gateway, `model.py` and the exported configuration agree on."""

from pydantic import BaseModel

from lexshift.text.batch import BATCH_TOKENS

# Each is a field of `Batch`, flattened to the shape [1, n].
INPUTS = ("input_ids", "lengths", "targets")
OUTPUTS = "outputs"  # [1, sequences, width]
RUNTIME = "runtime"  # [1, 1]: a `Runtime` as JSON

PRECISION_VARIABLE = "LEXSHIFT_PRECISION"
BUNDLE_FOLDER = "bundle"  # inside a version's folder


class Runtime(BaseModel, frozen=True):
    """Tells which weights a backend runs, on which device, and in which number format."""

    revision: str
    device: str
    precision: str
    batch_tokens: int = BATCH_TOKENS  # The size of batch that keeps that device busy.
