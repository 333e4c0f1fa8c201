"""Figures with sliders: ipywidgets in Jupyter, and no kernel needed in a web page."""

import base64
import gzip
import itertools
import json
import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from html import escape
from importlib.resources import files
from typing import Any

import ipywidgets
import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from pvf.figures import svg
from pvf.figures.outputs import PLAIN, STYLE, check_figure, picture, present, snapshot

MOST_FRAMES = 5000
SCRIPT = files("pvf.figures").joinpath("sliders.js").read_text("utf-8")

Frame = Callable[..., tuple[Mapping[Any, Any], str]]


class Slider:
    """The `values` that a slider takes, its `label`, and the value to `start` at.

    >>> Slider([0.5, 10, float("inf")], label="σ₂", start=10).texts
    ['0.5', '10', '∞']
    """

    def __init__(
        self, values: Iterable[Any], label: str | None = None, start: Any = None
    ) -> None:
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"a slider needs a list or range of values, not {values!r}")
        self.values = list(itertools.islice(values, MOST_FRAMES + 1))
        if not self.values:
            raise ValueError("a slider needs at least one value")
        self.label = label
        for digits in range(3, 18):  # as few as will tell the values apart
            self.texts = [_text(value, digits) for value in self.values]
            if len(set(self.texts)) == len(self.texts):
                break
        else:
            raise ValueError(f"a slider's values must all differ: {self.values}")
        # To 12 digits, so that 0.3 finds 0.30000000000000004.
        exact = [_text(value, 12) for value in self.values]
        if start is not None and _text(start, 12) not in exact:
            raise ValueError(f"start={start!r} must be one of the values {self.texts}")
        self.start = 0 if start is None else exact.index(_text(start, 12))


def explore(
    figure: Figure,
    frame: Frame,
    /,
    *,
    caption: str = "",
    alt: str | None = None,
    **sliders: Slider | Iterable[Any],
) -> None:
    """Show and close a figure whose lines and heat maps follow sliders.

    `frame` is called at once with every combination of the sliders' values, 5,000 at
    most. It returns a dict of new data, and a line of text about that frame. A key
    is an artist, or the `gid` that it was drawn with. A line takes `y` or `(x, y)`,
    with NaN for a gap. A heat map takes an array of the shape it was drawn with, and
    keeps its colour limits. Axes whose limits were not set grow to hold every frame.
    For example::

        figure, axes = plt.subplots()
        x = np.linspace(0, np.pi, 50)
        axes.plot(x, x, gid="wave")
        explore(figure, lambda k: ({"wave": np.cos(k * x)}, f"{k} nodes"), k=range(9))

    `caption` stays under the figure, and `alt` describes it to one who cannot see it.
    """
    check_figure(figure, caption, alt)
    film = Film(figure, frame, sliders, alt or caption)
    view = {"model_id": film.widget().model_id, "version_major": 2, "version_minor": 0}
    formats = {
        "application/vnd.jupyter.widget-view+json": view,
        "text/html": film.html(),
        "image/png": film.png,
    }
    present(figure, formats, caption, film.alt, film.still)


