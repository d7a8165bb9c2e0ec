import pytest

from tasks_app.kinds import KINDS
from tasks_app.kinds.base import Preset


@pytest.fixture(autouse=True)
def _presets(monkeypatch):
    presets = {
        "any": Preset("Any question", "Your own options.", {}),
        "spam": Preset("Spam or not", "For a mail filter.", {"options": ["spam", "ham"]}),
    }
    monkeypatch.setattr(KINDS["choice"], "presets", presets)


def test_presets_are_offered_in_place_of_their_kind(browser):
    page = browser.get("/projects/new/").text
    assert "/projects/new/choice/?preset=spam" in page and "For a mail filter." in page
    assert "Multiple choice" not in page
    assert '"/projects/new/rating/"' in page


def test_a_preset_fills_in_the_settings(browser):
    context = browser.get("/projects/new/choice/?preset=spam").context
    assert (context["preset"].title, context["settings_form"]["options"].value()) == ("Spam or not", "spam\nham")


def test_the_first_preset_is_the_usual_one_and_an_unknown_one_is_not_found(browser):
    assert browser.get("/projects/new/choice/").context["preset"].title == "Any question"
    assert browser.get("/projects/new/choice/?preset=odd").status_code == 404
