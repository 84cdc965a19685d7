"""The committed tree, cloned by its URL, installs and packs a program that works anywhere."""

import hashlib
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).parents[3]


def run(*command, **options):
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, timeout=900, **options
    ).stdout


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "clone")
    return tmp_path / "clone"


def newest_release(clone):
    return re.search(r"^## (\d+\.\d+\.\d+)", (clone / "CHANGELOG.md").read_text(), re.M)[1]


def check_program(auron, clone, version):
    """Removes the clone, and runs the main job elsewhere with no environment."""
    commit = run("git", "rev-parse", "HEAD", cwd=clone)[:7]
    shutil.rmtree(clone)
    work = clone.parent / "some work"
    work.mkdir()
    pq.write_table(pa.table({"user_id": [0] * 900 + list(range(1, 101))}), work / "t.parquet")

    def output(*args):
        return run(auron, *args, cwd=work, env={})

    assert output("--version").startswith(f"auron version {version} (commit {commit},")
    job = ["skew", "--key", "user_id", "t.parquet", "--target-size", "1k"]
    key = json.loads(output(*job, "--format", "json"))["keys"][0]
    assert key["verdict"] == "skewed"
    assert (key["top"][0]["value"], key["top"][0]["rows"]["estimate"]) == (["0"], 900)
    output(*job, "-o", "report.html")
    assert "<svg" in (work / "report.html").read_text()


def test_install(clone, tmp_path):
    prefix = tmp_path / "my tools"
    said = run("make", "install", f"PREFIX={prefix}", cwd=clone)
    assert f'export PATH="{prefix}/bin:$PATH"' in said
    check_program(prefix / "bin/auron", clone, newest_release(clone))


def test_archive(clone, tmp_path):
    version, platform = newest_release(clone), "_".join(run("go", "env", "GOOS", "GOARCH").split())
    run("make", "dist", f"PLATFORMS={platform}", cwd=clone)
    name = f"auron_{version}_{platform}"
    archive = clone / "dist" / f"{name}.tar.gz"
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert (clone / "dist/checksums.txt").read_text() == f"{digest}  {archive.name}\n"

    with tarfile.open(archive) as tar:
        assert all(member.split("/")[0] == name for member in tar.getnames())
    run("tar", "-xzf", archive, cwd=tmp_path)
    folder = tmp_path / name
    assert "Apache License" in (folder / "LICENSE").read_text()
    assert (folder / "docs/skew.md").exists()
    _, *parts = re.split(
        r"^===== (\S+)$", (folder / "THIRD_PARTY_LICENSES").read_text(), flags=re.M
    )
    licences = dict(zip(parts[::2], parts[1::2], strict=True))
    linked = re.findall(r"^\tdep\t(\S+)", run("go", "version", "-m", folder / "auron"), re.M)
    assert linked
    assert [module for module in linked if not licences.get(module, "").strip()] == []
    check_program(folder / "auron", clone, version)
