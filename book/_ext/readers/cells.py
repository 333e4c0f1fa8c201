"""Lay a page out in cells: prose, code, and a place to answer each exercise."""

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from notebooks import METADATA

from readers import markdown
from readers.links import Links
from readers.numbering import heading
from readers.sources import Page
from readers.tree import Node

RUN_ME = (
    "> **Run this notebook to make its controls work** (choose *Run All*). Until then "
    "its figures are still pictures. It needs the book's library, `pvf`. `make lab` "
    'installs that for you; elsewhere, run `pip install ".[chapters]"` in a clone of '
    "the book's repository, with the Python that runs this notebook."
)
ANSWER = "# Your answer to {}. For prose, change this cell to Markdown.\n"


def notebook(page: Page, links: Links) -> NotebookNode:
    cells: list[NotebookNode] = []
    prose: list[Node] = []
    ids: dict[int, str] = {}

    def end_prose() -> None:
        if text := markdown.blocks(prose, links):
            cells.append(new_markdown_cell(text))
            ids[len(cells) - 1] = prose[0].cell_id
        prose.clear()

    has_code = any(node.kind == "cell" for node in page.nodes)
    for node in page.nodes:
        if node.cell_id or node.kind in ("cell", "{exercise}", "{solution}"):
            end_prose()
        if node.kind == "cell":
            cells.append(_code_cell(node))
            continue
        prose.append(node)
        if node.kind == "{solution}":
            end_prose()
            cells[-1].metadata.tags = ["solution"]
        elif node.kind == "{exercise}":
            end_prose()
            answer = ANSWER.format(heading(node))
            cells.append(new_code_cell(answer, metadata={"tags": ["answer"]}))
        elif node.options.get("tag") == "h1" and has_code:
            end_prose()
            cells[-1].source += f"\n\n{RUN_ME}"
    end_prose()
    if links.cited:
        references = links.references(links.cited)
        cells.append(new_markdown_cell(f"## References\n\n{references}"))
    for place, cell in enumerate(
        cells
    ):  # no random ids, so that copies can be compared
        cell.id = ids.get(place) or f"cell-{place}"
    return new_notebook(cells=cells, metadata=from_dict(METADATA))


def _code_cell(node: Node) -> NotebookNode:
    # Viewers that know the site's tags would hide outputs that must show here.
    tags = node.options["tags"]
    kept = [tag for tag in tags if tag not in ("hide-cell", "remove-output")]
    cell = new_code_cell(node.text, metadata={"tags": kept} if kept else {})
    if {"hide-input", "hide-cell", "remove-input"} & set(tags):
        cell.source = f"# @title {_purpose(node)}\n{node.text}"  # Colab's heading
        cell.metadata.jupyter = {"source_hidden": True}
        cell.metadata.cellView = "form"  # Colab's fold
    for child in node.children:
        output = from_dict(child.options)
        if "execution_count" in output:
            output.execution_count = None
        cell.outputs.append(output)
        if child.kind == "figure":
            output.data["text/html"] = markdown.still(child)
            caption = {"text/markdown": markdown.caption(child)}
            cell.outputs.append(new_output("display_data", caption))
    return cell


def _purpose(node: Node) -> str:
    """What a folded cell does, for the one line of it that shows."""
    if any(child.kind == "figure" for child in node.children):
        return "Code that draws the figure below"
    if "setup" in node.options["tags"]:
        return "Imports and helpers for the cells below"
    if node.children:
        return "Code that computes the results below"
    if "hide-cell" in node.options["tags"]:
        return "Checks of what the text says"
    return "Code that prepares what follows"
