"""Keeps Python's sockets on loopback where there is no bubblewrap to take the network away.

It is on PYTHONPATH, so a script's Python children load it too. It stops accidents such as a download, and
cannot hold back native code.
"""

from __future__ import annotations

import errno
import ipaddress
import socket
from collections.abc import Callable
from typing import Any


def is_local(host: Any) -> bool:
    if host in (None, "", "localhost", socket.gethostname()):
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified


def guarded(call: Callable[..., Any], host_of: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*arguments: Any, **options: Any) -> Any:
        if not is_local(host_of(*arguments, **options)):
            raise OSError(errno.ENETUNREACH, "Network is unreachable")
        return call(*arguments, **options)

    return checked


def host_addressed(*arguments: Any) -> Any:
    return arguments[-1][0] if isinstance(arguments[-1], tuple) else None  # a path is a Unix socket


def host_looked_up(host: Any, *_: Any, **__: Any) -> Any:
    return host


if __name__ == "sitecustomize":
    for name in ("connect", "connect_ex", "sendto"):
        setattr(socket.socket, name, guarded(getattr(socket.socket, name), host_addressed))
    for name in ("getaddrinfo", "gethostbyname"):
        setattr(socket, name, guarded(getattr(socket, name), host_looked_up))
