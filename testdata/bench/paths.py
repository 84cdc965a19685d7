"""Times each path that a user takes beside the fastest peer, and checks that the answers agree.

Exits with 1 if an answer differs or a target is missed.
"""

import argparse
import hashlib
import importlib.util
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

from agreement import holds, top_problems, total_problems
from cases import CASES, S3, Case
from peers import UNCOUNTED, Question, duckdb_group_by_sql
from timing import HERE, PeerRun, Run, best_of, race, run_process, script

MOST_MIB, MOST_SMALL = 256, 0.050
# Processes of a few milliseconds are run this many times.
SMALL_REPEATS = 15


@dataclass
class Result:
    run: Run
    peer: str = ""
    peer_seconds: float = 0
    problems: list[str] = field(default_factory=list)


def located(q: Question) -> Question:
    return q if q.is_remote else q._replace(table=os.path.abspath(q.table))


def run_case(case: Case, auron: str) -> Run:
    if case.is_library:
        run = run_process("./library", *case.arguments)
        run.seconds = run.report["seconds"]
        return run
    if case.saved:
        run = run_process(auron, *case.arguments)
        run.output = run_process(auron, "skew", case.saved, "--format=json").output
        return run
    return run_process(auron, *case.arguments, *(["--format=json"] if case.questions else []))


def totals(case: Case) -> Any:
    """Returns the exact totals of a case, which are counted once and kept beside the tables."""
    local = [q._replace(table=q.table.removeprefix(S3)) for q in case.questions]
    verb = "join" if case.arguments[0] == "join" else "skew"
    command = script("totals.py", json.dumps(list(map(located, local))), verb)
    kept = Path("totals", hashlib.sha256(repr(command[2:]).encode()).hexdigest())
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(subprocess.check_output(command))
    return json.loads(kept.read_bytes())


def keys_of(report: Any, case: Case) -> list[tuple[Any, Any]]:
    """Returns the table and the key that answer each of a case's questions."""
    if "left" in report:
        return [(report[side]["table"], report[side]["keys"][0]) for side in ("left", "right")]
    keys = {",".join(key["columns"]): key for key in report["keys"]}
    if set(keys) != {q.key for q in case.questions}:
        sys.exit(f"{case.name}: auron profiles {list(keys)}")
    return [(report["table"], keys[q.key]) for q in case.questions]


def check_totals(report: Any, case: Case) -> Iterator[str]:
    exact = totals(case)
    for (table, key), each in zip(keys_of(report, case), exact["keys"], strict=True):
        yield from total_problems(table, key, each)
        if "--exact" in case.arguments:
            yield from (f"{g} is not exact" for g in key["top"] if len(set(g["rows"].values())) > 1)
    if "left" in report and not holds(report["output_rows"], exact["output_rows"]):
        yield f"the join has {exact['output_rows']} rows, and auron gives {report['output_rows']}"


def check_answers(report: Any, case: Case, peers: dict[str, PeerRun]) -> Iterator[str]:
    for peer in peers.keys() - UNCOUNTED:
        for (_, key), rows in zip(keys_of(report, case), peers[peer].answers, strict=True):
            yield from (f"{peer}: {problem}" for problem in top_problems(key, rows, key["floor"]))


def duckdb_shell(case: Case) -> float:
    """Times DuckDB's own program, without the Python that PyPI wraps it in."""
    package = importlib.util.find_spec("duckdb_cli")
    assert package and package.origin
    statements = ";".join(duckdb_group_by_sql(q) for q in case.questions)
    return run_process(str(Path(package.origin).with_name("duckdb")), "-c", statements).seconds


def measure(case: Case, auron: str, repeats: int) -> Result:
    if case.prepare:
        run_process(auron, *case.prepare)
    run = partial(run_case, case, auron)
    if not case.questions:
        return Result(best_of([run() for _ in range(SMALL_REPEATS)]))
    best, peers = race(run, list(map(located, case.questions)), repeats, finish=False)
    problems = [*check_totals(best.report, case), *check_answers(best.report, case, peers)]
    if case.is_small:
        runs, shell = zip(*((run(), duckdb_shell(case)) for _ in range(SMALL_REPEATS)), strict=True)
        return Result(best_of(list(runs)), "DuckDB's shell", min(shell), problems)
    peer = min(peers, key=peers.__getitem__)
    return Result(best, peer, peers[peer].query, problems)


def misses(case: Case, result: Result) -> Iterator[str]:
    if result.peer and result.peer_seconds < result.run.seconds:
        yield f"slower than {result.peer}"
    if case.is_small and result.run.seconds >= MOST_SMALL:
        yield f"takes {MOST_SMALL} s or more"
    if result.run.mib >= MOST_MIB:
        yield f"takes {MOST_MIB} MiB or more"


@contextmanager
def serving(case: Case) -> Iterator[None]:
    """Serves a case's remote tables, if it has any."""
    remote = [table.removeprefix(S3) for table in case.tables if table.startswith(S3)]
    if not remote:
        yield
        return
    command = script("lake.py", *remote)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as lake:
        assert lake.stdout
        os.environ.update(json.loads(lake.stdout.readline()))
        yield


def prepare(cases: list[Case]) -> None:
    """Makes what the cases need and the cache lacks."""
    tables = dict.fromkeys(table.removeprefix(S3) for case in cases for table in case.tables)
    subprocess.run(script("layouts.py", ".", *tables), check=True, stdout=sys.stderr)
    for case in cases:
        if case.questions:
            totals(case)
    if any(case.is_library for case in cases):
        build = ["go", "build", "-C", str(HERE), "-o", os.path.abspath("library"), "./library"]
        subprocess.run(build, check=True, env=os.environ | {"CGO_ENABLED": "0"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("auron", type=os.path.abspath)
    parser.add_argument("cache", type=Path)
    parser.add_argument("cases", nargs="*", default=["*"], help="such as where/in, or 'join/*'")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--prepare", action="store_true", help="write the tables, and stop")
    args = parser.parse_intermixed_args()
    cases = [c for c in CASES if any(fnmatch(c.name, pattern) for pattern in args.cases)]
    if not cases:
        parser.error(f"the cases are {', '.join(case.name for case in CASES)}")
    (args.cache / "paths").mkdir(parents=True, exist_ok=True)
    os.chdir(args.cache / "paths")
    prepare(cases)
    if args.prepare:
        return

    print("| Case | auron, s | MiB | Fastest peer | Peer, s | Ratio |\n|---|--:|--:|---|--:|--:|")
    ratios, problems = [], []
    for case in cases:
        with serving(case):
            result = measure(case, args.auron, args.repeats)
        row = f"| {case.name} | {result.run.seconds:.3f} | {result.run.mib:.0f} | {result.peer} |"
        if result.peer:
            ratios.append(result.peer_seconds / result.run.seconds)
            print(f"{row} {result.peer_seconds:.3f} | {ratios[-1]:.1f} |", flush=True)
        else:
            print(f"{row} | |", flush=True)
        problems += [f"{case.name}: {p}" for p in [*result.problems, *misses(case, result)]]
    if ratios:
        print(
            f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x"
        )
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
