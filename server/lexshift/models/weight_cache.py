"""Models' int8 weights, kept on disk so that a later start need not convert them again."""

import hashlib
import re
import uuid
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from lexshift.models.backbone import WEIGHTS_FILE
from lexshift.models.bundle import Bundle
from lexshift.models.int8 import Int8Weights

# It changes whenever the same bundle would be converted to other weights.
_VERSION = 1
_KEPT_FILES = 2  # of 80 MB for `base`
# A finished file or a draft. The user may have named a folder that holds other files too.
_OWN_NAME = re.compile(r"[0-9a-f]{16}\.safetensors|[0-9a-f]{32}\.draft")


class WeightCache:
    """A cache that may be deleted, damaged or full at any time, which only ever costs time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "weights"

    def get(self, bundle: Bundle) -> dict[str, Int8Weights]:
        """Gives a bundle's converted layers by name, or none unless all are stored and whole."""
        try:
            with safe_open(self._path(bundle), framework="pt") as stored:
                tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
                if stored.metadata() != _checksum(tensors):
                    return {}
        except (OSError, SafetensorError, RuntimeError, TypeError):
            return {}
        return {
            layer: Int8Weights(*(tensors[f"{layer}/{part}"] for part in Int8Weights._fields))
            for layer in {name.partition("/")[0] for name in tensors}
        }

    def keep(self, bundle: Bundle, layers: Mapping[str, Int8Weights]) -> None:
        """Stores a bundle's converted layers, in place of the oldest if there is no room."""
        tensors = {
            f"{layer}/{part}": tensor.contiguous()
            for layer, weights in layers.items()
            for part, tensor in weights._asdict().items()
        }
        with suppress(OSError, SafetensorError):
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
            # Whatever a killed writer has left grows old too, and goes.
            own = (path for path in self._folder.iterdir() if _OWN_NAME.fullmatch(path.name))
            newest_first = sorted(own, key=lambda path: -path.stat().st_mtime_ns)
            for path in newest_first[_KEPT_FILES - 1 :]:
                path.unlink()
            # Moved into place when whole, since another process may have the old file mapped.
            draft = self._folder / f"{uuid.uuid4().hex}.draft"
            try:
                save_file(tensors, draft, _checksum(tensors))
                draft.replace(self._path(bundle))
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, bundle: Bundle) -> Path:
        # A revision does not pin a backbone that lies in a user's own folder.
        backbone = bundle.backbone.file(WEIGHTS_FILE).resolve()
        status = backbone.stat()
        key = _VERSION, bundle.revision, backbone, status.st_size, status.st_mtime_ns
        return self._folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.safetensors"


def _checksum(tensors: Mapping[str, Tensor]) -> dict[str, str]:
    total = 0
    for name, tensor in sorted(tensors.items()):
        total = zlib.crc32(repr((name, tensor.dtype, tensor.shape)).encode(), total)
        total = zlib.crc32(tensor.numpy().data, total)
    return {"crc32": str(total)}
