"""Press every button of every form that an admin can reach by links. A new page is walked without being named here.

Each must act once when it is sent twice, leave a sentence in the audit log, and be refused when it is stale.
"""

import copy
import html
import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from django.test import Client, override_settings
from django.urls import resolve

from tasks_app.kinds import KINDS
from tasks_app.services.people.access import Rule
from tests.tasks_app.busy_site import (
    ANSWERS,
    GIVEN_BOXES,
    PASSWORD,
    as_file,
    build_site,
    check_logged,
    last_event,
    undone_afterwards,
    watch_writes,
)
from tests.tasks_app.doing import picture
from tests.tasks_app.html_forms import read_forms
from tests.tasks_app.views.test_access import routes

pytestmark = pytest.mark.django_db

TYPED = {
    "old_password": PASSWORD,
    "new_password1": "another long phrase",
    "new_password2": "another long phrase",
    "settings-options": "a\nb",
    "candidates": "other",
    "completion_code": "DONE",
    "amount": "1",
    "title": "Typed",
    "ids": "i0",
    "usernames": "outsider",
    "requester": "colleague",
    "url": "http://127.0.0.1/v1",
}
TYPED_AT = {
    "share": {"username": "outsider"},
    "change_user": {"role": "requester"},
    "options": {"merge": "", "into": ""},
    "remove_items": {"file": None},
}
FILES_AT = {
    "spans": ("task,start,end,label\ni0,0,4,PLACE\n", "a.csv"),
    "boxes": (GIVEN_BOXES, "a.csv"),
    "example": (picture(), "e.png"),
}

NOT_WALKED = {"bring", "consent"}
"""One only leads to a preview, and one is for a study's participants."""
GUARDED_WITHOUT_SEEN = {
    "account": "it asks for the old password",
    "revoke_token": "a token never changes",
    "share": "a link or a collaborator never changes",
    "stop_model": "a model that spends money must always stop",
    "give_up_certificate": "it names the certificate, and only one under review is found",
    "webhooks": "it adds one, and works off the feed's notes",
    "restore": "only a deleted project is found",
    "judge": "it writes only to the project that it makes",
    "decide_answers": "it names the answers, or the time of its page",
    **dict.fromkeys(["payout", "take_over_debts"], "the service compares, under its lock"),
    **dict.fromkeys(["promote", "demote"], "the action compares each text's option, under its lock"),
    **dict.fromkeys(["rename", "merge", "unmerge", "split", "move"], "the action compares the cluster, under its lock"),
}
"""Forms that overwrite, and why they need no `{% seen %}`."""


@dataclass
class Press:
    place: str
    """The route's name, or an action's."""
    button: str
    writes: set
    writes_when_repeated: set
    has_seen: bool
    log_fault: str

    def __repr__(self):
        return f"{self.place}: {self.button}"


def name_place(address):
    found = resolve(urlsplit(address).path)
    return found.kwargs["name"] if found.url_name == "act" else found.url_name


class Walker:
    def __init__(self, site):
        self.site, self.client, self.presses, self.pressed = site, Client(), [], set()
        self.client.force_login(site.admin.user)

    def walk(self):
        waiting, visited = ["/"], set()
        while waiting:
            address = waiting.pop(0)
            key = self._name_page(address)
            if key is None or key in visited:
                continue
            visited.add(key)
            response = self.client.get(address, follow=True)
            assert response.status_code < 500, address
            if not response.streaming:
                self._press_all(response)
                waiting += [
                    urljoin(address, html.unescape(to)) for to in re.findall(r'<a [^>]*href="([^"]+)', response.text)
                ]

    def _name_page(self, address):
        """The same for pages that show the same forms. Only the live project is opened row by row."""
        parts = urlsplit(address)
        if parts.netloc or parts.path.startswith(("/api/", "/static/")):
            return None
        found = resolve(parts.path)
        if found.kwargs.get("project_id") == self.site.live.pk:
            return parts.path, *parse_qs(parts.query, keep_blank_values=True)
        return found.url_name, found.kwargs.get("project_id"), found.kwargs.get("name"), "collect" in parts.query

    def _press_all(self, response):
        for form in read_forms(response):
            for button in form.buttons:
                if (
                    form.method(button) != "post"
                    or resolve(urlsplit(form.target(button)).path).func.rule == Rule.ANYONE
                ):
                    continue
                key = name_place(form.target(button)), button["text"]
                if key not in self.pressed:
                    cookies = copy.deepcopy(self.client.cookies)
                    with undone_afterwards():
                        self._press(form, button, key)
                    self.client.cookies = cookies

    def _press(self, form, button, key):
        """A press that writes nothing is tried again wherever else the button shows."""
        self.pressed.add(key)
        before = last_event()
        with watch_writes() as writes:
            response = form.send(self.client, button, **fill_in(form, key[0]))
        with watch_writes() as repeated:
            form.send(self.client, button, **fill_in(form, key[0]))
        if writes:
            fault = check_logged(before, self.site.admin.user)
            self.presses.append(Press(*key, writes, repeated, "seen" in form.values, fault))
        elif not response.streaming:
            # It may lead to a preview, or ask for a confirmation.
            self._press_all(self.client.get(response.url, follow=True) if response.status_code == 302 else response)
            self.pressed.remove(key)


def fill_in(form, place):
    """Something for each empty field, a line more in each text, and a tick in each list of boxes that has none."""
    typed, values = TYPED | TYPED_AT.get(place, {}), {}
    for control in form.controls:
        name, kind = control["name"], control.get("type", control["tag"])
        if name in typed and kind != "hidden":
            values[name] = typed[name]
        elif kind == "file":
            values[name] = as_file(*FILES_AT.get(place, (ANSWERS,)))
        elif kind == "textarea" and any(form.values[name]):
            values[name] = f"{form.values[name][0].strip()}\ntyped"
        elif any(form.values[name]) or name in values or "hidden" in control:
            continue
        elif kind in ("input", "text", "textarea") and not name.endswith(("_code", "sheet")):
            values[name] = "typed"
        elif kind in ("checkbox", "radio") and "value" in control:
            values[name] = control["value"]
        elif kind == "select" and form.attributes.get("method") == "post":
            values[name] = control["options"][-1].get("value")
    return values


@pytest.fixture(scope="module")
def presses(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), undone_afterwards(), override_settings(ALLOWED_TARGETS=["127.0.0.1"]):
        walker = Walker(build_site())
        walker.walk()
    return walker.presses


def test_the_walk_gets_every_page_and_action_to_write(presses):
    guarded = {route for route, method, rule in routes() if method == "post" and rule != Rule.ANYONE}
    pages = {name_place(re.sub(r"<\w+:\w+>", "1", route)) for route in guarded if not route.startswith("/api/")}
    expected = pages - {"1"} | {name for kind in KINDS.values() for name in kind.actions}
    assert expected - {press.place for press in presses} == NOT_WALKED


def test_every_form_acts_once_when_it_is_sent_twice(presses):
    assert not [press for press in presses if press.writes_when_repeated]


def test_every_change_leaves_a_sentence_in_the_audit_log(presses):
    assert not (faults := [f"{press} {press.log_fault}" for press in presses if press.log_fault]), "\n".join(faults)


def test_every_form_that_overwrites_says_what_its_page_showed(presses):
    overwriting = [press for press in presses if any(verb != "INSERT" for verb, _table in press.writes)]
    unguarded = [press for press in overwriting if not press.has_seen and press.place not in GUARDED_WITHOUT_SEEN]
    assert not (faults := [f"{press} {press.writes}" for press in unguarded]), "\n".join(faults)
