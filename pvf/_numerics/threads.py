"""Work for two cores. NumPy's and SciPy's loops let another Python thread run.

Work is split the same way however many cores there are, so answers do not depend on it.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
Answer = TypeVar("Answer")
SMALL = 200_000  # numbers; for less work than this, waking a thread costs too much


def in_halves(
    function: Callable[[slice], Answer], count: int, size: int
) -> list[Answer]:
    """`function` of each half of range(count), for work on `size` numbers in all.

    >>> in_halves(lambda half: "abcde"[half], 5, size=10**6)
    ['ab', 'cde']
    """
    if size < SMALL or count < 2:
        return [function(slice(0, count))]
    with one_blas_thread(), ThreadPoolExecutor(1) as pool:
        second = pool.submit(function, slice(count // 2, count))
        return [function(slice(0, count // 2)), second.result()]


def in_turns(step: Callable[[int, Callable[[], None]], None], numbers: range) -> None:
    """Run `step(number, wait)` for each number, on two threads.

    A step may begin while the one before is running, and `wait()` waits for that one.

    >>> in_turns(lambda number, wait: wait() or print(number), range(3))
    0
    1
    2
    """
    pool, wait = ThreadPoolExecutor(2), lambda: None
    try:
        for number in numbers:
            wait = pool.submit(step, number, wait).result
        wait()
    finally:
        pool.shutdown(cancel_futures=True)  # so that an interrupt is heeded


def mixed(mixes: Array, rows: Array) -> Array:
    """`mixes @ rows`, for long rows."""
    product = np.empty((len(mixes), rows.shape[1]))
    in_halves(
        lambda half: np.matmul(mixes, rows[:, half], out=product[:, half]),
        rows.shape[1],
        rows.size,
    )
    return product


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep dense algebra on one thread, in a `with` block or as a decorator.

    Its threads spin while they wait for each other, so on a busy machine a call can
    take thirty times as long with them as without.
    """
    # A count of 1 may be the doing of another call, which will then restore it.
    counts = [one["num_threads"] for one in _blas().info() if one["num_threads"] != 1]
    with _blas().select(num_threads=counts).limit(limits=1):
        yield


def suitable_threads(size: int) -> AbstractContextManager[None]:
    """For a loop that calls both NumPy and SciPy on matrices of `size` rows.

    Each has threads of its own, which hinder the other's unless every call is long.
    """
    return one_blas_thread() if size < 1200 else nullcontext()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
