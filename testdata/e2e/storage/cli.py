"""Runs auron as a user would."""

import json
import os
import subprocess
import tempfile
from typing import Any

from servers import SECRET

# Nothing is inherited, so no SDK finds the machine's own credentials or asks a metadata service.
BASE = {
    "HOME": "/nonexistent",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
}
Environment = dict[str, str] | None


def run(
    *args: object, env: Environment = None, verb: str = "skew"
) -> "subprocess.CompletedProcess[str]":
    command = [os.environ["AURON"], verb, "--format=json", *map(str, args)]
    done = subprocess.run(
        command, env=BASE | (env or {}), capture_output=True, text=True, timeout=120
    )
    assert SECRET not in done.stdout + done.stderr
    return done


def report(*args: object, env: Environment = None) -> Any:
    """Returns the report, without the table's path."""
    done = run(*args, env=env)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    del result["table"]["path"]
    return result


def sharded(*args: object) -> Any:
    """Returns the report on a table that was planned once, and then read in three shards."""
    with tempfile.TemporaryDirectory() as folder:
        commands = [["plan", *map(str, args), "--shards=3", "-o", "plan"]]
        commands += [["sketch", "--plan=plan", f"--shard={i}/3", f"-o{i}.auron"] for i in range(3)]
        for command in commands:
            subprocess.run([os.environ["AURON"], *command], cwd=folder, env=BASE, check=True)
        return report(f"{folder}/*.auron")


def error(*args: object, env: Environment = None) -> str:
    """Returns the one line of a failure."""
    done = run(*args, env=env)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


def counts(*args: object, env: Environment = None) -> dict[tuple[str | None, ...], int]:
    """Returns the rows of every value of one key."""
    result = report("--top=100000", *args, env=env)
    found = {tuple(g["value"]): g["rows"]["estimate"] for g in result["keys"][0]["top"] or []}
    assert result["table"]["rows"]["estimate"] == sum(found.values())
    return found
