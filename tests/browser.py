"""Open pages in the system's Chromium.

with open_page(tmp_path / "report.html") as visit:
    assert visit.page.inner_text("h1") == "Report"
assert visit.errors == visit.requests == []
"""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from playwright.sync_api import Page, sync_playwright

DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
_NAMES = "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"


@dataclass
class Visit:
    page: Page
    errors: list[str] = field(default_factory=list)  # console errors, exceptions and dialogs
    requests: list[str] = field(default_factory=list)  # all but the page itself; none is sent

    def scrolls_sideways(self):
        width = self.page.evaluate("document.documentElement.scrollWidth")
        return width > self.page.viewport_size["width"]


@contextmanager
def chromium():
    """A running browser, for a fixture that opens several pages."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser
        browser.close()


@contextmanager
def open_page(path, *, phone=False, browser=None, **options):
    """Yield a `Visit` of an HTML file. `options` go to Playwright's `new_context`."""
    if browser is None:
        with chromium() as own, open_page(path, phone=phone, browser=own, **options) as visit:
            yield visit
        return
    address = Path(path).resolve().as_uri()
    with browser.new_context(**(PHONE if phone else DESKTOP) | options) as context:
        visit = Visit(context.new_page())

        def on_request(route):
            if route.request.url == address:
                route.continue_()
            else:
                visit.requests.append(route.request.url)
                route.abort()

        def on_console(message):
            if message.type == "error":
                visit.errors.append(message.text)

        def on_dialog(dialog):
            visit.errors.append(f"dialog: {dialog.message}")
            dialog.dismiss()

        context.route("**/*", on_request)
        visit.page.on("console", on_console)
        visit.page.on("dialog", on_dialog)
        visit.page.on("pageerror", lambda error: visit.errors.append(str(error)))
        visit.page.goto(address)
        yield visit
