"""`read_table` against `pandas.read_csv` on long CSV files: time and peak memory.

    python benchmarks/reading.py [--rows 1000000] [--repeats 3]

Each reading runs in a new process. Memory is its peak above what the imports took, as a multiple
of the table's size at 8 bytes a cell.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from evodx import read_table

N_COLUMNS = 30
# How each file is written and, since pandas must be told, read.
DIALECTS = {"numbers": {}, "clinical": {}, "semicolons": {"sep": ";", "decimal": ","}}


def write(kind: str, path: Path, n_rows: int) -> None:
    rng = np.random.default_rng(0)
    for start in range(0, n_rows, 100_000):
        size = min(100_000, n_rows - start)
        table = pd.DataFrame(rng.normal(50, 20, (size, N_COLUMNS)).round(4)).add_prefix("x")
        if kind != "numbers":  # an identifier, categories, counts and blanks
            table["x0"] = [f"P{number:07d}" for number in range(start, start + size)]
            for name in table.columns[1:7]:
                table[name] = rng.choice(["never", "former", "current", ""], size)
            for name in table.columns[7:15]:
                table[name] = rng.integers(0, 100, size)
            for name in table.columns[15:]:
                table[name] = table[name].mask(rng.random(size) < 0.05)
        table.to_csv(path, mode="a", header=not start, index=False, **DIALECTS[kind])


def peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def measure(reader: str, kind: str, path: Path) -> None:
    before, started = peak_bytes(), time.perf_counter()
    table = read_table(path) if reader == "evodx" else pd.read_csv(path, **DIALECTS[kind])
    seconds = time.perf_counter() - started
    print(json.dumps([seconds, (peak_bytes() - before) / (8 * table.size)]))


def in_new_process(*arguments: object) -> str:
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--step", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        step, kind, path = arguments.step
        if step == "write":
            return write(kind, Path(path), arguments.rows)
        return measure(step, kind, Path(path))
    print("| File | MB | pandas, s | evodx, s | Time ratio | pandas memory | evodx memory |")
    print("|---|---|---|---|---|---|---|")
    for kind in DIALECTS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            # A child inherits its parent's peak memory, so this process must stay small.
            in_new_process("--rows", arguments.rows, "--step", "write", kind, path)
            runs = [
                [json.loads(in_new_process("--step", r, kind, path)) for r in ("pandas", "evodx")]
                for _ in range(arguments.repeats)
            ]
            (peer, peer_memory), (ours, memory) = np.median(runs, axis=0)
            print(
                f"| {kind} | {path.stat().st_size / 1e6:.0f} | {peer:.2f} | {ours:.2f} "
                f"| {ours / peer:.2f} | {peer_memory:.1f}x | {memory:.1f}x |"
            )
    return None


if __name__ == "__main__":
    main()
