"""Runs the named benchmarks, or all of them, and prints one table."""

from __future__ import annotations

import sys
from importlib import import_module
from pathlib import Path

from common import Row, show


def main(names: list[str]) -> None:
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark called {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    rows: list[Row] = []
    for name in names or known:
        print(f"running {name}", file=sys.stderr)
        rows += import_module(f"bench_{name}").run()
    show(rows)


if __name__ == "__main__":
    main(sys.argv[1:])
