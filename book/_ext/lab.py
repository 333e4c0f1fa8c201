"""Put the readers' notebooks in the folder notebooks/, for JupyterLab to open.

    python book/_ext/lab.py

A copy is replaced only if it still holds just what this script last wrote there.
"""

import hashlib
import json
import sys
from contextlib import suppress
from pathlib import Path

import nbformat
import readers
from nbformat import NotebookNode

FOLDER = readers.ROOT / "notebooks"


def update(folder: Path, notebooks: dict[str, NotebookNode]) -> list[str]:
    """Write the notebooks, and return the names of the changed copies left alone."""
    digests = folder / ".as-written"
    digests.mkdir(parents=True, exist_ok=True)
    kept = []
    for name, notebook in notebooks.items():
        copy, note = folder / f"{name}.ipynb", digests / name
        fresh = (nbformat.writes(notebook) + "\n").encode()
        found = _digest(copy.read_bytes()) if copy.exists() else None
        if found != _digest(fresh):
            if found and not (note.exists() and note.read_bytes() == found):
                kept.append(copy.name)
                continue
            copy.write_bytes(fresh)
        note.write_bytes(_digest(fresh))
    return kept


def _digest(content: bytes) -> bytes:
    """Of all but the kernel's details, which Jupyter saves in whatever it opens."""
    with suppress(ValueError, LookupError, TypeError):  # then every byte counts
        notebook = json.loads(content)
        notebook["metadata"] |= {"kernelspec": None, "language_info": None}
        content = json.dumps(notebook, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest().encode()


def main() -> None:
    try:
        kept = update(FOLDER, readers.generate())
    except readers.SourceError as error:
        sys.exit(str(error))
    if kept:
        print(
            f"Kept your changes to {', '.join(kept)} in {FOLDER.name}/. "
            "For a fresh copy, rename yours and run this command again."
        )


if __name__ == "__main__":
    main()
