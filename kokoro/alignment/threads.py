"""Threads for the aligners' numeric work, which shares one model and releases the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from kokoro.core.parallel import core_count

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8  # beyond this they only wait for the GIL, and hold memory meanwhile


def thread_map(function: Callable[[T], R], items: Iterable[T], jobs: int) -> list[R]:
    # With one BLAS thread each, sums round the same way however many cores there are.
    with (
        threadpool_limits(1, user_api="blas"),
        ThreadPoolExecutor(min(core_count(jobs), _MOST_THREADS)) as pool,
    ):
        return list(pool.map(function, items))
