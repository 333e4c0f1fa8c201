"""explore() and show(): what they refuse, what they display, what a browser draws."""

import io
import itertools
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from pvf import figures
from pvf.figures import Slider, explore, show
from pvf.figures.sliders import Film

X = np.arange(1.0, 6.0)
MARKUP = '</p><script>throw 1</script><b>$x$ & "y"'


def slope(k):
    return {"line": k * X}, f"slope {k}"


def colour_at(page, axes):
    """A function from data coordinates to the colour that the browser drew there."""
    shot = Image.open(io.BytesIO(page.locator("svg").screenshot())).convert("RGB")

    def colour(x, y):
        to_figure = axes.transData + axes.figure.transFigure.inverted()
        across, up = to_figure.transform((x, y))
        pixel = shot.getpixel((across * shot.width, (1 - up) * shot.height))
        return pytest.approx(np.array(pixel) / 255, abs=0.02)

    return colour


def test_importing_pvf_loads_no_plotting():
    code = "import sys, pvf; assert not {'matplotlib', 'ipywidgets'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1, 1000000], ["1", "1000000"]),
        ([0.1 + 0.2, 0.9999, np.inf, -np.inf], ["0.3", "0.9999", "∞", "-∞"]),
        (np.array([1 / 3, 1000.0, -0.0]), ["0.333", "1000", "0"]),
        ([1.0, 1.0000001], ["1", "1.0000001"]),
        (["infinite", "ring"], ["infinite", "ring"]),
    ],
)
def test_values_are_shown_as_they_are(values, texts):
    assert Slider(values).texts == texts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([],), "at least one"), (([1, 1],), "differ"), (([1], "k", 2), "start=2")],
)
def test_bad_slider(arguments, message):
    with pytest.raises(ValueError, match=message):
        Slider(*arguments)


