"""The commands in the README, the manual and --help work as they are shown, on the demo's tables.

A command after "$ " must also print what follows it. With AURON_UPDATE=1 that text is rewritten.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# A line of code that runs auron, with the lines that continue it.
COMMAND = re.compile(r"^ *(\$ )?((?:bin/)?auron (?:.*\\\n)*.*)\n", re.M)
CODE = re.compile(
    r"^```(?:sh|bash|console)?\n(.*?)^```|^```.*?^```|(?<=\n\n)((?: {4}[^\n]*\n)+)", re.M | re.S
)
# These need a store, a cluster, an older version or a shell, which other suites have.
NEEDS_MORE = re.compile(r"://|^auron spark |-table-version |-as-of |\$[\w{(]")
# A synopsis has words to replace.
SYNOPSIS = re.compile(r"\b(TABLE|LEFT RIGHT|OLD NEW|FILE|PROFILE)\b")


def shell(command, folder, check=True):
    path = f"{Path(os.environ['AURON']).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env={"PATH": path, "HOME": str(folder)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    allowed = (0, 3) if "--fail-on" in command else (0,)
    assert not check or done.returncode in allowed, f"{command}\n{done.stderr}"
    return done.stdout


def help_of(name):
    return shell(f"auron {name} --help", ROOT)


SUBCOMMANDS = re.findall(r"^  (?!help|completion)(\w+)  ", help_of(""), re.M)


@pytest.fixture
def folder(tmp_path):
    assert (ROOT / "demo/orders").is_dir(), "run make demo first"
    for name in "demo", "demo/orders", "demo/users", "bin":
        (tmp_path / Path(name).name).symlink_to(ROOT / name)
    return tmp_path


def run(command, folder):
    """Runs a command if that can be done here, and else checks its flags alone."""
    if SYNOPSIS.search(command):
        known = help_of(command.split()[1])
        assert [flag for flag in re.findall(r"--[\w-]+", command) if flag not in known] == []
    elif NEEDS_MORE.search(command):
        words = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=True)
        words.whitespace_split = True
        kept = []
        for word in words:
            if word in ("--", "|", "||", "&&", ">", ";", "&"):
                break
            kept.append("1" if word.startswith("$") else word)
        shell(shlex.join([*kept, "--help"]), folder)
    else:
        return shell(command, folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_in_pages(page, folder):
    text = page.read_text()
    for block in (fenced or indented for fenced, indented in CODE.findall(text)):
        for found in COMMAND.finditer(block):
            printed = run(found[2], folder)
            if not found[1]:
                continue
            shown = re.split(r"^\$ ", block[found.end() :], flags=re.M)[0]
            if os.environ.get("AURON_UPDATE"):
                page.write_text(page.read_text().replace(found[0] + shown, found[0] + printed))
            else:
                assert printed == shown


def test_the_readme_has_a_report_and_commands():
    blocks = "".join(a or b for a, b in CODE.findall(PAGES[0].read_text()))
    prompts = [prompt for prompt, _ in COMMAND.findall(blocks)]
    assert "$ " in prompts and "" in prompts


@pytest.mark.parametrize("name", ["", *SUBCOMMANDS])
def test_help(name, folder):
    text = help_of(name)
    assert max(map(len, text.splitlines())) <= 100
    examples = COMMAND.findall(text.split("Examples:\n")[1])
    assert examples
    for _, command in examples:
        run(command, folder)


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_every_flag_is_in_the_manual(name):
    documented = set(
        re.findall(r"(?<![\w-])--?[\w-]+", "".join(page.read_text() for page in PAGES))
    )
    flags = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", help_of(name), re.M)
    assert flags
    assert [long for short, long in flags if not {short, long} & {*documented, "-h"}] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", CODE.sub("", text)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for target in set(re.findall(r"(?:`|^ *)make ([a-z][\w-]*)(?=`| [A-Z]+=| +#|$)", text, re.M)):
        assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text(), re.M), target
