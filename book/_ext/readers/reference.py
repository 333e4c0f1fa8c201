"""The library's reference: what autofunction and autoclass give on the site."""

import inspect
import pkgutil
from typing import Any

from docutils import nodes as rst
from docutils.parsers.rst import Directive, directives
from sphinx.pycode import ModuleAnalyzer

from readers import docstrings
from readers.tree import Node, SourceError

OPTIONS = "members", "inherited-members", "special-members", "exclude-members"


class Auto(Directive):
    """Note which object is asked for, and with which options."""

    required_arguments = 1
    option_spec = dict.fromkeys(OPTIONS, directives.unchanged)

    def run(self) -> list[rst.Node]:
        return [rst.container(object=self.arguments[0], options=self.options)]


def expand(source: str) -> list[Node]:
    """The nodes for the body of an eval-rst directive."""
    for name in "autofunction", "autoclass":
        directives.register_directive(name, Auto)
    nodes = []
    for part in docstrings.read(source).children:
        if isinstance(part, rst.container):
            nodes += _document(part["object"], part["options"])
        else:
            nodes += docstrings.convert([part], "pvf")
    return nodes


def _document(name: str, options: dict[str, str]) -> list[Node]:
    try:
        thing = pkgutil.resolve_name(name)
    except (AttributeError, ImportError):
        raise SourceError(f"there is no {name} to document") from None
    nodes = _entry(name, "h3", _signature(thing), inspect.getdoc(thing) or "")
    for member, docstring in _members(thing, options).items():
        signature = _signature(getattr(thing, member, None))
        nodes += _entry(f"{name}.{member}", "h4", signature, docstring)
    return nodes


def _entry(name: str, level: str, signature: str, docstring: str) -> list[Node]:
    title = Node("code_inline", name)
    nodes = [Node("heading", "", [title], {"tag": level, "object": name})]
    if signature:
        call = Node("code_inline", name.rpartition(".")[2] + signature)
        nodes.append(Node("paragraph", children=[call]))
    return nodes + docstrings.parse(docstring, name)


def _signature(thing: Any) -> str:
    """The parameters without their types, or nothing for an attribute."""
    if not callable(thing):
        return ""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def _members(thing: Any, options: dict[str, str]) -> dict[str, str]:
    """The docstrings of a class's members, in the order of its source."""
    if "members" not in options:
        return {}
    only, _, special, excluded = (
        options.get(option, "").replace(",", " ").split() for option in OPTIONS
    )
    found: dict[str, str] = {}
    for owner in thing.__mro__[:-1] if "inherited-members" in options else [thing]:
        comments = ModuleAnalyzer.for_module(owner.__module__).find_attr_docs()
        for (scope, name), lines in comments.items():
            if scope == owner.__qualname__:
                found.setdefault(name, "\n".join(lines))
        for name, member in vars(owner).items():
            if inspect.isroutine(member) or isinstance(member, property):
                found.setdefault(name, inspect.getdoc(getattr(owner, name)) or "")
    return {
        name: docstring
        for name, docstring in found.items()
        if docstring and name not in excluded
        if name in special or (name in only if only else not name.startswith("_"))
    }
