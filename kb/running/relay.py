"""Running a command with its output passed on untouched, and the end of that output kept."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kb.errors import KbError

TAIL_BYTES = 256 * 1024
QUIET_SECONDS = 0.2  # after the command ends, how long to wait for output from children that outlive it
FORWARDED = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
TYPED = ("SIGINT", "SIGQUIT")


class CannotStart(KbError):
    def __init__(self, program: str, error: OSError):
        missing = isinstance(error, FileNotFoundError)
        super().__init__(f"Cannot run {program}: {'command not found' if missing else error.strerror}.")
        self.exit_code = 127 if missing else 126  # as a shell's


class _Channel(threading.Thread):
    """Stands in for one of our streams: a terminal for a terminal, so that colours and bars stay on."""

    def __init__(self, target: int):
        super().__init__(daemon=True)
        self.target = target
        self.tail = bytearray()
        self.waiting_since: float | None = None
        self.terminal = sys.platform != "win32" and os.isatty(target)
        self.ours, self.theirs = os.openpty() if self.terminal else os.pipe()
        if self.terminal:
            import termios

            modes = termios.tcgetattr(self.theirs)
            modes[1] &= ~termios.OPOST  # the real terminal turns line ends round; twice would double them
            termios.tcsetattr(self.theirs, termios.TCSANOW, modes)
            self.resize()

    def resize(self) -> None:
        if self.terminal:
            import termios

            with suppress(termios.error):
                termios.tcsetwinsize(self.ours, termios.tcgetwinsize(self.target))

    def run(self) -> None:
        # A terminal ends with EIO. If our own reader has gone, closing passes the broken pipe on.
        with suppress(OSError):
            while chunk := self._read():
                self.tail += chunk
                del self.tail[:-TAIL_BYTES]
                while chunk:
                    chunk = chunk[self._write(chunk) :]
        os.close(self.ours)

    def _read(self) -> bytes:
        self.waiting_since = time.monotonic()
        chunk = os.read(self.ours, 65536)
        self.waiting_since = None
        return chunk

    def _write(self, chunk: bytes) -> int:
        try:
            return os.write(self.target, chunk)
        except BlockingIOError:  # some other program made the shared stream non-blocking
            time.sleep(0.01)
            return 0

    def drain(self) -> None:
        while self.is_alive():
            self.join(QUIET_SECONDS)
            if (since := self.waiting_since) and time.monotonic() - since >= QUIET_SECONDS:
                return


def run_relayed(arguments: Sequence[str]) -> tuple[int, bytes]:
    """The command's return code, negative for a signal, and the end of what it printed."""
    # One channel where both streams go to one place, which keeps their lines in order.
    channels = [_Channel(1)] if os.path.sameopenfile(1, 2) else [_Channel(1), _Channel(2)]
    try:
        # Descriptors stay open for arguments such as <(zcat data.gz).
        child = subprocess.Popen(
            arguments, stdout=channels[0].theirs, stderr=channels[-1].theirs, close_fds=False
        )
    except OSError as error:
        raise CannotStart(arguments[0], error) from None

    def forward(number: int, _frame: object) -> None:
        if not (signal.Signals(number).name in TYPED and _in_foreground()):
            child.send_signal(number)

    def resize(_number: int, _frame: object) -> None:
        for channel in channels:
            channel.resize()

    handlers = dict.fromkeys(FORWARDED, forward) | {"SIGWINCH": resize}
    numbered = {getattr(signal, name): handler for name, handler in handlers.items() if hasattr(signal, name)}
    earlier = {number: signal.signal(number, handler) for number, handler in numbered.items()}
    for channel in channels:
        os.close(channel.theirs)
        channel.start()
    code = child.wait()
    for number, handler in earlier.items():
        signal.signal(number, handler)
    for channel in channels:
        channel.drain()
    return code, b"\n".join(filter(None, (bytes(channel.tail) for channel in channels)))


def _in_foreground() -> bool:
    """Then the terminal has sent Ctrl-C to the command too, and a second would cut its clean-up short."""
    if sys.platform == "win32":
        return True
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def end_like(code: int) -> None:
    """End this process as the command ended, by the same signal if there was one."""
    if code < 0 and sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would overwrite the command's core file
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    sys.exit(code if code >= 0 else 128 - code)
