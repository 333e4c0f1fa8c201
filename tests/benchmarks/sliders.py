"""One slider step in a real JupyterLab: `explore` beside `interact` with a redraw.

The page itself times each step, from the key press to the first animation frame after
the new picture is decoded. Both sides draw the same figure in Matplotlib's own style.
"""

import shutil
import statistics
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import nbformat
from harness import Race, print_races
from playwright.sync_api import sync_playwright

KEYS = 19 * ["ArrowRight"] + 19 * ["ArrowLeft"]  # to the end and back
SHARED = """
import matplotlib.pyplot as plt, pvf
from ipywidgets import IntSlider, interact
from pvf.figures import draw_map, explore, map_frame
world = pvf.rooms(1, 3, size=(21, 20))
waves = pvf.eigenbasis(world.graph, 20).vectors
chain = pvf.eigenbasis(pvf.rooms(size=(1, 50)).graph, 20).vectors
"""
# How to draw each figure for k, and its new data for `explore`
FIGURES = {
    "a line": ("plt.gca().plot(chain[:, k], gid='line')", "{'line': chain[:, k]}"),
    "a map": (
        "draw_map(plt.gca(), world, waves[:, k], limits=(-0.06, 0.06))",
        "map_frame(world, waves[:, k])",
    ),
    "a map and a plot": (
        "_, (top, low) = plt.subplots(2, layout='constrained'); "
        "draw_map(top, world, waves[:, k], limits=(-0.06, 0.06)); "
        "low.plot(chain[:, k], gid='line'); low.set(xlabel='state', ylabel='value')",
        "map_frame(world, waves[:, k]) | {'line': chain[:, k]}",
    ),
}
OURS = "k = 0; {0}\nexplore(plt.gcf(), lambda k: ({1}, ''), k=range(20))"
THEIRS = "@interact(k=IntSlider(0, max=19))\ndef redraw(k): {0}; plt.show()"

WATCH = """widget => {
    const picture = () => widget.querySelector(".pvf-figure, img")?.outerHTML;
    const before = picture();
    window.seconds = new Promise(resolve => {
        let pressed;
        const once = {once: true, capture: true};
        addEventListener("keydown", event => pressed = event.timeStamp, once);
        const observer = new MutationObserver(async () => {
            if (!picture() || picture() === before) return;
            observer.disconnect();
            const images = [...widget.querySelectorAll("img, image")];
            await Promise.all(images.map(image => image.decode()));
            await new Promise(requestAnimationFrame);
            resolve((performance.now() - pressed) / 1000);
        });
        observer.observe(widget, {subtree: true, childList: true, attributes: true});
        setTimeout(resolve, 30000);
    });
}"""


@contextmanager
def running(cells):
    """A page of JupyterLab that runs `cells`, on the server that the tests start."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "book"))
    from conftest import lab

    with (
        TemporaryDirectory() as temporary,
        contextmanager(lab.__wrapped__)(
            SimpleNamespace(mktemp=lambda _: Path(temporary))
        ) as (folder, url, token),
        sync_playwright() as playwright,
    ):
        notebook = nbformat.v4.new_notebook()
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python"}
        notebook.cells = list(map(nbformat.v4.new_code_cell, cells))
        nbformat.write(notebook, folder / "sliders.ipynb")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(f"{url}lab/tree/sliders.ipynb?token={token}")
        page.wait_for_function(
            """window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
                ?.connectionStatus == "connected" """
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        yield page


def median_step(page, cell):
    widget = page.locator(f".jp-Cell[data-windowed-list-index='{cell}'] .widget-vbox")
    page.evaluate(f"void jupyterapp.shell.currentWidget.content.scrollToItem({cell})")
    widget.locator(".pvf-figure, img").wait_for()
    widget.scroll_into_view_if_needed()
    widget.locator(".noUi-handle").focus()
    times = []
    for key in KEYS:
        page.wait_for_timeout(300)  # until the last step's messages have all arrived
        widget.evaluate(WATCH)
        page.keyboard.press(key)
        times.append(page.evaluate("window.seconds"))
        assert times[-1], "the picture did not change"
    return statistics.median(times)


def slider():
    cells = [side.format(*code) for code in FIGURES.values() for side in (OURS, THEIRS)]
    with running([SHARED, *cells]) as page:
        for number, name in enumerate(FIGURES):
            ours, theirs = (median_step(page, 2 * number + side) for side in (1, 2))
            work = f"one slider step in JupyterLab, {name}"
            print_races(work, [Race(ours, theirs, "`interact`")], target=4)
