"""Imports and first calls that the server pays for once, so that no script does."""

import importlib
import importlib.util
import io
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.font_manager import fontManager

# SciPy and scikit-learn are left to the scripts that use them: they would slow every start and every fork.
# DuckDB is only imported, because its first query starts threads.
MODULES = ("duckdb", "numpy.random", "openpyxl", "pyarrow.csv", "pyarrow.parquet", "sqlite3")


def load_libraries() -> set[str]:
    """Returns the folders that hold the fonts."""
    for module in MODULES:
        importlib.import_module(module)
    table = pd.read_csv(io.StringIO("day,kind,amount\n2024-01-01,a,1.5\n"), parse_dates=["day"])
    table.to_string()
    table.groupby("kind")["amount"].sum().plot.bar(title="Amount")
    plt.savefig(io.BytesIO())
    plt.close("all")
    return {str(Path(font.fname).parent) for font in fontManager.ttflist}


def load_package(folder: Path) -> None:
    sys.path.append(str(folder.parent))
    importlib.import_module(folder.name)
    if importlib.util.find_spec(f"{folder.name}.preload"):
        importlib.import_module(f"{folder.name}.preload")
