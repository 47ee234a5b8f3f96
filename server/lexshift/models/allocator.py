"""Tells glibc's allocator when to keep freed memory. Other C libraries are left as they are."""

import ctypes
import platform

_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3  # from malloc.h
# glibc's own upper bounds: of one of a thread's heaps, and of a block that comes from a heap.
_HEAP_BYTES, _BLOCK_BYTES = 64 * 2**20, 32 * 2**20


def keep_working_memory() -> None:
    """glibc would hand each layer's tensors back to the system, which clears them for the next."""
    if library := _glibc():
        library.mallopt(_M_TOP_PAD, _HEAP_BYTES)
        library.mallopt(_M_MMAP_THRESHOLD, _BLOCK_BYTES)


def return_freed_memory() -> None:
    """glibc would keep the hundreds of megabytes that loading has freed."""
    if library := _glibc():
        library.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
