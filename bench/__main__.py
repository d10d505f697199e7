"""Every benchmark in turn, each in a process of its own: `make bench`."""

import subprocess
import sys

NAMES = [
    "peers",
    "cost",
    "scale",
    "sandbox",
    "tables",
    "documents",
    "retrieval",
    "service",
    "interfaces",
    "batch",
    "research",
]

for name in NAMES:
    print(f"\n## python -m bench.{name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"bench.{name}"]).returncode:
        sys.exit(f"bench.{name} failed.")
