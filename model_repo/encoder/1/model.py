"""Written by `stancewatch triton-repo`."""

import runpy
from pathlib import Path

TritonPythonModel = runpy.run_path(str(Path(__file__).parents[2] / "graph_model.py"))["TritonPythonModel"]
