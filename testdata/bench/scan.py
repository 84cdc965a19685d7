"""Times a full scan beside the peers, checks that the answers agree, and prints a table.

Exits with 1 if an answer differs or a target is missed.
"""

import argparse
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from agreement import top_problems
from peers import UNCOUNTED, Question, Rows
from timing import PeerRun, Run, race, run_process, script

SHAPES: dict[str, list[str]] = {
    "string, 200 values": ["country"],
    "int32, Zipf over 50k": ["merchant_id"],
    "int64, Zipf over 20M": ["user_id"],
    "int64, unique": ["order_id"],
    "32-byte string, Zipf over 30M": ["session_id"],
    "composite of the first two": ["country", "merchant_id"],
}
TABLES = [f"{w}-{c}" for c in ("snappy", "zstd") for w in ("pyarrow", "duckdb", "polars", "spark")]
LEAST_MEAN, LEAST_RATIO, MOST_MIB = 3.0, 1.5, 256


def run_auron(*command: str) -> Run:
    """Runs auron and times the whole process."""
    return run_process(*command, "--format", "json")


def disagreement(report: Any, rows: Rows) -> str | None:
    """Compares auron's heaviest keys with a peer's exact ones."""
    return next(top_problems(report["keys"][0], rows), None)


def compare(
    auron: str, folder: Path, columns: list[str], repeats: int
) -> tuple[Run, dict[str, PeerRun]]:
    """Returns auron's best run, and each peer's."""
    q = Question(str(folder.resolve()), ",".join(columns))
    best, peers = race(lambda: run_auron(auron, "skew", "--key", q.key, q.table), [q], repeats)
    for peer, run in peers.items():
        if peer not in UNCOUNTED and (problem := disagreement(best.report, run.answers[0])):
            sys.exit(f"{folder.name} {columns}: {peer} disagrees: {problem}")
    return best, peers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("auron")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    for name in args.tables:
        write = script("tables.py", str(args.cache), str(args.rows), *name.split("-"))
        subprocess.run(write, check=True, stdout=sys.stderr)
    print("| Table | Key | auron, s | MiB | Fastest peer | Peer, s | Ratio |")
    print("|---|---|--:|--:|---|--:|--:|")
    ratios, peak = [], 0.0
    against: dict[str, list[float]] = defaultdict(list)
    for name in args.tables:
        for shape, columns in SHAPES.items():
            folder = args.cache / str(args.rows) / name
            run, times = compare(args.auron, folder, columns, args.repeats)
            peer = min(times, key=times.__getitem__)
            seconds = times[peer].query
            ratios.append(seconds / run.seconds)
            for other, taken in times.items():
                against[f"{other} alone"].append(taken.query / run.seconds)
            whole = min(taken.process for taken in times.values())
            against["the fastest peer's whole process"].append(whole / run.seconds)
            peak = max(peak, run.mib)
            print(
                f"| {name} | {shape} | {run.seconds:.3f} | {run.mib:.0f} "
                f"| {peer} | {seconds:.3f} | {ratios[-1]:.1f} |",
                flush=True,
            )
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean {mean:.2f}x, least {min(ratios):.2f}x, peak {peak:.0f} MiB")
    for peer, each in against.items():
        print(f"Against {peer}: {statistics.geometric_mean(each):.2f}x")
    if mean < LEAST_MEAN or min(ratios) < LEAST_RATIO or peak >= MOST_MIB:
        sys.exit(f"Missed a target: {LEAST_MEAN}x, {LEAST_RATIO}x on each, under {MOST_MIB} MiB")


if __name__ == "__main__":
    main()
