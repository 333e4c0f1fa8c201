"""Figures that read the same in Jupyter, on the web and in print."""

import inspect
import typing

from pvf.figures.controls import *
from pvf.figures.maps import *
from pvf.figures.outputs import *
from pvf.figures.sliders import explore as explore
from pvf.figures.style import *

if not typing.TYPE_CHECKING:  # a checker cannot work this list out, and needs none
    __all__ = [name for name in dir() if not name.startswith("_")]
    __all__ = [name for name in __all__ if not inspect.ismodule(globals()[name])]
