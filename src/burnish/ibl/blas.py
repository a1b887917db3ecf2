"""Keep NumPy's matrix products on the thread that asks for them.

Filtering makes many small products, often from several threads. BLAS's own threads then spin and queue for each
other, which costs more time than they save, and ten times the CPU on a large machine.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

# The limit is the whole process's, so the first user sets it and the last lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
