"""Read the pages that _toc.yml lists, with the outputs stored in them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
import yaml
from nbformat import NotebookNode

from readers import reference
from readers.bibliography import Entry, read_entries
from readers.tree import Node, SourceError, parse


@dataclass
class Page:
    path: Path
    chapter: str  # its number, or nothing for the front page and the appendices
    nodes: list[Node]

    @property
    def name(self) -> str:
        return self.path.stem


@dataclass
class Book:
    pages: list[Page]
    records: dict[str, str]
    entries: dict[str, Entry]


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Say in which file an error lies."""
    try:
        yield
    except SourceError as error:
        raise SourceError(f"{path.name}: {error}") from None


def read_book(root: Path) -> Book:
    contents = yaml.safe_load((root / "_toc.yml").read_text("utf-8"))
    chapters, count = {contents["root"]: ""}, 0
    for part in contents["parts"]:
        for entry in part["chapters"]:
            count += bool(part.get("numbered"))
            chapters[entry["file"]] = str(count) if part.get("numbered") else ""

    book = Book([], {}, read_entries(root / "book/references.bib"))
    for file, chapter in chapters.items():
        path = root / f"{file}.ipynb"
        if path.exists():
            cells = nbformat.read(path, as_version=4).cells
        else:
            path = root / f"{file}.md"
            cells = [nbformat.v4.new_markdown_cell(path.read_text("utf-8"))]
        for output in (output for cell in cells for output in cell.get("outputs", [])):
            if record := output.get("metadata", {}).get("record"):
                book.records[record[0]] = record[1]
        with blaming(path):
            nodes = [node for cell in cells for node in _read_cell(cell)]
            book.pages.append(Page(path, chapter, _gather(nodes)))
    return book


def _read_cell(cell: NotebookNode) -> list[Node]:
    tags = cell.metadata.get("tags", [])
    if "remove-cell" in tags:
        return []
    if cell.cell_type == "code":
        outputs = [
            Node("figure" if "figure" in metadata else "output", options=output)
            for output in cell.outputs
            # A figure's own metadata holds its caption too.
            if not {"record", "caption"} & set(metadata := output.get("metadata", {}))
        ]
        return [Node("cell", cell.source, outputs, {"tags": tags})]
    nodes = []
    for node in parse(cell.source):
        nodes += reference.expand(node.text) if node.kind == "{eval-rst}" else [node]
    return nodes


def _gather(nodes: list[Node]) -> list[Node]:
    """Make one directive of all that lies between its -start and its -end."""
    unfinished = [Node("page")]
    for node in nodes:
        if node.kind in ("{exercise-start}", "{solution-start}"):
            node.kind = node.kind.replace("-start", "")
            unfinished[-1].children.append(node)
            unfinished.append(node)
        elif node.kind in ("{exercise-end}", "{solution-end}"):
            if unfinished.pop().kind != node.kind.replace("-end", ""):
                raise SourceError(f"{node.kind} ends nothing")
        else:
            unfinished[-1].children.append(node)
    if len(unfinished) > 1:
        raise SourceError(f"a {unfinished[-1].kind} starts and never ends")
    return unfinished[0].children
