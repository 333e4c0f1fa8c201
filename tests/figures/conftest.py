"""A figure, and two places to show it."""

import matplotlib as mpl
import numpy as np
import pages
import pytest
from matplotlib.figure import Figure

from pvf import figures
from pvf.figures import outputs


@pytest.fixture(autouse=True)
def style():
    with mpl.rc_context():
        figures.use_style()
        yield


@pytest.fixture
def figure():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    left.plot(np.arange(1.0, 6.0), np.arange(1.0, 6.0), gid="line")
    right.imshow(np.eye(2), gid="map")
    return figure


@pytest.fixture
def displayed(monkeypatch):
    shown = []
    monkeypatch.setattr(outputs, "display", lambda *things: shown.extend(things))
    return shown


@pytest.fixture
def load(page, tmp_path):
    def load(html):
        path = tmp_path / "figure.html"
        path.write_text(f'<!doctype html><meta charset="utf-8">{html}', "utf-8")
        return pages.visit(page, path.as_uri(), tmp_path.as_uri())

    return load
