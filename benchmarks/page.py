"""How long Chromium takes to show the page of cudnn-frontend 1.31.0, with its pack and without.

usage: python -m benchmarks.page    (needs `chromium` on PATH)
"""

import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.timing import LOCKSTEP, REPEATS, conclude
from tests.releases import cudnn_frontend

# A timer that a frame sets goes off once that frame has been painted.
PAINTED = """() => new Promise((done) =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"""


def seconds_to_show(browser: Browser, address: str, awaited: str) -> float:
    times = []
    for _ in range(REPEATS):
        page = browser.new_page()
        page.goto(address)
        page.wait_for_function("wanted => !!document.querySelector(wanted)", arg=awaited)
        times.append(page.evaluate(PAINTED))
        page.close()
    return statistics.median(times)


def main() -> None:
    base = ["--config", "cudnn-frontend", "--base", cudnn_frontend("1.30.0")]
    figures = {}
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for command, options in (("status", []), ("report", base)):
            file, root = Path(scratch, f"{command}.html"), cudnn_frontend("1.31.0")
            arguments = [LOCKSTEP, command, "--format=html", "--root", root, *options]
            file.write_bytes(subprocess.check_output(arguments))
            name = f"{command} ({file.stat().st_size / 1e6:.1f} MB)"
            figures[f"{name}, seconds"] = seconds_to_show(browser, file.as_uri(), "[hidden]"), 1.0
            at_pair = seconds_to_show(browser, f"{file.as_uri()}#pair-1", ".function")
            figures[f"{name} at its first pair, seconds"] = at_pair, 1.0
    conclude(figures)


if __name__ == "__main__":
    main()
