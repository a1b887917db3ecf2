"""Start a worker process, and hear from it."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import Any

# A fresh interpreter rather than `multiprocessing`, which would run the caller's script again and which Dask's
# daemonic workers may not use. Ctrl-C reaches the whole process group, and is the parent's to handle.
_START = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); import burnish.dataset.worker as w; w.main()"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # the workers already fill the cores
# Left alone, glibc gives each picture's memory back to the kernel, and the next picture faults every page in again.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_TOP_PAD_": str(16 << 20),
}
_LAST_LINES = 3
_LONGEST_LINE = 500
_SECONDS_TO_END = 10  # a process that is stuck in a driver cannot even be killed


class WorkerProcess:
    """Puts (itself, message) on `events` for each message from the worker, and (itself, None) when it ends."""

    def __init__(self, events: "queue.SimpleQueue[tuple[Any, Any]]", *setup: Any) -> None:
        environment = _ONE_THREAD | _KEEP_MEMORY | os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        pipe = subprocess.PIPE
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _START], stdin=pipe, stdout=pipe, stderr=pipe, env=environment
        )
        self._last_lines: deque[str] = deque(maxlen=_LAST_LINES)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._read_errors, daemon=True)
        self._listener.start()
        threading.Thread(target=self._read_messages, args=(events,), daemon=True).start()
        threading.Thread(target=self._write_messages, daemon=True).start()
        self.send(setup)

    def send(self, message: Any) -> None:
        """Never blocks, even if the worker hangs."""
        self._outgoing.put(pickle.dumps(message))

    def kill(self) -> None:
        self._process.kill()
        self._outgoing.put(b"")

    def end(self) -> str:
        """Kill the process if it still runs, and say how it ended."""
        self.kill()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_END)
        self._listener.join(1)
        status, said = self._process.returncode or 0, " ".join(self._last_lines)
        if status < 0:
            return f"signal {-status}, {signal.strsignal(-status)}. {said}".strip(". ")
        return self._last_lines[-1] if said else f"exit status {status}"

    def _write_messages(self) -> None:
        with suppress(OSError), self._process.stdin as pipe:
            for data in iter(self._outgoing.get, b""):
                pipe.write(data)
                pipe.flush()

    def _read_messages(self, events: "queue.SimpleQueue[tuple[Any, Any]]") -> None:
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
            while True:
                events.put((self, pickle.load(pipe)))
        events.put((self, None))

    def _read_errors(self) -> None:
        with self._process.stderr as pipe:
            for line in pipe:
                if text := line.decode(errors="replace").strip():
                    self._last_lines.append(text[:_LONGEST_LINE])
