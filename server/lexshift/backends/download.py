"""Fetches backbone files without holding up the gateway's exit."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future


async def download(fetch: Callable[[], object]) -> None:
    """Like `asyncio.to_thread`, but on a thread that Python does not wait for at exit."""
    finished: Future[object] = Future()
    finished.set_running_or_notify_cancel()

    def run() -> None:
        try:
            finished.set_result(fetch())
        except Exception as error:
            finished.set_exception(error)

    threading.Thread(target=run, name="download", daemon=True).start()
    await asyncio.wrap_future(finished)
