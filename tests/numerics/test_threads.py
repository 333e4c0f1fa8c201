"""Shared work gives the serial answer, and leaves the process as it found it."""

import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

from pvf import eigenbasis, rooms
from pvf._numerics.lanczos import mixed
from pvf._numerics.threads import in_halves, in_turns, one_blas_thread


def blas_threads():
    return [
        one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"
    ]


@pytest.mark.parametrize("count", [0, 1, 2, 7])
@pytest.mark.parametrize("size", [1, 10**9])
def test_the_halves_cover_everything_once_and_in_order(count, size):
    items = list(range(count))
    assert sum(in_halves(items.__getitem__, count, size), []) == items


def test_a_product_in_halves_is_the_product():
    random = np.random.default_rng(0)
    mixes, rows = random.normal(size=(3, 11)), random.normal(size=(11, 30_001))
    assert_allclose(mixed(mixes, rows), mixes @ rows, atol=1e-12)


def test_steps_overlap_but_finish_in_order():
    both_begun, finished = threading.Barrier(2, timeout=30), []

    def step(number, wait):
        both_begun.wait()
        time.sleep(0.01 * (number % 2 == 0))
        wait()
        finished.append(number)

    in_turns(step, range(6), helped=True)
    assert finished == list(range(6))


def test_an_error_in_a_step_reaches_the_caller_and_stops_the_rest():
    finished = []

    def step(number, wait):
        wait()
        finished.append(1 / (3 - number))

    with pytest.raises(ZeroDivisionError):
        in_turns(step, range(9), helped=True)
    assert len(finished) == 3


def test_the_number_of_blas_threads_comes_back():
    with threadpool_limits(2, "blas"):
        before, running = blas_threads(), threading.active_count()
        eigenbasis(rooms(size=80).graph, 40)
        assert (blas_threads(), threading.active_count()) == (before, running)

        # Calls from two threads need not end in the reverse of the order they began.
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        assert blas_threads() != before or not before
        first.__exit__(None, None, None), second.__exit__(None, None, None)
        assert blas_threads() == before
