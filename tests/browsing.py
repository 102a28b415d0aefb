"""A real browser, for the tests of the report and the workbench: Chromium, or Firefox."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import Locator, sync_playwright

IN_FIREFOX = os.environ.get("DILEO_BROWSER") == "firefox"
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
_ACTIONS = "check", "click", "dblclick", "fill", "press", "select_option", "uncheck"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Playwright runs an event loop in this thread, so it must not outlive the module."""
    with sync_playwright() as playwright:
        downloads = tmp_path_factory.getbasetemp() / "downloads"
        yield (_firefox if IN_FIREFOX else _chromium)(playwright, downloads_path=downloads)


def _chromium(playwright, **options):
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (found or Path(playwright.chromium.executable_path).exists()):
        pytest.skip("install Chromium, or run `playwright install chromium`")
    quiet = ["--disable-background-networking"]
    return playwright.chromium.launch(executable_path=found, args=quiet, **options)


def _firefox(playwright, **options):
    """An ordinary Firefox and not Playwright's own build, driven through WebDriver BiDi."""
    if not (found := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("install Firefox")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=found, **options)


def _patiently(page, action):
    """Playwright would act before a page's scripts have run, and go on while one sends a form."""
    page.wait_for_load_state("domcontentloaded")
    action()
    page.locator("form[aria-busy]").wait_for(state="detached")


def _patient(action):
    def act(locator, *args, **options):
        locator.wait_for(state="attached")
        _patiently(locator.page, lambda: action(locator, *args, **options))

    return act


@pytest.fixture
def open_page(browser, monkeypatch):
    """Open an address as a new visitor. A console error or outside request fails the test."""
    faults, contexts = [], []
    for name in _ACTIONS:
        monkeypatch.setattr(Locator, name, _patient(getattr(Locator, name)))

    def visit(address, viewport=LAPTOP, refusals=()):
        """`refusals` are statuses that the test expects, which Chromium logs as errors.

        "net::" expects a cut connection.
        """
        expected = [f"of {n} " if isinstance(n, int) else n for n in refusals]
        home = "file:" if address.startswith("file:") else "/".join(address.split("/")[:3]) + "/"

        def logged(message):
            if message.type == "error" and not any(sign in message.text for sign in expected):
                faults.append(message.text)

        def outside(route):
            faults.append(f"a request to {route.request.url}")
            route.abort()

        contexts.append(browser.new_context(viewport=viewport))
        contexts[-1].route(lambda url: not url.startswith(home), outside)
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        press = page.keyboard.press
        page.keyboard.press = lambda key: _patiently(page, lambda: press(key))
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults, faults


def overflow(page):
    """How many pixels wider a page is than its window, less the scroll bar."""
    return page.locator("html").evaluate("(page) => page.scrollWidth - page.clientWidth")
