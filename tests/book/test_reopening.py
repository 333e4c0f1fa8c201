"""A chapter that was run and saved, opened again in a real JupyterLab."""

import copy
import re

import nbformat
import notebooks
from playwright.sync_api import expect

PICTURES = ".jp-OutputArea :is(.pvf-figure > svg, img):visible"
BROKEN = re.compile("Error displaying|model not found|Loading widget")
PATIENCE = 60_000  # milliseconds


def command(page, name):
    page.evaluate(f"async () => {{ await jupyterapp.commands.execute('{name}') }}")


def assert_shows_every_figure(page, count):
    expect(page.locator(PICTURES)).to_have_count(count, timeout=PATIENCE)
    for picture in page.locator(PICTURES).all():
        assert picture.evaluate("e => e.naturalWidth ?? e.getBBox().width") > 100
    expect(page.get_by_text(BROKEN).filter(visible=True)).to_have_count(0)


def test_every_figure_outlives_its_kernel(page, lab, run_in_lab, generated):
    folder, url, token = lab
    source = notebooks.read(notebooks.BOOK / "01-values.ipynb")
    count = str(source).count("<Figure: ")
    run_in_lab(copy.deepcopy(generated["01-values"]), "saved")
    assert_shows_every_figure(page, count)
    expect(page.locator(".pvf-widget .noUi-handle").first).to_be_visible()

    command(page, "docmanager:save")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.goto(f"{url}lab/workspaces/next-day/tree/saved.ipynb?token={token}")
    # The widgets give up only once the new kernel has said that it does not know them.
    dead = page.locator(".jupyter-widgets:not(:has(*))")
    dead.first.wait_for(state="attached")
    assert_shows_every_figure(page, count)
    readout = page.locator(".pvf-readout").first
    before = readout.text_content()
    page.locator(".pvf-sliders input").first.press("ArrowRight")
    expect(readout).not_to_have_text(before)

    stranger = notebooks.read(folder / "saved.ipynb")
    stranger.metadata["title"] = "A copy that this Jupyter has not signed"
    nbformat.write(stranger, folder / "untrusted.ipynb")
    page.goto(f"{url}lab/workspaces/untrusted/tree/untrusted.ipynb?token={token}")
    page.locator("img.pvf-still").first.wait_for(state="attached")
    assert_shows_every_figure(page, count)
    expect(page.locator(".pvf-figure > svg, .pvf-sliders:visible")).to_have_count(0)
