"""Parse reStructuredText, and the numpydoc docstrings written in it, into nodes."""

from functools import partial
from typing import Any

from docutils import nodes as rst
from docutils.core import publish_doctree
from docutils.parsers.rst import directives, roles
from docutils.parsers.rst.directives.admonitions import Note
from docutils.utils import SystemMessage
from sphinx.ext.napoleon import Config, NumpyDocstring

from readers.tree import OBJECT_ROLES, Node, SourceError

# Each section of names becomes one field that holds a list.
NAPOLEON: Any = Config(
    napoleon_use_param=False,
    napoleon_use_keyword=False,
    napoleon_use_rtype=False,
    napoleon_custom_sections=[("Attributes", "params_style")],
)
SETTINGS = {"halt_level": 2, "report_level": 5, "syntax_highlight": "none"}
SETTINGS |= {"docinfo_xform": False, "doctitle_xform": False, "_disable_config": True}
CONTAINERS = {
    "paragraph": "paragraph",
    "emphasis": "em",
    "strong": "strong",
    "bullet_list": "bullet_list",
    "enumerated_list": "ordered_list",
    "list_item": "list_item",
    "block_quote": "blockquote",
    "definition_list": "dl",
    "term": "dt",
    "definition": "dd",
    "note": "{note}",
    "warning": "{warning}",
}
LEAVES = {"literal": "code_inline", "title_reference": "code_inline"}
LEAVES |= {"math": "math_inline", "math_block": "math_block"}


def read(source: str) -> rst.document:
    directives.register_directive("seealso", Note)
    for name in OBJECT_ROLES:
        for spelling in name, f"py:{name}":
            roles.register_local_role(spelling, partial(_role, name))
    try:
        return publish_doctree(source, settings_overrides=SETTINGS)
    except SystemMessage as error:
        raise SourceError(str(error)) from None


def parse(docstring: str, name: str) -> list[Node]:
    """The docstring of the object with this full name."""
    try:
        return convert(read(str(NumpyDocstring(docstring, NAPOLEON))).children, name)
    except SourceError as error:
        raise SourceError(f"the docstring of {name}: {error}") from None


def convert(parts: list[Any], scope: str) -> list[Node]:
    return [node for part in parts for node in _convert(part, scope)]


def _convert(part: Any, scope: str) -> list[Node]:
    kind, text = part.tagname, part.astext()
    if kind == "#text":
        return [Node("text", text.replace("\n", " ").replace(" -- ", " – "))]
    if kind in LEAVES:
        return [Node(LEAVES[kind], text if "math" in kind else " ".join(text.split()))]
    if kind in ("doctest_block", "literal_block"):
        return [Node("fence", text, options={"info": "python"})]
    if kind == "inline":
        return [Node("myst_role", text, options={"name": part["role"], "scope": scope})]
    if kind in ("rubric", "field_name"):
        label = Node("text", text[0].upper() + text[1:])
        return [Node("paragraph", children=[Node("strong", children=[label])])]
    if kind in ("comment", "raw", "target"):
        return []
    children = convert(part.children, scope)
    if kind in ("field_list", "field", "field_body", "definition_list_item"):
        return children
    if kind == "reference":
        return [Node("link", "", children, {"href": part["refuri"]})]
    if kind in CONTAINERS:
        return [Node(CONTAINERS[kind], children=children)]
    raise SourceError(f"unknown markup: {kind}")


def _role(role: str, name: str, raw: str, text: str, *_: Any) -> tuple[list, list]:
    return [rst.inline(raw, text, role=role)], []
