"""Takes the README's picture, from the top of the HTML report on the demo's join."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[3]
JOIN = ["join", "demo/orders", "demo/users", "--on", "user_id", "--how", "left", "--top", "4"]

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    report = Path(folder) / "report.html"
    subprocess.run(["bin/auron", *JOIN, "-o", report], cwd=ROOT, check=True)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 992, "height": 600}, offline=True)
    page.goto(report.as_uri())
    bottom = page.evaluate("document.querySelector('.load').getBoundingClientRect().bottom")
    page.set_viewport_size({"width": 992, "height": round(bottom) + 20})
    page.screenshot(path=ROOT / "docs/report.png")
