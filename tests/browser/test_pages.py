"""Opens the pages that the command writes in headless Chromium. To cover another page, add it to PAGES."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("LIGHTMLP_BIN", ROOT / "target/debug/lightmlp")).resolve()
PENGUINS = ROOT / "data/penguins.csv"
QUICK = ["--effort", "quick"]

# name: (the commands to run in an empty folder, the page that they write, the most bytes that it may have)
PAGES = {
    "lab": ([["lab", "-o", "lab"]], "lab/index.html", 5_000_000),
    "classes": (
        [["train", PENGUINS, "--target", "species", "-o", "m", *QUICK, "--report", "r.html"]],
        "r.html",
        1_000_000,
    ),
    "numbers": (
        [
            ["train", PENGUINS, "--target", "body_mass_g", "-o", "m", "--recipe", "plain", "--learning-rate", "2"],
            ["diagnose", "m", PENGUINS, "--report", "r.html"],
        ],
        "r.html",
        1_000_000,
    ),
    "plane": (
        [
            ["data", "spirals", "-o", "t.csv"],
            ["train", "t.csv", "--target", "label", "-o", "m", *QUICK, "--report", "r.html"],
        ],
        "r.html",
        1_000_000,
    ),
}
WIDTHS = {"desktop": 1280, "phone": 360}

# Labels that overlap one another or leave their figure. A text's box is a little taller than its letters.
MISPLACED_LABELS = """() => [...document.querySelectorAll("svg[role=img]")].flatMap(figure => {
    const frame = figure.getBoundingClientRect();
    const labels = [...figure.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
    const shared = (a, b) => [
        Math.min(a.right, b.right) - Math.max(a.left, b.left), Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)];
    const outside = box => shared(box, frame)[0] < box.width - 1 || shared(box, frame)[1] < box.height - 1;
    const crowded = (box, index) => labels.slice(0, index).some(([, other]) => Math.min(...shared(box, other)) > 1);
    return labels.filter(([text, box], index) => text && (outside(box) || crowded(box, index)))
        .map(([text]) => `${figure.ariaLabel}: ${text}`);
})"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module", params=PAGES)
def written(request, tmp_path_factory):
    commands, name, most_bytes = PAGES[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    for arguments in commands:
        subprocess.run([BINARY, *arguments], cwd=folder, check=True)
    return folder / name, most_bytes


def test_page_is_small(written):
    path, most_bytes = written
    assert path.stat().st_size < most_bytes


@pytest.mark.parametrize("screen", WIDTHS)
def test_page_loads_alone_and_fits(browser, written, screen):
    address, problems, requests = written[0].as_uri(), [], []
    with browser.new_page(viewport={"width": WIDTHS[screen], "height": 800}, offline=True) as page:
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)

        assert page.locator("svg[role=img]").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= WIDTHS[screen]
        assert page.evaluate(MISPLACED_LABELS) == []
    assert problems == []
    assert requests == [address]
