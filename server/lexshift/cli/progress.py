"""A bar for a long call, and an early estimate of its time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from lexshift.cli.output.console import note

_SECONDS_TO_ESTIMATE = 3
_WORTH_SAYING_SECONDS = 20


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    layout = "scoring: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1, bar_format=layout, leave=False, delay=1, smoothing=0.02) as bar:
        started: float | None = None
        is_estimated = False

        def advance(done: int, total: int) -> None:
            nonlocal started, is_estimated
            started = started or time.monotonic()
            elapsed = time.monotonic() - started
            if done and not is_estimated and elapsed >= _SECONDS_TO_ESTIMATE:
                is_estimated, left = True, elapsed * (total - done) / done
                if left >= _WORTH_SAYING_SECONDS:
                    bar.clear()
                    note(f"{total:,} usages to read: about {max(round(left / 60), 1)} min")
            bar.total = max(total, done)
            bar.update(done - bar.n)

        yield advance
