"""The entries of references.bib, in the site's order and words."""

from dataclasses import dataclass
from pathlib import Path

from citations import ListStyle
from pybtex.backends.markdown import Backend
from pybtex.database import Person, parse_file
from pybtex.richtext import Text


@dataclass
class Entry:
    authors: str  # as a citation names them
    year: str
    markdown: str


def read_entries(path: Path) -> dict[str, Entry]:
    database = parse_file(path)
    entries = {}
    for formatted in ListStyle().format_bibliography(database):
        entry = database.entries[formatted.key]
        names = [_surname(person) for person in entry.persons["author"]]
        authors = " and ".join(names) if len(names) < 3 else f"{names[0]} et al."
        markdown = formatted.text.render(Backend()).replace("\n", " ")
        entries[entry.key] = Entry(authors, entry.fields["year"], markdown)
    return entries


def _surname(person: Person) -> str:
    return str(Text.from_latex(" ".join(person.prelast_names + person.last_names)))
