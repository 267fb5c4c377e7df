"""Makes tests/lab importable, for the tests of coldread-lab."""
import importlib
import pathlib
import sys

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "lab"))
scenes = importlib.import_module("scenes")
workbench = importlib.import_module("workbench")
