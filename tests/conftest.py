"""The browser that tests of figures and pages share."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


def pytest_collection_modifyitems(items):
    # The two longest files start first, so that neither is left to finish alone.
    longest = "test_pages.py", "test_experiments.py"
    items.sort(key=lambda item: item.path.name not in longest)
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker("browser")


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("PVF_REQUIRE_BROWSER") else pytest.skip
        stop("needs Chromium on PATH; on Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(120_000)
    yield page
    page.close()
