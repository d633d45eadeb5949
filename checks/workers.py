"""Forked workers that can be killed, so that caps on time and memory hold even inside a library call."""

import gc
import os
import resource
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
lazy import traceback

MEMORY = 2 << 30  # bytes that a worker may add to what it starts with
RECURSION = 20_000  # enough to pickle and to walk a formula of 200 levels
LONGEST = 10**6  # seconds; system timers overflow not far above
_FORKING = threading.Lock()  # the filters of warnings are shared by all threads


@dataclass(frozen=True)
class Failed:
    """Stands in for the answer of a task that ran out of time or memory, raised, or crashed."""

    cause: str


class Finished(NamedTuple):
    key: Any
    answer: Any
    seconds: float


class _Running(NamedTuple):
    key: Hashable
    started: float
    allowed: float


class Pool:
    """Calls `work(*arguments)` in up to `jobs` processes. A worker serves until it fails, and is then replaced."""

    def __init__(self, work: Callable[..., Any], jobs: int = 1, memory: int = MEMORY) -> None:
        self.work, self.jobs, self.memory = work, jobs, memory
        self.pids: dict[Connection, int] = {}
        self.running: dict[Connection, _Running] = {}
        self.waiting: deque[tuple[Hashable, tuple[Any, ...], float]] = deque()
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION))

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.waiting.clear()
        for pipe in list(self.pids):
            self._stop(pipe)

    def submit(self, key: Hashable, arguments: tuple[Any, ...], seconds: float, first: bool = False) -> None:
        (self.waiting.appendleft if first else self.waiting.append)((key, arguments, min(seconds, LONGEST)))

    def collect(self) -> Finished:
        """Wait for the next task to end."""
        while self.waiting and len(self.running) < self.jobs:
            self._dispatch(*self.waiting.popleft())
        pipe = min(self.running, key=lambda pipe: self.running[pipe].started + self.running[pipe].allowed)
        task = self.running[pipe]
        ready = wait(list(self.running), max(task.started + task.allowed - time.monotonic(), 0))
        if ready:
            pipe = next(pipe for pipe in self.running if pipe in ready)
            task = self.running.pop(pipe)
            answer = self._receive(pipe)
        else:
            self._stop(pipe)
            answer = Failed(f"out of time: stopped after {task.allowed:.3g} s")
        return Finished(task.key, answer, time.monotonic() - task.started)

    def _dispatch(self, key: Hashable, arguments: tuple[Any, ...], seconds: float) -> None:
        for pipe in self.pids.keys() - self.running.keys():
            if not pipe.poll():
                break
            self._stop(pipe)  # an idle worker says nothing, so this one has died
        else:
            pipe = self._start()
        self.running[pipe] = _Running(key, time.monotonic(), seconds)
        with suppress(BrokenPipeError):  # collect() reports it
            pipe.send((arguments, seconds))

    def _receive(self, pipe: Connection) -> Any:
        try:
            answer = pipe.recv()
        except EOFError, OSError:
            code = self._stop(pipe)
            if code == -signal.SIGALRM:
                return Failed("out of time")
            ending = signal.Signals(-code).name if code < 0 else f"status {code}"
            return Failed(
                f"the worker crashed ({ending})" + ", perhaps out of memory" * (ending in ("SIGABRT", "SIGKILL"))
            )
        if isinstance(answer, Failed):
            self._stop(pipe)
        return answer

    def _start(self) -> Connection:
        ours, theirs = Pipe()
        sys.stdout.flush()
        sys.stderr.flush()
        # Python warns that a fork beside other threads may deadlock. Here that is one more hang, and the caps end it.
        with _FORKING, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()
        if pid == 0:
            for pipe in (ours, *self.pids):
                pipe.close()
            self._serve(theirs)
        self.pids[ours] = pid
        theirs.close()
        return ours

    def _stop(self, pipe: Connection) -> int:
        pid = self.pids.pop(pipe)
        self.running.pop(pipe, None)
        for kill in (os.kill, os.killpg):  # its own group holds whatever it started
            with suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)
        pipe.close()
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def _serve(self, pipe: Connection) -> NoReturn:
        try:
            os.setsid()
            for number in (signal.SIGALRM, signal.SIGTERM):
                signal.signal(number, signal.SIG_DFL)
            os.dup2(2, 1)  # standard output is for results
            sys.stdout = sys.stderr
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            _cap_memory(self.memory)
            gc.set_threshold(20_000)  # the search makes many small objects, and collecting them often slows it
            while True:
                arguments, seconds = pipe.recv()
                signal.alarm(int(seconds) + 2)  # ends a worker whose parent was killed
                try:
                    pipe.send(self.work(*arguments))
                except MemoryError:
                    pipe.send(Failed(f"out of memory: the cap is {self.memory >> 20} MB"))
                except BaseException as error:
                    pipe.send(Failed(describe_error(error)))
                signal.alarm(0)
        finally:
            os._exit(1)


def describe_error(error: BaseException) -> str:
    """The exception and the line that raised it."""
    frames = traceback.extract_tb(error.__traceback__)[-1:]
    return f"{type(error).__name__}: {error!s:.300}" + "".join(f" ({Path(f.filename).name}:{f.lineno})" for f in frames)


def _cap_memory(extra: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS does not enforce this limit
        cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + extra
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (cap if soft == resource.RLIM_INFINITY else min(cap, soft), hard))
