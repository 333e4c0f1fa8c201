import ast
import subprocess
import sys
from pathlib import Path

import pvf

# world → samples → graph → basis → control; a grid world may use the Graph type.
ORDER = [
    "_numerics",
    "_inputs",
    "worlds",
    "samples",
    "sampling",
    "graphs",
    "bases",
    "control",
]


def test_importing_pvf_loads_no_plotting_or_optional_package():
    code = "import pvf, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "ipywidgets", "networkx", "gymnasium"} & set(loaded)


def test_imports_point_back_along_the_flow_of_data():
    root = Path(pvf.__file__).parent
    for path in root.rglob("*.py"):
        layer = path.relative_to(root).parts[0].removesuffix(".py")
        if layer in ("figures", "__init__"):
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            module = getattr(node, "module", None) or ""
            if module.startswith("pvf.") and module != "pvf.graphs.graph":
                assert module.split(".")[1] in ORDER[: ORDER.index(layer) + 1], path
