"""What a page shows is what the JSON report and the recipes' own formats say."""

import json
import re
import shlex
from collections import Counter

import pyarrow.parquet as pq
import pytest
from conftest import MARKUP

SMALL = ["--target-size", "1m", "--broadcast-limit", "1k"]
SKEW = ["skew", "--key", "user_id", "orders", *SMALL]
JOIN = ["join", "orders", "users", "--on", "user_id", "--how", "left", *SMALL]
TABS = {"SQL": "sql", "PySpark": "pyspark", "Scala": "scala", "Settings": "spark-conf"}

# The top of each shape in a plot, as the browser lays it out, in heights of the target's line.
TALLEST = """plot => {
  const floor = plot.getBoundingClientRect().bottom;
  const rise = e => floor - e.getBoundingClientRect().top;
  const tops = [...plot.querySelectorAll("path")].map(rise);
  return Math.max(...tops) / rise(plot.querySelector(".rule"));
}"""


def rows_of(table):
    return [
        row.locator("th, td:not(.meter)").all_text_contents()
        for row in table.locator("tbody tr").all()
    ]


def test_verdict_comes_first_and_keys_follow(auron, show):
    key = json.loads(auron(*SKEW, "--format", "json"))["keys"][0]
    page = show(*SKEW)
    assert page.locator("main").inner_text().split()[:2] == ["SKEWED", "user_id"]
    assert page.locator(".summary").inner_text() == key["summary"]
    shown = [
        (label, int(rows.split()[0].replace(",", ""))) for label, _, _, rows, *_ in rows_of(page)
    ]
    assert shown == [(g["value"][0] or "NULL", g["rows"]["estimate"]) for g in key["top"]]
    assert page.locator("tbody tr:visible").count() < len(shown)
    page.get_by_text(re.compile(r"Show \d+ more")).click()
    assert page.locator("tbody tr:visible").count() == len(shown)


def test_a_sample_shows_its_intervals(auron, show):
    args = [*SKEW, "--sample", "30%"]
    rows = json.loads(auron(*args, "--format", "json"))["keys"][0]["top"][0]["rows"]
    page = show(*args)
    assert rows["low"] < rows["high"]
    assert rows_of(page)[0][3] == "{estimate:,} {low:,}\N{EN DASH}{high:,}".format(**rows)
    assert page.locator("tbody tr").first.locator(".meter line").count() == 1
    assert "a sample of" in page.locator("footer").inner_text()


@pytest.mark.parametrize(
    "args",
    [
        SKEW,
        JOIN,
        [*SKEW, "--partitions", "100000"],
        [*SKEW, "--op", "window"],
        [*JOIN, "--partitions", "8"],
    ],
    ids=shlex.join,
)
def test_plots_have_the_advised_loads(auron, show, args):
    report = json.loads(auron(*args, "--format", "json"))
    advice = (report if args[0] == "join" else report["keys"][0])["advice"][0]
    page = show(*args)
    before, after = page.locator(".load .plot").all()
    for plot, task in (before, advice["before"]), (after, advice["after"]):
        assert plot.evaluate(TALLEST) == pytest.approx(task["bytes"] / 2**20, abs=0.03)
    assert {"0", "7"} <= set(before.locator(".label").all_text_contents())
    assert len(page.content()) < 100_000


def test_a_broadcast_shuffles_nothing(show):
    page = show(*JOIN, "--broadcast-limit", "1g")
    after = page.locator(".load .plot").last
    assert after.locator("path").count() == 0
    assert after.locator(".empty").text_content() == "Nothing is shuffled"


def test_the_curve_follows_the_exact_counts(show, folder):
    keys = pq.read_table(folder / "orders")["user_id"].to_pylist()
    counts = sorted(Counter(keys).values(), reverse=True)
    plot = show(*SKEW).locator(".ranks .plot")

    def decade(axis):
        tick = plot.locator(f"text.{axis}", has_text=re.compile("^10$"))
        return float(tick.get_attribute(axis).rstrip("%"))

    across, up = decade("x"), 100 - decade("y")
    ranks = []
    for path in plot.locator("path").all():
        for x, y in re.findall(r"([\d.]+) ([\d.]+)", path.get_attribute("d")):
            rank, rows = round(10 ** (float(x) / across)), 10 ** ((100 - float(y)) / up)
            near = counts[max(0, int(0.85 * rank) - 1) : int(1.15 * rank) + 1]
            assert 0.97 * near[-1] <= rows <= 1.03 * near[0], rank
            ranks.append(rank)
    assert (min(ranks), max(ranks)) == (1, pytest.approx(len(counts), rel=0.03))


