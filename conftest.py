"""The examples in docstrings run as they would for a reader who has imported pvf."""

import pytest

import pvf


@pytest.fixture(autouse=True)
def imported_pvf(doctest_namespace):
    doctest_namespace["pvf"] = pvf