@pytest.mark.parametrize(
    "sliders", [{"k": itertools.count()}, {"a": range(100), "b": range(100)}]
)
def test_too_many_frames_are_refused_before_any_is_made(figure, sliders):
    with pytest.raises(ValueError, match="more than 5000 frames"):
        explore(figure, lambda **_: pytest.fail("made a frame"), **sliders)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (lambda k: ({"lime": X}, ""), r"named 'lime'.*\['line', 'map'\]"),
        (lambda k: ({"line": X[1:]}, ""), r"'line' at \{'k': 0\}.*\(5,\).*\(4,\)"),
        (lambda k: ({"map": np.eye(3)}, ""), r"shape \(2, 2\), not \(3, 3\)"),
        (lambda k: ({"line": X} if k else {}, ""), "same artists"),
        (lambda k: {"line": X}, "must return a pair"),
    ],
)
def test_bad_frame(figure, frame, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explore(figure, frame, k=[0, 1])


def test_equal_data_is_stored_once(figure):
    def frame(a, b):
        return {"line": a * X, "map": np.eye(2) * b / 10}, ""

    film = Film(figure, frame, {"a": range(10), "b": range(10)})
    assert (len(film.frames), len(film.pool)) == (100, 10 + 10 + 1)


@pytest.mark.parametrize("limits", [None, (0, 2)])
def test_limits_hold_every_frame_unless_they_were_set(figure, limits):
    figure.axes[0].set(**{"ylim": limits} if limits else {})
    Film(figure, slope, {"k": [1, 10]})
    assert figure.axes[0].get_ylim()[1] == (2 if limits else pytest.approx(52.45))


def test_widget_follows_its_slider(figure):
    film = Film(figure, slope, {"k": Slider([1, 2, 3], label="γ", start=2)})
    drawing, row, readout, _ = film.widget().children
    (slider,) = row.children
    assert (slider.description, slider.value) == ("γ", "2")
    before = drawing.value
    slider.index = 2
    assert "slope 3" in readout.value
    assert film.at([2])[0] in drawing.value != before


def test_the_still_says_where_the_sliders_are(figure, displayed):
    explore(figure, slope, k=Slider([1, 2], start=2), caption="A line.", alt="Rising")
    picture, caption = displayed
    assert "image/png" in picture.formats
    assert repr(picture) == "<Figure: Rising>"
    assert repr(caption) == "A line. Shown at k = 2. slope 2"


def test_lines_in_the_browser_have_pythons_values(page, load):
    figure = Figure()
    axes = figure.subplots()
    axes.plot([], [], gid="line")
    axes.plot([], [], "s", color="red", markersize=12, gid="dots")
    axes.set(yscale="log", xlim=(0, 9), ylim=(0.5, 1000))

    def frame(n, power):
        x = np.arange(1.0, n + 1)
        y = np.where(x == 3, np.nan, x**power)
        return {"line": (x, y), "dots": ([1, np.nan, n], [500, 1, 500])}, f"{n} {power}"

    counts, powers = [5, 8], [0.5, 1, 2]
    faults = load(Film(figure, frame, {"n": counts, "power": powers}).html())
    for (i, n), (j, power) in itertools.product(enumerate(counts), enumerate(powers)):
        page.get_by_role("slider", name="n", exact=True).fill(str(i))
        page.get_by_role("slider", name="power").fill(str(j))
        data, text = frame(n, power)
        assert page.locator(".pvf-readout").text_content() == text
        assert page.locator("input").last.get_attribute("aria-valuetext") == str(power)

        runs = page.locator('[data-moving="0"]').get_attribute("d").split("M")[1:]
        steps = [np.array(run.replace("l", " ").split(), float) for run in runs]
        points = np.vstack([run.reshape(-1, 2).cumsum(axis=0) for run in steps])
        pixels = ([0, figure.get_figheight()] + points * [1, -1] / 72) * figure.dpi
        expected = np.delete(np.transpose(data["line"]), 2, axis=0)
        assert len(runs) == 2
        assert axes.transData.inverted().transform(pixels) == pytest.approx(
            expected, rel=0.005
        )
        colour = colour_at(page, axes)
        assert colour(1, 500) == (1, 0, 0) and colour(n, 500) == (1, 0, 0)
        assert colour(3, 500) == (1, 1, 1)
    assert faults == []


@pytest.mark.parametrize("origin", ["upper", "lower"])
@pytest.mark.parametrize("xlim", [(10, 16), (15.5, 10.5)])
def test_heat_maps_in_the_browser_have_pythons_values(page, load, origin, xlim):
    cells = np.array([[0.1, np.nan, 0.5], [0.9, 0.7, 0.3]])
    figure = Figure()
    axes = figure.subplots()
    image = axes.imshow(cells, origin=origin, extent=(10, 16, 0, 2), vmin=0, vmax=1)
    axes.set(xlim=xlim, facecolor="red")
    load(Film(figure, lambda k: ({image: cells**k}, ""), {"k": [1, 2]}).html())
    page.locator("input").press("ArrowRight")
    colour = colour_at(page, axes)
    for (row, column), value in np.ndenumerate(cells**2):
        y = row + 0.5 if origin == "lower" else 1.5 - row
        expected = (1, 0, 0) if np.isnan(value) else figures.SEQUENTIAL(value)[:3]
        # Near a cell's edge, where any smoothing would show
        assert colour(10.6 + 2 * column, y + 0.4) == expected


def test_words_stay_text(page, load, figure, displayed):
    slider = Slider([MARKUP, "b"], label=MARKUP)
    explore(figure, lambda k: ({"line": X}, k), k=slider, caption=MARKUP, alt=MARKUP)
    assert load("".join(output.formats["text/html"] for output in displayed)) == []
    assert page.locator("b").count() == 0
    for part in ".pvf-readout", ".pvf-caption", ".pvf-control span":
        assert page.locator(part).first.text_content() == MARKUP
    assert page.locator("svg").get_attribute("aria-label") == MARKUP


def test_a_still_follows_the_dark_theme(page, load, displayed):
    figure = Figure()
    axes = figure.subplots()
    axes.plot([0, 1], color=figures.EXACT, linewidth=9)
    show(figure, "A line.")
    load(displayed[0].formats["text/html"])
    assert colour_at(page, axes)(0.5, 0.5) == mpl.colors.to_rgb(figures.EXACT)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    colour = colour_at(page, axes)
    assert colour(0.5, 0.5) == mpl.colors.to_rgb("#e3e6ea")
    assert colour(0.1, 0.9) == mpl.colors.to_rgb("#121212")
