"""A figure as SVG, in which a line or a heat map changes with one attribute."""

import base64
import hashlib
import io
import re
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import matplotlib as mpl
import numpy as np
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from PIL import Image

from pvf._inputs.checks import Array
from pvf.figures.style import ON_DARK

POINTS_PER_INCH = 72
MOST_SHAPES = 1000  # a collection of more is smaller as pixels


def draw(figure: Figure, moving: Sequence[Any] = ()) -> tuple[Element, list[Element]]:
    """The SVG of a figure, and the element that stands for each moving artist."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # from here on, nothing may shift
    for shapes in figure.findobj(Collection):
        if (
            max(len(shapes.get_paths()), np.size(shapes.get_offsets()) / 2)
            > MOST_SHAPES
        ):
            shapes.set_rasterized(True)
    for number, artist in enumerate(moving):
        artist.set_gid(f"moving-{number}")
        if isinstance(artist, Line2D):
            assert artist.axes is not None
            # matplotlib writes no style for a line that is empty or out of sight.
            to_data = artist.get_transform().inverted()
            middle = artist.axes.transAxes.transform([[0.4, 0.4], [0.6, 0.6]])
            artist.set_data(*to_data.transform(middle).T)
        else:
            artist.set_interpolation("none")

    text = io.StringIO()
    with mpl.rc_context(
        {
            "svg.hashsalt": "pvf",
            "savefig.bbox": "standard",
            "image.composite_image": False,
        }
    ):
        figure.savefig(text, format="svg", dpi=160, metadata={"Date": None})
    root = ElementTree.fromstring(text.getvalue())
    _fit_for_page(root, "f" + hashlib.sha256(text.getvalue().encode()).hexdigest()[:6])

    elements = []
    for number, artist in enumerate(moving):
        (found,) = (e for e in root.iter() if e.get("data-moving") == str(number))
        rebuild = _line if isinstance(artist, Line2D) else _heat_map
        del found.attrib["data-moving"]
        elements.append(rebuild(found, artist))
        elements[-1].set("data-moving", str(number))
    return root, elements


def attribute(artist: Line2D | AxesImage) -> str:
    """The name of the attribute that holds an artist's data."""
    return "d" if isinstance(artist, Line2D) else "href"


def encode(artist: Line2D | AxesImage) -> str:
    """The value of that attribute, for the data that the artist has now."""
    return _path(artist) if isinstance(artist, Line2D) else _pixels(artist)


def _fit_for_page(root: Element, prefix: str) -> None:
    """Keep ids and styles from leaking into the page, and let its theme set colours."""
    renamed: dict[str, str] = {}

    def rename(old: str) -> str:
        return renamed.setdefault(old, f"{prefix}-{len(renamed)}")

    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {k.rpartition("}")[2]: v for k, v in element.items()}
        element.tail = None
        element.text = element.text if element.tag in ("text", "tspan") else None
        element[:] = [e for e in element if not e.tag.endswith(("metadata", "}style"))]
        for key, value in element.items():
            if key == "href" and value.startswith("#"):
                value = "#" + rename(value[1:])
            value = re.sub(r"url\(#(.+?)\)", lambda m: f"url(#{rename(m[1])})", value)
            if key == "style":
                for light in ON_DARK:
                    value = value.replace(light, f"var(--pvf-{light[1:]},{light})")
            elif key in ("d", "x", "y"):
                value = re.sub(r"(\.\d\d)\d+", r"\1", " ".join(value.split()))
            element.set(key, value)
    for element in root.iter():
        old = element.attrib.pop("id", "")
        if old in renamed:
            element.set("id", renamed[old])
        elif old.startswith("moving-"):
            element.set("data-moving", old.removeprefix("moving-"))
    root.set("id", prefix)
    root.set("style", f"width:{float(root.attrib.pop('width')[:-2]) * 1.5:.0f}px")
    del root.attrib["height"]


def _line(group: Element, line: Line2D) -> Element:
    """Turn a line and its separate markers into one path that carries the markers."""
    stroke, symbol = group.find("path"), group.find(".//use")
    clipped = group.find(".//*[@clip-path]")
    group[:] = group.findall("defs")
    style = "fill:none" if stroke is None else stroke.attrib["style"]
    path = SubElement(group, "path", style=style)
    if clipped is not None:
        path.set("clip-path", clipped.attrib["clip-path"])
    if symbol is not None:
        name = f"{symbol.attrib['href'][1:]}-{line.get_gid()}"
        marker = SubElement(
            group, "marker", id=name, overflow="visible", markerUnits="userSpaceOnUse"
        )
        SubElement(marker, "use", symbol.attrib, x="0", y="0")
        path.set("style", f"{style};marker:url(#{name})")
    return path


def _heat_map(element: Element, image: Any) -> Element:
    """Stretch a unit square over the image's extent, whichever way its axes run."""
    left, right, bottom, top = image.get_extent()
    first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
    corner, across, down = _on_page(
        image, [[left, first], [right, first], [left, last]]
    )
    matrix = np.concatenate([across - corner, down - corner, corner])
    element.attrib = {
        "width": "1",
        "height": "1",
        "preserveAspectRatio": "none",
        "transform": f"matrix({' '.join(f'{entry:.3f}' for entry in matrix)})",
        "style": "image-rendering:pixelated",
    }
    return element


def _on_page(artist: Any, points: Any) -> Array:
    """SVG coordinates, which are in points and count down from the top."""
    figure = artist.get_figure(root=True)
    x, y = artist.get_transform().transform(points).T / figure.dpi
    return np.column_stack([x, figure.get_figheight() - y]) * POINTS_PER_INCH


def _path(line: Line2D) -> str:
    """Each unbroken run of points, as a start and steps of whole tenths of a point."""
    with np.errstate(all="ignore"):
        points = _on_page(line, line.get_path().vertices)
    drawn = np.isfinite(points).all(axis=1)
    tenths = np.rint(10 * points.clip(-1e5, 1e5))
    runs = []
    for start, end in np.flatnonzero(np.diff(np.r_[0, drawn, 0])).reshape(-1, 2):
        x, y = tenths[start] / 10
        steps = (np.diff(tenths[start:end], axis=0) / 10).ravel().tolist() or [0, 0]
        runs.append(f"M{x:g} {y:g}l" + " ".join(f"{step:g}" for step in steps))
    return "".join(runs)


def _pixels(image: Any) -> str:
    """A PNG with a pixel for each cell, on a palette that all frames share."""
    rgba = image.to_rgba(image.get_array(), alpha=image.get_alpha(), bytes=True)
    colours = np.ascontiguousarray(rgba).view(np.uint32)[..., 0]
    levels = image.cmap(np.arange(image.cmap.N), image.get_alpha(), bytes=True)
    palette = np.union1d(levels.view(np.uint32), colours)
    if len(palette) <= 256:
        picture = Image.fromarray(np.searchsorted(palette, colours).astype(np.uint8))
        picture.putpalette(palette.tobytes(), "RGBA")
    else:
        picture = Image.fromarray(rgba)
    png = io.BytesIO()
    picture.save(png, "png")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
