"""What the shorthands for controls mean. tests/book/test_gestures.py works them."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import pvf
from pvf.figures import Choice, Click, Slider, explore
from pvf.figures.controls import as_control


@pytest.mark.parametrize(
    ("given", "values", "start"),
    [
        ((0, 5, 0.1), np.arange(51) / 10, 2.5),
        ((0, 10, 3), [0, 3, 6, 9], 3),
        ((-0.3, 0.3, 0.1), np.arange(-3, 4) / 10, 0),
        ((0, 3e-20, 1e-20), [0, 1e-20, 2e-20, 3e-20], 1e-20),
        ((1, 4), [1, 2, 3, 4], 2),
        ((0.0, 1.0), np.arange(21) / 20, 0.5),
        ((5, 10, 20), [5, 10, 20], 5),
        ((0.9, 0.5, 0.1), [0.9, 0.5, 0.1], 0.9),
        ((1, np.inf), [1, np.inf], 1),
        ([0, 5, 0.1], [0, 5, 0.1], 0),
    ],
)
def test_a_tuple_is_a_range_wherever_it_can_be(given, values, start):
    slider = Slider(given)
    assert slider.values == list(values)
    assert slider.values[slider.start] == start


@pytest.mark.parametrize("given", [(5, 0, 1), (0, 5, -1), (0, 5, 0)])
def test_a_mistaken_range_is_refused(given):
    with pytest.raises(ValueError, match=r"no range \(low, high, step\)"):
        Slider(given)


def test_a_range_that_is_too_fine_is_refused_at_once(figure):
    with pytest.raises(ValueError, match="more than 5000 frames"):
        explore(figure, lambda k: pytest.fail("made a frame"), k=(0, 1, 1e-12))


def test_each_shorthand_gets_its_control():
    given = ["a", "b"], [False, True], [1, 2], pvf.GridWorld("..")
    assert [type(as_control(each)) for each in given] == [Choice, Choice, Slider, Click]


def test_a_click_names_cells_however_they_are_given():
    click = Click(np.array([[0, 1], [2, 3]]), start=np.array([2, 3]))
    assert (click.values, click.start) == ([(0, 1), (2, 3)], 1)


def test_a_click_needs_places_in_its_own_figure(figure):
    with pytest.raises(ValueError, match="at="):
        Click(["hall", "roof"])
    with pytest.raises(ValueError, match="axes of this figure"):
        explore(figure, lambda s: ({}, ""), s=Click([1], on=Figure().subplots()))
