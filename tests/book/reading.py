"""What a reader sees of a generated notebook, worked out apart from the generator."""

import re

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

PLAIN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin)
# Directives, roles, labels, options, TeX, and Markdown that was not understood
RAW = re.compile(
    r":::|```|\{[a-z:-]{2,}\}|\([\w-]+\)=|:(label|class|math|func|param|widths):"
    r"|\.\. \w+::|\$|\\[a-z]{2}|\]\(|\w\*\*(?!\w)|</?(details|summary|a|img)\b|@@\d"
    r"|Citation Not Found"
)


def raw_markup(text):
    return [text[max(0, m.start() - 30) : m.end() + 30] for m in RAW.finditer(text)]


def shown(notebook):
    """The notebook's Markdown, that of its outputs included, as HTML."""
    texts = []
    for cell in notebook.cells:
        texts += [cell.source] if cell.cell_type == "markdown" else []
        for output in cell.get("outputs", []):
            texts.append(output.get("data", {}).get("text/markdown", ""))
    return BeautifulSoup("".join(map(PLAIN.render, texts)), "html.parser")


def prose(notebook):
    page = shown(notebook)
    for part in page.select("pre, code, .math"):
        part.replace_with("…")
    return page.get_text()


def links(notebook):
    return [link["href"] for link in shown(notebook).select("a[href]")]
