"""A slider in a real JupyterLab, with a real kernel behind it."""

import nbformat
import notebooks
from playwright.sync_api import expect


def test_a_slider_moves_the_figure(page, run_in_lab):
    run_in_lab(notebooks.read(notebooks.BOOK / "index.ipynb"), "index")

    widget = page.locator(".pvf-widget").first
    picture, readout = widget.locator(".pvf-figure"), widget.locator(".pvf-readout")
    before, text = picture.screenshot(), readout.text_content()
    markup = picture.inner_html()
    widget.locator(".noUi-handle").first.press("ArrowRight")
    expect(readout).not_to_have_text(text, timeout=60_000)
    assert picture.inner_html() != markup
    assert picture.screenshot() != before


TWO_SLIDERS = """
import pathlib, time
import matplotlib.pyplot as plt
from pvf.figures.sliders import Film

figure, axes = plt.subplots(figsize=(3, 1))
axes.plot([0, 1], gid="line")
sliders = {"a": range(3), "only": [7], "b": range(4)}
film = Film(figure, lambda a, only, b: ({"line": [a, b]}, f"<{a}, {b}>"), sliders)
plt.close()
box = film.widget()
display(box)
deadline = time.time() + 300
while not pathlib.Path("go-on").exists() and time.time() < deadline:
    time.sleep(0.05)
"""


def test_sliders_work_while_the_kernel_is_busy(page, lab, run_in_lab):
    sources = TWO_SLIDERS, "box.children[1].children[0].index = 2"
    cells = list(map(nbformat.v4.new_code_cell, sources))
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=notebooks.METADATA)
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    run_in_lab(notebook, "busy", wait=False)

    widget = page.locator(".pvf-widget")
    line, readout = widget.locator("[data-moving]"), widget.locator(".pvf-readout")
    expect(readout).to_have_text("<0, 0>", timeout=60_000)
    flat = line.get_attribute("d")
    widget.locator(".noUi-handle").last.press("ArrowRight")
    expect(readout).to_have_text("<0, 1>", timeout=60_000)
    assert line.get_attribute("d") != flat

    (lab[0] / "go-on").touch()  # now Python moves a slider, and hears of the key press
    expect(readout).to_have_text("<2, 1>", timeout=60_000)
    assert not errors
