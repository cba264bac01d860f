"""Runs scripts inside the environment under test, one JSON request and reply a line.

This file is started by another Python, as old as 3.7, so it uses that standard library and nothing of kb.

A "push" forks a server that imports some modules and takes over the pipes until its "pop". The warm
interpreters so form a stack, and a script is forked from one that holds its own libraries and no others.
"""

from __future__ import annotations

import ast
import atexit
import builtins
import contextlib
import dis
import gc
import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import traceback
import types
from pathlib import Path
from typing import IO, Any, Iterator  # noqa: UP035

IMPORT_SECONDS = 600
LARGEST_FILE = 2 << 30
SET_CHILD_SUBREAPER = 36


class Watch(ast.NodeTransformer):
    """Makes top-level code report each statement it finishes and each owner of an attribute it sets.

    Functions and classes are left alone, because compilers read their bytecode. A trace function would be
    simpler, but slows every library call.
    """

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)):
            return node
        self.generic_visit(node)
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            node.value = self.call("__kb_owner__", node, node.value, ast.Constant(node.attr))
        if isinstance(node, ast.stmt) and getattr(node, "module", None) != "__future__":
            done = ast.Expr(self.call("__kb_done__", node, ast.Constant(node.lineno)))
            return [node, ast.copy_location(done, node)]
        return node

    @staticmethod
    def call(name: str, near: ast.AST, *arguments: ast.expr) -> ast.Call:
        return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), near)


