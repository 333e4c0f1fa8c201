"""A Sphinx extension that puts the readers' notebooks behind the download button."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError


def offer(app: Sphinx, page: str, template: str, context: dict, doctree: Any) -> None:
    """Point a page's button at its notebook, before the theme draws the button."""
    if page in app.env.found_docs:
        context |= {"sourcename": f"{page}.ipynb", "page_source_suffix": ".ipynb"}


def write(app: Sphinx, failure: Exception | None) -> None:
    """Generate in another process, since Sphinx has replaced docutils' directives."""
    if app.builder.format == "html" and not failure:
        folder = app.outdir / "_sources" / "book"
        command = [sys.executable, __file__, str(folder), app.config.html_baseurl]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode:
            raise ExtensionError(f"The downloads could not be made.\n{run.stderr}")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", offer, priority=400)
    app.connect("build-finished", write)
    return {"parallel_read_safe": True}


def main(folder: Path, site: str) -> None:
    import readers  # only in its own process

    folder.mkdir(parents=True, exist_ok=True)
    for name, notebook in readers.generate(alone=True, site=site).items():
        nbformat.write(notebook, folder / f"{name}.ipynb")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