class Film:
    """Every frame of a figure, as changes to one SVG. Equal data is kept once."""

    def __init__(
        self, figure: Figure, frame: Frame, sliders: Mapping[str, Any], alt: str = ""
    ) -> None:
        if not sliders:
            raise ValueError("give at least one slider, such as k=range(1, 21)")
        self.sliders = [
            slider if isinstance(slider, Slider) else Slider(slider)
            for slider in sliders.values()
        ]
        pairs = list(zip(sliders, self.sliders, strict=True))
        self.labels = [slider.label or name for name, slider in pairs]
        self.shape = [len(slider.values) for slider in self.sliders]
        if math.prod(self.shape) > MOST_FRAMES:
            raise ValueError(
                f"the sliders make more than {MOST_FRAMES} frames, one for each "
                f"combination of {', '.join(sliders)}; give them fewer values"
            )
        frames = [
            _read(figure, frame, dict(zip(sliders, values, strict=True)))
            for values in itertools.product(*(s.values for s in self.sliders))
        ]
        self.artists = list(frames[0][0])
        if any(data.keys() != frames[0][0].keys() for data, _ in frames):
            raise ValueError("every frame must name the same artists; [] hides a line")
        _make_room([data for data, _ in frames])

        self.start = [slider.start for slider in self.sliders]
        data, text = frames[np.ravel_multi_index(self.start, self.shape)]
        settings = zip(self.labels, self.sliders, strict=True)
        shown = ", ".join(f"{label} = {s.texts[s.start]}" for label, s in settings)
        self.still, self.alt = f"Shown at {shown}. {text}".strip(), alt or text or shown
        for artist in self.artists:
            artist.set_data(data[artist])
        self.png = snapshot(figure)
        self.root, self.elements = svg.draw(figure, self.artists)

        pool: dict[str, int] = {}
        self.frames = []  # places in the pool: one for each artist, then the text
        encoded: dict[tuple[Any, bytes], str] = {}  # most frames repeat most artists
        for data, text in frames:
            keys = [(artist, data[artist].tobytes()) for artist in self.artists]
            for key, artist in zip(keys, self.artists, strict=True):
                if key not in encoded:
                    artist.set_data(data[artist])
                    encoded[key] = svg.encode(artist)
            parts = [*map(encoded.__getitem__, keys), text]
            self.frames.append([pool.setdefault(part, len(pool)) for part in parts])
        self.pool = list(pool)

    def at(self, positions: list[int]) -> tuple[str, str]:
        """The picture and its line of text, as markup, with the sliders as given."""
        places = self.frames[np.ravel_multi_index(positions, self.shape)]
        *parts, text = (self.pool[place] for place in places)
        for artist, element, part in zip(
            self.artists, self.elements, parts, strict=True
        ):
            element.set(svg.attribute(artist), part)
        readout = (
            f'<p class="pvf-readout {PLAIN}" aria-live="polite">{escape(text)}</p>'
        )
        return picture(self.root, self.alt), readout

    @cached_property
    def packed(self) -> str:
        """All frames for the script, as gzipped JSON in base 64."""
        data = {
            "texts": [slider.texts for slider in self.sliders],
            "attributes": [svg.attribute(artist) for artist in self.artists],
            "frames": self.frames,
            "pool": self.pool,
        }
        packed = base64.b64encode(gzip.compress(json.dumps(data).encode(), 6, mtime=0))
        return packed.decode()

    def widget(self) -> ipywidgets.VBox:
        """Sliders for a running kernel, which sends each frame.

        Where scripts may run, the page has drawn the frame before it arrives.
        """
        drawing, readout = ipywidgets.HTML(), ipywidgets.HTML()
        controls = [
            ipywidgets.SelectionSlider(
                options=slider.texts,
                index=slider.start,
                description=label,
                style={"description_width": "initial"},
                layout={"width": "95%", "max_width": "36em"},
            )
            for label, slider in zip(self.labels, self.sliders, strict=True)
        ]

        def update(_: Any = None) -> None:
            markup, readout.value = self.at([control.index for control in controls])
            drawing.value = f'{STYLE}<div class="pvf-figure">{markup}</div>'

        for control in controls:
            control.observe(update, "index")
        update()
        # Of all widgets, only an Output runs a script.
        html = f'<div data-film="{self.packed}"></div><script>{SCRIPT}</script>'
        data = {"text/html": html}
        output = {"output_type": "display_data", "data": data, "metadata": {}}
        ahead = ipywidgets.Output(outputs=[output], layout={"display": "none"})
        box = ipywidgets.VBox([drawing, *controls, readout, ahead])
        return box.add_class("pvf-widget")

    def html(self) -> str:
        """Sliders for a page with no kernel, and all that they need."""
        controls = "".join(
            f'<label><span>{escape(label)}</span><input type="range" min="0" '
            f'max="{len(slider.values) - 1}" value="{slider.start}" disabled '
            f'autocomplete="off" aria-label="{escape(label)}">'
            f'<span aria-hidden="true">{escape(slider.texts[slider.start])}</span>'
            f"</label>"
            for label, slider in zip(self.labels, self.sliders, strict=True)
        )
        markup, readout = self.at(self.start)
        return (
            f'{STYLE}<div class="pvf-figure {PLAIN}" data-film="{self.packed}">'
            f'{markup}<div class="pvf-sliders">{controls}</div>{readout}</div>'
            f"<script>{SCRIPT}</script>"
        )


def _text(value: Any, digits: int) -> str:
    if isinstance(value, float | np.floating):
        # A short decimal such as 0.9999 is shown in full, never rounded to 1.
        short = np.isclose(float(f"{value:.5g}"), value, rtol=1e-7, atol=0)
        rounded = float(f"{value:.{max(digits, 5) if short else digits}g}")
        return f"{rounded + 0:.15g}".replace("inf", "∞")
    return str(value)


def _read(
    figure: Figure, frame: Frame, values: dict[str, Any]
) -> tuple[dict[Any, Any], str]:
    """Call `frame`, and pair each artist with a checked copy of its data."""
    match frame(**values):
        case (Mapping() as named, str(text)):
            pass
        case _:
            raise TypeError('frame must return a pair: ({"name": data}, "some text")')
    drawn = [artist for axes in figure.axes for artist in (*axes.lines, *axes.images)]
    data = {}
    for key, new in named.items():
        found: list[Any] = [a for a in drawn if key is a or key == a.get_gid()]
        if len(found) != 1:
            names = [artist.get_gid() for artist in drawn if artist.get_gid()]
            raise ValueError(
                f"{len(found)} lines or heat maps are named {key!r}; draw exactly one "
                f"by plot or imshow with gid={key!r}. The names here are {names}"
            )
        check = _line_data if isinstance(found[0], Line2D) else _heat_map_data
        try:
            data[found[0]] = check(found[0], new)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{key!r} at {values}: {error}") from None
    return data, text


def _line_data(line: Line2D, new: Any) -> Any:
    if isinstance(new, tuple) and len(new) == 2 and np.ndim(new[0]) == 1:
        x, y = map(_floats, new)
    else:
        y = _floats(new)
        x = _floats(line.get_xdata(orig=False)) if y.size else y
    if y.shape != x.shape:
        raise ValueError(f"x has shape {x.shape} but y has {y.shape}; give y or (x, y)")
    return np.array([x, y])


def _heat_map_data(image: AxesImage, new: Any) -> Any:
    cells, shape = _floats(new), np.shape(np.asarray(image.get_array()))
    if cells.shape != shape:
        raise ValueError(f"the heat map has shape {shape}, not {cells.shape}")
    if cells.ndim == 2 and image.norm.vmin == image.norm.vmax:
        raise ValueError("the heat map has no range of colours; give it vmin and vmax")
    if not image.get_transform().is_affine:
        raise ValueError("a heat map that moves needs linear axes")
    return cells


def _floats(values: Any) -> Any:
    return np.ma.array(values, dtype=float, copy=True).filled(np.nan)


def _make_room(frames: list[dict[Any, Any]]) -> None:
    """Let automatic limits take in the lines of every frame."""
    for artist in frames[0]:
        axes = artist.axes
        if isinstance(artist, Line2D) and artist.get_transform() == axes.transData:
            axes.update_datalim(np.hstack([data[artist] for data in frames]).T)
            axes.autoscale_view()
