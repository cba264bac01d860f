"""What a script can see: no network, no secrets in its environment, and one folder to write in."""

import os
import shutil
import site
import subprocess
from functools import cache
from pathlib import Path

ISOLATION = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    *("--tmpfs", "/run"),  # daemons listen there, and a read-only socket still connects
    *("--unshare-all", "--hostname", "localhost", "--cap-drop", "ALL", "--die-with-parent", "--new-session"),
)
INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "USERNAME")


@cache
def bubblewrap() -> str | None:
    """Its path, where it is installed and the kernel lets it work (in many containers it does not)."""
    found = shutil.which("bwrap")
    if (
        found
        and subprocess.run([found, *ISOLATION, "true"], capture_output=True, check=False).returncode == 0
    ):
        return found
    return None


def wrapper(folder: Path, gpu: bool) -> list[str]:
    """What to put before a command to confine it to `folder`. Empty without bubblewrap."""
    program = bubblewrap()
    if program is None:
        return []
    devices = sorted(Path("/dev").glob("nvidia*")) if gpu else []
    bound = [part for device in devices for part in ("--dev-bind", str(device), str(device))]
    return [program, *ISOLATION, *bound, "--bind", str(folder), str(folder), "--chdir", str(folder)]


def python_path() -> list[str]:
    return [] if bubblewrap() else [str(Path(__file__).resolve().parent / "guest" / "offline")]


def environment(python: Path, folder: Path, user_packages: bool) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE"), str(folder / "home")),
        **dict.fromkeys(("TMPDIR", "TEMP"), str(folder / "tmp")),
        # Thread pools do not survive a fork, and tiny scripts have no use for them.
        **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
        "PATH": os.pathsep.join([str(python.parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join(python_path()),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUSERBASE": site.getuserbase() if user_packages else "",
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONHASHSEED": "0",
        "CUDA_VISIBLE_DEVICES": "",
    }
