import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.output.samples import PROJECT


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not program:
        pytest.skip("needs chromium or google-chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def example(tree):
    shutil.copytree(PROJECT / "examples", tree.root, dirs_exist_ok=True)
    return tree.commit()


@pytest.fixture
def show(browser, tree, tmp_path):
    """Opens what a command writes. The page may ask for nothing, and may log no error."""
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page, file, faults = context.new_page(), tmp_path / "page.html", []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda asked: asked.url == file.as_uri() or faults.append(asked.url))

    def opened(*arguments, code=0):
        result = tree.run(*arguments, "--format=html")
        assert result.code == code, result.err
        file.write_text(result.out, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield opened
    context.close()
    assert faults == []
