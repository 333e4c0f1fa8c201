"""Checks on arguments that give a number, or a row of numbers, for each state."""

from typing import Any

from pvf._inputs.checks import Array, as_numbers


def as_per_state(name: str, values: Any, n: int, axes: int = 1) -> Array:
    """Finite floats of shape (n,), or with two `axes` of shape (n, k) for any k."""
    numbers = as_numbers(name, values)
    if numbers.ndim != axes or len(numbers) != n:
        shape = f"({n},)" if axes == 1 else f"({n}, k)"
        raise ValueError(f"{name} must be of shape {shape}, not {numbers.shape}")
    return numbers


def as_state_chances(name: str, values: Any, n: int) -> Array:
    """A probability for each of n states. True and False count as 1 and 0."""
    chances = as_per_state(name, values, n)
    if chances.min() < 0 or chances.max() > 1:
        raise ValueError(f"{name} must be {n} numbers from 0 to 1, one for each state")
    return chances
