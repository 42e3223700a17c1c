"""Settings for a whole process, so only for the processes that this package starts."""

import atexit
import ctypes
import gc
import os
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def tune_process() -> None:
    """Call before numpy or torch is imported."""
    # numpy's products here are small, and its idle threads would spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # A worker waits while a thread reads its result, and that thread waits for its turn.
    sys.setswitchinterval(0.0002)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # glibc would hand each batch's arrays back to the kernel, and fault them in again.
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 512 << 20)


def spare_the_collector() -> None:
    """Importing and parsing make many objects, which would keep setting off a search for cycles."""
    gc.set_threshold(100_000, 20, 20)
    # Nor need the process search all its modules as it ends.
    atexit.register(gc.freeze)
