"""Figures that read the same in Jupyter, on the web and in print."""

from pvf.figures.controls import Choice, Click, Player, Slider
from pvf.figures.maps import draw_map, draw_maps, map_frame
from pvf.figures.outputs import claim, record, show, table
from pvf.figures.sliders import explore
from pvf.figures.style import (
    ACCENT,
    BASELINE,
    BASELINES,
    DIVERGING,
    EXACT,
    FAINT,
    INK,
    LEARNED,
    NEUTRAL,
    PAPER,
    SEQUENTIAL,
    WIDTH,
    use_style,
)

__all__ = [
    "ACCENT",
    "BASELINE",
    "BASELINES",
    "DIVERGING",
    "EXACT",
    "FAINT",
    "INK",
    "LEARNED",
    "NEUTRAL",
    "PAPER",
    "SEQUENTIAL",
    "WIDTH",
    "Choice",
    "Click",
    "Player",
    "Slider",
    "claim",
    "draw_map",
    "draw_maps",
    "explore",
    "map_frame",
    "record",
    "show",
    "table",
    "use_style",
]
