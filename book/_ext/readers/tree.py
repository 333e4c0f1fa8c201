"""A page as a tree of nodes, and the parser that makes one from MyST."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.tree import SyntaxTreeNode
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

EXTENSIONS = {"amsmath", "colon_fence", "deflist", "dollarmath"}  # as in _config.yml
PARSER = create_md_parser(MdParserConfig(enable_extensions=EXTENSIONS), RendererHTML)
OPTION = re.compile(r":([\w-]+):(.*)\n?")
OBJECT_ROLES = {"func", "meth", "class", "attr", "data", "obj", "exc", "mod"}


class SourceError(Exception):
    """A page holds something that cannot be put in a reader's notebook."""


@dataclass
class Node:
    """A piece of a page. Its kind is markdown-it's name for it, or a directive's."""

    kind: str
    text: str = ""
    children: list["Node"] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    title: list["Node"] = field(default_factory=list)
    number: str = ""
    anchors: list[str] = field(default_factory=list)
    cell_id: str = ""  # of the cell that it starts, if links lead to it or into it


def walk(nodes: list[Node]) -> Iterator[Node]:
    """The nodes and all that is inside them, in the order of reading."""
    for node in nodes:
        yield node
        yield from walk(node.children)


def words(nodes: list[Node]) -> str:
    """What the nodes say, without their formatting."""
    return "".join(" " if n.kind == "softbreak" else n.text for n in walk(nodes))


def parse(source: str) -> list[Node]:
    return _convert(SyntaxTreeNode(PARSER.parse(source)).children)


def _convert(parsed: list[SyntaxTreeNode]) -> list[Node]:
    nodes = []
    for part in parsed:
        if part.type == "inline":
            nodes += _convert(part.children)
        elif part.type in ("fence", "colon_fence") and part.info.startswith("{"):
            nodes.append(_directive(part.info, part.content))
        elif part.type != "myst_line_comment":
            options = {**part.attrs, **part.meta, "info": part.info, "tag": part.tag}
            children = _convert(part.children)
            nodes.append(Node(part.type, part.content, children, options))
    return nodes


def _directive(opening: str, body: str) -> Node:
    name, _, argument = opening[1:].partition("}")
    if name == "eval-rst":
        return Node("{eval-rst}", body)
    options = {}
    while option := OPTION.match(body):
        options[option[1]] = option[2].strip()
        body = body[option.end() :]
    title = _convert(SyntaxTreeNode(PARSER.parseInline(argument.strip())).children)
    return Node(f"{{{name}}}", "", parse(body), options, title)
