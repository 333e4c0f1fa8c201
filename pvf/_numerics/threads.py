"""Work for two cores. NumPy's and SciPy's loops let another Python thread run.

Work is split the same way however many threads there are, so answers do not depend on
them.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

SMALL = 200_000  # numbers; for less work than this, waking a thread costs too much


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


def in_turns(step: Callable[..., Any], numbers: range, helped: bool) -> list:
    """`step(number, wait)` for each number, with a second thread if `helped`.

    A step may begin while the one before is running, and `wait()` waits for that one.

    >>> in_turns(lambda number, wait: number**2, range(4), helped=True)
    [0, 1, 4, 9]
    """
    if not helped:
        return [step(number, lambda: None) for number in numbers]
    answers: list[Future] = [Future() for _ in numbers]
    waits = [lambda: None] + [answer.result for answer in answers]
    jobs = iter(list(zip(numbers, waits, answers, strict=False)))

    @one_blas_thread()  # some libraries keep a separate limit for each thread
    def work() -> None:
        for number, wait, answer in jobs:
            try:
                answer.set_result(step(number, wait))
            except Exception as error:
                answer.set_exception(error)

    with one_blas_thread(), ThreadPoolExecutor(1) as pool:
        try:
            # Where no thread can start, as in a browser, this one takes every job.
            with suppress(RuntimeError):
                pool.submit(work)
            work()
            return [answer.result() for answer in answers]
        finally:
            for answer in answers:
                answer.cancel()  # after an interrupt, this stops the other thread


def in_halves(function: Callable[[slice], Any], count: int, size: int) -> list:
    """`function` of each half of range(count), for work on `size` numbers in all.

    >>> in_halves(lambda half: "abcde"[half], 5, size=10**6)
    ['ab', 'cde']
    """
    if size < SMALL or count < 2:
        return [function(slice(0, count))]
    halves = slice(0, count // 2), slice(count // 2, count)
    return in_turns(lambda half, _: function(halves[half]), range(2), helped=True)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
