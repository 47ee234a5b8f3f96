"""A pair of usages with the judgment that people gave it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from lexshift.text.usage import Usage, plain_spelling


@dataclass(frozen=True)
class JudgedPair:
    """Two usages of a word, and how alike people found their meanings."""

    word: str
    first: Usage
    second: Usage
    label: float  # 1 to 4
    # Judged only same (3 to 4) or different (1 to 2). The label is then the middle of that range.
    binary: bool = False
    # By annotator. 0 is "cannot decide", and NaN a missing judgment.
    judgments: Mapping[str, float] = field(default_factory=dict, compare=False)

    @classmethod
    def same_or_not(cls, word: str, first: Usage, second: Usage, same: bool) -> Self:
        """A pair with a binary judgment."""
        return cls(word, first, second, 3.5 if same else 1.5, binary=True)

    @property
    def usages(self) -> tuple[Usage, Usage]:
        """Both usages, in their order."""
        return self.first, self.second

    @property
    def fingerprint(self) -> int:
        """Equal for the same two texts and words, whatever their order, case or typography."""
        sides = sorted(
            plain_spelling(f"{usage.text[usage.start : usage.end]} | {usage.text}").casefold()
            for usage in self.usages
        )
        digest = hashlib.blake2b("\n".join(sides).encode(), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)
