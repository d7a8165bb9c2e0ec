"""A site without passwords, and a real OpenID Connect provider on loopback. Its host name makes it another site."""

import httpx
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from benchmarks.stack import Stack, free_port
from tests.browser.driving import keep_screenshot, press


def authorise(page, subject):
    press(page, "Sign in with Acme")
    page.get_by_placeholder("sub").fill(subject)
    press(page, "Authorize")


def test_signing_in_with_all_that_can_go_wrong(visitor, tmp_path):
    port = free_port()
    variables = {"ISSUER": f"http://localhost:{port}", "CLIENT_ID": "crowdloom", "CLIENT_SECRET": "s", "NAME": "Acme"}
    variables = {f"CROWDLOOM_OIDC_{name}": value for name, value in (variables | {"WORKERS": "*"}).items()}
    admin, worker, returns = visitor(), visitor(), []
    for page in (admin, worker):
        page.route("https://**", lambda route: route.abort())  # The provider's page wants a stylesheet from a CDN.
    worker.on("request", lambda request: "/provider/return/" in request.url and returns.append(request.url))
    with Stack(tmp_path, CROWDLOOM_PASSWORDS="off", **variables) as site:
        admin.goto(site.start().setup_link())
        press(admin, "Sign in with Acme")
        expect(admin.get_by_role("alert")).to_contain_text("Acme cannot be reached")
        keep_screenshot(admin, "provider-down")

        with run_server_in_thread(port):
            httpx.put(f"http://localhost:{port}/users/2", json={"preferred_username": "bo"})
            authorise(admin, "ada")
            expect(admin.get_by_role("heading", name="Start your first project")).to_be_visible()

            worker.goto(f"{site.url}/earnings/")
            press(worker, "Sign in with Acme")
            press(worker, "Deny")
            expect(worker.get_by_role("alert")).to_contain_text("cancelled or refused")
            authorise(worker, "2")
            worker.wait_for_url(f"{site.url}/earnings/")
            worker.go_back()
            worker.get_by_placeholder("sub").fill("ada")
            press(worker, "Authorize")
            expect(worker.get_by_role("status")).to_contain_text("signed in already, as bo")
            press(worker, "Sign out")
            worker.wait_for_url("**/login/")
            worker.goto(returns[1])
            expect(worker.get_by_role("alert")).to_contain_text("has been used")

            admin.goto(f"{site.url}/users/?q=bo")
            keep_screenshot(admin, "provider-users")
            admin.get_by_label("Can sign in").uncheck()
            press(admin, "Save")
            expect(admin.get_by_role("status")).to_contain_text("Saved")
            authorise(worker, "2")
            expect(worker.get_by_role("alert")).to_contain_text("stopped this account")
        assert "Traceback" not in site.log("web")