def describe(error: BaseException | None) -> Iterator[dict[str, Any]]:
    """The error, then those that it came from."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        last = error.__traceback__
        while last is not None and last.tb_next is not None:
            last = last.tb_next
        opcode = last.tb_frame.f_code.co_code[last.tb_lasti] if last else 0
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
        yield {
            "type": type(error).__name__,
            "message": str(error)[:8000],
            "frames": [list(frame) for frame in frames[:40] + frames[40:][-160:]],
            "by_raise": dis.opname[opcode] == "RAISE_VARARGS",
        }
        error = error.__cause__ or error.__context__


def execute(folder: Path) -> int:
    """Runs the script as `python script.py` would, leaves what happened in a file, and gives the exit code."""
    script, process = folder / "work" / "script.py", os.getpid()
    finished: set[int] = set()
    changed: set[str] = set()

    def note_owner(owner: Any, name: str) -> Any:
        if issubclass(type(owner), types.ModuleType):
            changed.add(f"{owner.__name__}.{name}")
        elif issubclass(type(owner), type):
            changed.add(f"{owner.__module__}.{owner.__name__}.{name}")
        return owner

    main = types.ModuleType("__main__")
    vars(main).update(__file__=str(script), __builtins__=builtins)
    vars(builtins).update(__kb_done__=finished.add, __kb_owner__=note_owner)
    sys.modules["__kb_runner__"] = sys.modules["__main__"]
    sys.modules["__main__"] = main
    sys.modules.pop("__mp_main__", None)
    if "multiprocessing" in sys.modules:
        sys.modules["__mp_main__"] = main
    sys.argv = [str(script)]
    sys.path.insert(0, str(script.parent))
    code, errors = 0, []
    try:
        tree = ast.fix_missing_locations(Watch().visit(ast.parse(script.read_bytes(), str(script))))
        exec(compile(tree, str(script), "exec", dont_inherit=True), vars(main))
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        if not isinstance(stop.code, (int, type(None))):
            print(stop.code, file=sys.stderr)
    except BaseException as error:
        code, errors = 1, list(describe(error))
        below_runner = error.__traceback__.tb_next if error.__traceback__ else None
        traceback.print_exception(type(error), error, below_runner)
    if os.getpid() == process:  # not a fork of the script's that ran on to the end
        result = {"errors": errors, "finished": sorted(finished), "changed": sorted(changed)}
        (folder / "result.json").write_text(json.dumps(result))
    return code


def confine() -> None:
    if os.name == "posix":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))


def fork_script(folder: Path, pipes: tuple[IO[str], ...], output: list[IO[bytes]]) -> int:
    child = os.fork()
    if child:
        return child
    code = 1
    try:
        os.setsid()
        for pipe in pipes:
            os.close(pipe.fileno())
        os.dup2(output[0].fileno(), 1)
        os.dup2(output[1].fileno(), 2)
        os.chdir(folder / "work")
        confine()
        code = execute(folder)
        # The visible part of an interpreter's exit; tearing its modules down would cost more than the script.
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
    finally:
        os._exit(code & 0xFF)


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


def tidy(folder: Path, kept: set[Path]) -> None:
    """Removes what scripts have left, but not what the warm libraries made and count on."""
    for path in list(folder.iterdir()):
        is_folder = path.is_dir() and not path.is_symlink()
        if path not in kept:
            shutil.rmtree(path, ignore_errors=True) if is_folder else path.unlink()
        elif is_folder:
            tidy(path, kept)


def run(job: dict[str, Any], folder: Path, pipes: tuple[IO[str], ...]) -> dict[str, Any]:
    (folder / "work").mkdir()
    (folder / "work" / "script.py").write_bytes(job["script"].encode())
    started, stopped, fresh = time.monotonic(), None, None
    with (folder / "stdout").open("ab") as stdout, (folder / "stderr").open("ab") as stderr:
        if job["fresh"] or not hasattr(os, "fork"):
            fresh = subprocess.Popen(
                [sys.executable, __file__, str(folder), "once"],
                cwd=folder / "work",
                env={**os.environ, **job["environment"]},
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        child = fresh.pid if fresh else fork_script(folder, pipes, [stdout, stderr])
    turn, code = 0, None
    while code is None and stopped is None:
        time.sleep(0.004)
        turn += 1
        code = fresh.poll() if fresh else exit_code(child)
        if code is None and time.monotonic() - started > job["seconds"]:
            stopped = "time"
        elif code is None and turn % 12 == 0 and sum(descendants().values()) > job["memory"]:
            stopped = "memory"
    if os.name == "posix":
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        end_descendants()
    elif stopped:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child)], capture_output=True, check=False)
    reply = {"code": code, "stopped": stopped, "seconds": time.monotonic() - started}
    with contextlib.suppress(OSError, ValueError):  # a crash leaves no result
        reply.update(json.loads((folder / "result.json").read_text()))
    for name in ("stdout", "stderr"):
        with (folder / name).open("rb") as file:
            file.seek(max(0, (folder / name).stat().st_size - 100_000))
            reply[name] = file.read().decode(errors="replace")
    return reply


def identify() -> dict[str, Any]:
    versions = {}
    for place in reversed(sys.path):
        for info in (*Path(place).glob("*.egg-info"), *Path(place).glob("*.dist-info")):
            name, _, rest = info.stem.partition("-")
            if rest:
                versions[name.lower().replace("_", "-").replace(".", "-")] = rest.split("-")[0]
    return {"versions": {**versions, "python": ".".join(map(str, sys.version_info[:3]))}}


def warm(modules: list[str]) -> None:
    signal.alarm(IMPORT_SECONDS)
    gc.disable()
    for module in modules:
        importlib.import_module(module)
    gc.freeze()  # or each fork's collector would copy every page
    gc.enable()
    signal.alarm(0)


def serve(folder: Path, requests: IO[str], replies: IO[str]) -> None:
    if sys.platform == "linux":  # orphans become ours, so that a daemon cannot outlive its script
        import ctypes

        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    kept = set(folder.rglob("*"))
    print(json.dumps({"ready": True}), file=replies, flush=True)
    for line in requests:
        request = json.loads(line)
        if "pop" in request:
            return
        if "identify" in request:
            reply = identify()
        elif "push" in request:
            layer = os.fork()
            if layer == 0:
                try:
                    warm(request["push"])
                    serve(folder, requests, replies)
                finally:
                    os._exit(0)
            os.waitpid(layer, 0)
            end_descendants()
            reply = {"popped": True}
        else:
            reply = run(request["run"], folder, (requests, replies))
        tidy(folder, kept)
        print(json.dumps(reply), file=replies, flush=True)


def main() -> None:
    sys.path[:] = [place for place in sys.path if Path(place).resolve() != Path(__file__).resolve().parent]
    folder = Path(sys.argv[1])
    if len(sys.argv) > 2:
        confine()
        sys.exit(execute(folder))
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    serve(folder, requests, replies)


if __name__ == "__main__":
    main()
