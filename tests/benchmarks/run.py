"""Time pvf beside its peers, check the answers, and print Markdown tables.

    python tests/benchmarks/run.py [part ...]

The peers are scikit-learn, pygsp and quantecon. Three
figures in a cell of an `eigenbasis` row are for the combinatorial, normalized and
random-walk Laplacians. Leave the machine otherwise idle.
"""

import argparse
import os
from importlib import import_module

from harness import print_header

# The million goes first, so that the peak memory is its own.
PARTS = {
    "million": "eigenvectors",
    "planar": "eigenvectors",
    "six_dimensions": "eigenvectors",
    "hubs": "eigenvectors",
    "lspi": "lspi",
    "solve": "planning",
    "collect": "sampling",
    "growth": "growth",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}")
    chosen = parser.parse_args().parts or PARTS
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    os.environ["TQDM_DISABLE"] = "1"
    print_header()
    for part, module in PARTS.items():
        if part in chosen:
            getattr(import_module(module), part)()
