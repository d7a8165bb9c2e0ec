import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import chromium_path, launch, sign_up


@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        pytest.skip("Install Chromium, or set CHROMIUM to its path, to run the browser tests.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visitor(browser):
    """Opens a page with cookies of its own. A script error or a breach of the security policy fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 860}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="session")
def admin_cookies():
    return {}


@pytest.fixture
def admin(site, visitor, admin_cookies):
    """The first time, through the link that the server printed."""
    page = visitor(storage_state=admin_cookies or None)
    if not admin_cookies:
        sign_up(page, site.setup_link(), "ada")
        admin_cookies.update(page.context.storage_state())
    return page