@pytest.mark.parametrize(
    "args", [SKEW, JOIN, [*SKEW, "--op", "window", "--agg", "sum(amount) AS `<b>`"]], ids=shlex.join
)
def test_copied_code_is_the_recipe(auron, show, args):
    page = show(*args)
    remedies = page.locator(".remedy:has(.tabs)").all()
    assert remedies
    for remedy in remedies:
        action = remedy.locator("h3").inner_text().split()[-1]
        for fold in remedy.locator("summary").all():
            fold.click()
        for title, form in TABS.items():
            remedy.locator("label", has_text=title).click()
            remedy.locator("button:visible").click()
            remedy.locator("button:visible", has_text="Copied").wait_for()
            copied = page.evaluate("navigator.clipboard.readText()")
            assert copied == auron(*args, "--remedy", action, "--format", form)


def test_code_is_not_guessed(auron, show):
    page = show(*SKEW, "--op", "window")
    assert page.locator(".tabs").count() == 0
    command = shlex.split(page.locator(".remedy code").first.inner_text())
    command[command.index("CALLS")] = "max(amount)"
    assert "max(amount) OVER" in auron(*command[1:])

    risky = show(*SKEW).locator(".remedy.risky")
    assert risky.locator(".tabs").count() == 0
    assert "CHANGES THE RESULT" in auron(*shlex.split(risky.locator("code").inner_text())[1:])

    clash = show("join", "orders", "later/orders", "--on", "user_id", *SMALL)
    assert "--left-name" in clash.locator(".tab").first.inner_text()


def test_code_shows_without_scripts(show):
    page = show(*SKEW, java_script_enabled=False)
    page.locator("label", has_text="PySpark").first.click()
    assert "def apply" in page.locator(".tab:visible").inner_text()
    assert page.locator("button:visible").count() == 0


@pytest.mark.parametrize(
    "args",
    [
        ["skew", "<b>odd", "--key", "<i>k", "--where", "`<i>k` != '</code><h1>'"],
        ["skew", "<b>odd"],
        ["join", "<b>odd", "<b>odd", "--on", "`<i>k`"],
        ["diff", "<b>odd", "<b>odd", "--key", "<i>k"],
    ],
    ids=shlex.join,
)
def test_markup_stays_text(show, args):
    page = show(*args, "--target-size", "4k")
    assert page.locator("img, i, header b b, td b, th b, code h1, svg h1").count() == 0
    assert page.locator("script").count() == 1
    assert "<b>odd" in page.title()
    assert "<i>k" in "".join(page.locator(".subject").all_inner_texts())
    labels = page.locator("tbody .key").evaluate_all("all => all.map(e => e.title || e.innerText)")
    assert {json.dumps(text, ensure_ascii=False) for text in MARKUP[:5]} <= set(labels)
    assert {r'"\u202eevil\x1b[2J\r\n"', '""'} <= set(labels)


def test_a_whole_table_is_ranked(auron, show):
    report = json.loads(auron("skew", "orders", *SMALL, "--format", "json"))
    page = show("skew", "orders", *SMALL)
    ranking = page.locator("table").first
    assert [row[:2] for row in rows_of(ranking)] == [
        [key["columns"][0], key["verdict"]] for key in report["keys"]
    ]
    for link in ranking.locator("a").all():
        assert (
            page.locator(link.get_attribute("href") + " .subject").inner_text() == link.inner_text()
        )
    assert "amount" in page.locator(".facts").first.inner_text()


def test_a_diff_names_its_changes(show):
    args = ["diff", "orders", "later/orders", "--key", "user_id", "--target-size", "1m"]
    page = show(*args, "--fail-on-growth", "20%", code=3)
    assert page.locator(".badge").all_inner_texts() == ["FAILED", "SKEWED"]
    changes = {label: change for label, change, *_ in rows_of(page.locator("table").first)}
    assert changes == {"42": "became hot", "7": "cooled", "0": "salt changed", "NULL": "still hot"}
    assert page.locator(".alarm th").all_inner_texts() == ["Heaviest task, rows"]
    old, new = (plot.evaluate(TALLEST) for plot in page.locator(".load .plot").all())
    assert new / old == pytest.approx(0.35 / 0.22, rel=0.05)


def test_the_same_run_writes_the_same_page(auron):
    pages = {auron(*JOIN, "--format", "html", "--workers", workers) for workers in "125"}
    assert len(pages) == 1
