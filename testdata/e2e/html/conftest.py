"""Opens auron's HTML reports in headless Chromium, which is kept offline."""

import os
import shutil
import subprocess

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import sync_playwright

# Each would break out of its place in a page, if it were not escaped.
MARKUP = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror=alert(1)>',
    "</title></text></svg><h1>big",
    "&lt;b&gt; & {{.}}  two spaces",
    "東京都渋谷区" * 30,
    "\u202eevil\x1b[2J\r\n",
    "",
]


def orders(seed, hot):
    """Returns 300,000 rows: each hot key with its share, then a tail of over 65,536 keys."""
    rng = np.random.default_rng(seed)
    rows = 300_000
    users = np.where(
        rng.random(rows) < 0.5, rng.zipf(1.3, rows) + 50 * rng.integers(1, 40, rows), 0
    )
    users = np.where(users == 0, rng.integers(10**6, 10**7, rows), users)
    luck, start = rng.random(rows), 0
    for key, share in hot.items():
        users[(luck >= start) & (luck < start + share)] = key
        start += share
    return pa.table(
        {
            "order_id": np.arange(rows),
            "user_id": pa.array(users, mask=users == -1),
            "country": rng.choice(["US", "DE", "JP"], rows, p=[0.7, 0.2, 0.1]),
            "amount": rng.random(rows),
        }
    )


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    texts = [text for text in MARKUP for _ in range(500)] + [str(n) for n in range(1000)]
    tables = {
        "orders": orders(1, {0: 0.22, 7: 0.1, -1: 0.08}),
        "later/orders": orders(2, {0: 0.35, 42: 0.15, -1: 0.08}),
        "users": pa.table({"user_id": np.arange(1, 50_000), "plan": ["free"] * 49_999}),
        "<b>odd": pa.table({"<i>k": texts, "n": range(len(texts))}),
        "empty": pa.table({"user_id": pa.array([], pa.int64())}),
    }
    for name, table in tables.items():
        (folder / name).mkdir(parents=True)
        pq.write_table(table, folder / name / "part.parquet")
    return folder


@pytest.fixture(scope="session")
def auron(folder):
    def run(*args, code=0):
        done = subprocess.run([os.environ["AURON"], *args], cwd=folder, capture_output=True)
        assert done.returncode == code, done.stderr
        return done.stdout.decode()

    return run


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def show(auron, browser, tmp_path):
    """Writes a report and opens it. The page may load nothing else, and must log nothing."""
    contexts, problems = [], []

    def show(*args, code=0, width=1100, **options):
        file = tmp_path / f"report{len(contexts)}.html"
        auron(*args, "-o", file, code=code)
        context = browser.new_context(
            viewport={"width": width, "height": 800},
            offline=True,
            permissions=["clipboard-read", "clipboard-write"],
            **options,
        )
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda asked: asked.url == file.as_uri() or problems.append(asked.url))
        page.goto(file.as_uri())
        return page

    yield show
    for context in contexts:
        context.close()
    assert problems == []
