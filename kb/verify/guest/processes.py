"""Finding, limiting and ending a script's processes."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LARGEST_FILE = 2 << 30
SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """So that a daemon cannot outlive its script."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def confine() -> None:
    if os.name == "posix":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))


def processes() -> Iterator[tuple[int, int, int]]:
    """Every process's id, its parent's id and its resident bytes."""
    if sys.platform == "linux":
        for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
            with contextlib.suppress(OSError, IndexError):
                fields = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()
                yield int(name), int(fields[1]), int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
    elif os.name == "posix":
        listing = subprocess.Popen(["ps", "-A", "-o", "pid=,ppid=,rss="], stdout=subprocess.PIPE)
        for line in listing.communicate()[0].splitlines():
            process, parent, kilobytes = map(int, line.split())
            if process != listing.pid:
                yield process, parent, kilobytes * 1024


def descendants() -> dict[int, int]:
    """Resident bytes of each process below this one."""
    table, found, parents = list(processes()), {}, {os.getpid()}
    while parents:
        children = {process: size for process, parent, size in table if parent in parents}
        found.update(children)
        parents = set(children)
    return found


def end_descendants() -> None:
    for _ in range(1000):  # one may fork while we look
        found = descendants()
        if not found:
            return
        for process in found:
            with contextlib.suppress(OSError):
                os.kill(process, signal.SIGKILL)
        for process in found:
            with contextlib.suppress(OSError):
                os.waitpid(process, 0)


def exit_code(child: int) -> int | None:
    ended, status = os.waitpid(child, os.WNOHANG)
    if not ended:
        return None
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
