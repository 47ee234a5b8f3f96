"""A private folder for Unix sockets."""

import os
import tempfile

# A socket's path may have 103 bytes on macOS and 107 on Linux. This leaves room for the names of
# the folder and of the socket.
_MAX_PARENT_BYTES = 64


def socket_folder() -> tempfile.TemporaryDirectory[str]:
    """Makes a temporary folder that only this user can enter, with a path that suits a socket.

    It lies in `TMPDIR` if that is short enough and can stand in a gRPC address, and else in `/tmp`.
    """
    parent = tempfile.gettempdir()
    suits = len(os.fsencode(parent)) <= _MAX_PARENT_BYTES and not set(parent) & set("%?#,")
    return tempfile.TemporaryDirectory(prefix="lexshift-", dir=parent if suits else "/tmp")
