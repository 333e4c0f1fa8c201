"""Every control, by mouse, touch and keyboard, in a page and in a real JupyterLab."""

import re

import nbformat
import notebooks
import pages
import pytest
from playwright.sync_api import expect

FIGURE = """
import matplotlib.pyplot as plt
import pvf
from pvf.figures import Choice, Click, Player, draw_map, map_frame
from pvf.figures.sliders import Film

world = pvf.GridWorld("..#\\n...")
figure = plt.figure(figsize=(3, 2), layout="none")
draw_map(figure.add_axes((0, 0, 1, 1)), world)
film = Film(
    figure,
    lambda goal, start, t, way: (
        map_frame(world.marked(goals=[goal])), f"goal {goal} start {start} {way} t={t}"
    ),
    {
        "goal": world,
        "start": Click([(1, 0), (1, 1)]),
        "t": Player(range(12)),
        "way": ["fast", "slow"],
    },
)
plt.close()
"""
PATIENCE = 30_000  # milliseconds


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 1100}, has_touch=True)
    page.set_default_timeout(60_000)
    yield page
    page.close()


@pytest.mark.parametrize("where", ["page", "lab"])
def test_every_gesture(page, where, tmp_path, request):
    if where == "page":
        exec(FIGURE, names := {})
        path = tmp_path / "figure.html"
        path.write_text(f'<meta charset="utf-8">{names["film"].html()}', "utf-8")
        pages.visit(page, path.as_uri(), tmp_path.as_uri())
    else:
        cell = nbformat.v4.new_code_cell(FIGURE + "box = film.widget(); box")
        report = "print('kernel:', box.children[-2].value)"
        cells = [cell, nbformat.v4.new_code_cell(report)]
        request.getfixturevalue("run_in_lab")(
            nbformat.v4.new_notebook(cells=cells, metadata=notebooks.METADATA),
            "gestures",
        )
    readout = page.locator(".pvf-readout")
    surface = page.locator(".pvf-drawing[tabindex], .pvf-figure > svg[tabindex]")
    surface.scroll_into_view_if_needed()

    def says(text):
        expect(readout).to_contain_text(text, timeout=PATIENCE)

    def middle(row, column):
        box = surface.evaluate(
            "e => (e.querySelector('svg') ?? e).getBoundingClientRect()"
        )
        side = box["width"] / 3
        return box["x"] + (column + 0.5) * side, box["y"] + (row + 0.5) * side

    says("goal (0, 0) start (1, 0) fast t=0")
    page.mouse.click(*middle(1, 2))
    says("goal (1, 2) start (1, 0)")
    page.keyboard.press("ArrowUp")  # into the wall, so to the nearest cell above
    says("goal (0, 1) start (1, 0)")
    page.keyboard.press("ArrowLeft")
    says("goal (0, 0) start (1, 0)")
    page.touchscreen.tap(*middle(0, 1))
    says("goal (0, 1) start (1, 0)")

    page.mouse.move(*middle(1, 0))  # picks up the start, and drags it
    page.mouse.down()
    page.mouse.move(*middle(1, 1), steps=3)
    page.mouse.up()
    says("goal (0, 1) start (1, 1)")
    page.locator(".pvf-control select").first.select_option("(1, 2)")
    says("goal (1, 2) start (1, 1)")

    page.get_by_role("button", name="slow").tap()
    says("slow")
    page.get_by_role("button", name="fast").press("Enter")
    says("fast")

    play = page.get_by_role("button", name=re.compile("^Play"))
    play.press("Enter")
    expect(readout).not_to_contain_text("t=0", timeout=PATIENCE)
    play.press("Enter")
    paused = readout.text_content()
    page.wait_for_timeout(1200)  # more than two frames
    assert readout.text_content() == paused
    play.click()
    says("t=11")

    if where == "lab":  # the widgets are real, so Python has heard of it all
        page.locator(".jp-Cell .cm-content").last.click()
        page.keyboard.press("Control+Enter")
        expect(page.locator(".jp-OutputArea-output").last).to_contain_text(
            "goal (1, 2) start (1, 1) fast t=11", timeout=PATIENCE
        )
