import re

import pytest
from playwright.sync_api import expect

from inference import simulate_crowd
from tests.browser.driving import (
    as_file,
    await_labels,
    create_project,
    press,
    publish,
    start_work,
    submit,
    table,
    upload,
)

ANIMALS = {"It purrs": "cat", "It barks": "dog", "<img src=x onerror=alert(1)> It miaows": "cat"}


def pasted_project(admin, site, kind="Multiple choice", fields=None, lines=tuple(ANIMALS)):
    fields = {"Options": "cat\ndog"} if fields is None else fields
    project = create_project(admin, site.url, kind, "Animals", fields)
    admin.get_by_label("One item to a line").fill("\n".join(lines))
    press(admin, "Add these lines")
    return project, publish(admin, project)


def shown_text(page):
    return page.locator("[data-part=subject]").inner_text().strip()


@pytest.mark.both_databases
def test_three_workers_answer_by_keyboard_and_the_admin_downloads_the_labels(site, admin, visitor):
    project, invite = pasted_project(admin, site)
    for _worker in range(3):
        start_work(page := visitor(), invite)
        for _task in ANIMALS:
            page.keyboard.press("1" if ANIMALS[shown_text(page)] == "cat" else "2")
            submit(page)
        expect(page.get_by_text("All done")).to_be_visible()
    await_labels(admin, project, 9)
    labels = table(admin, project)
    assert dict(zip(labels.text, labels.label, strict=True)) == ANIMALS
    assert table(admin, project, "Answers").submitted_at.all()
    assert admin.goto(site.setup_link()).status == 404
    press(page, "My work")
    expect(page.get_by_role("row", name="Animals")).to_have_count(4)


def test_a_draft_survives_a_reload_and_an_offline_answer_is_sent_later(site, admin, visitor):
    project, invite = pasted_project(
        admin,
        site,
        fields={"Options": "cat\ndog", "Workers may tick several": True, "Offer “other”, with a text box": True},
    )
    start_work(page := visitor(viewport={"width": 390, "height": 760}, has_touch=True), invite)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Choose an option first.")
    page.get_by_text("dog").tap()
    page.keyboard.press("3")
    page.keyboard.type("a lynx 2")
    page.reload()
    expect(page.get_by_label("Which other?")).to_have_value("a lynx 2")
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("You are offline")
    page.context.set_offline(False)
    expect(page.get_by_text("1 done")).to_be_visible()
    answers = table(admin, project, "Answers")
    assert answers[["label", "other"]].to_numpy().tolist() == [["dog", ""], ["other", "a lynx 2"]]


def test_a_rating_is_given_reported_reviewed_and_paid(site, admin, visitor):
    project, invite = pasted_project(admin, site, "Rating", {"Reward per answer": "0.05"})
    start_work(page := visitor(), invite)
    page.keyboard.press("1")
    submit(page)
    press(page, "Report a problem")
    page.get_by_label("What is wrong").fill("It is cut off")
    press(page, "Report and skip")
    expect(page.get_by_text("It miaows")).to_be_visible()
    await_labels(admin, project, 1)
    admin.goto(f"{project}review/")
    expect(admin.get_by_role("radio", name="Very poor")).to_be_checked()
    admin.keyboard.press("5")
    admin.keyboard.press("Enter")
    expect(admin.get_by_text("Nothing to review")).to_be_visible()
    press(admin, "Reported (1)")
    expect(admin.get_by_text("It is cut off")).to_be_visible()
    assert table(admin, project)[["label", "source"]].to_numpy().tolist() == [["2", "verdict"]]
    admin.goto(project)
    press(admin, "Pay")
    press(admin, "Approve all that wait (1)")
    assert table(admin, project, "Earnings to date").total.tolist() == ["0.05"]


def test_a_wrong_form_keeps_what_was_typed(site, admin):
    admin.goto(f"{site.url}/projects/new/choice/")
    admin.get_by_label("Title").fill("Kept")
    admin.get_by_label("Options", exact=True).fill("cat\ncat")
    press(admin, "Create and add items")
    expect(admin.get_by_text("These are there twice: “cat”.")).to_be_visible()
    expect(admin.get_by_label("Title")).to_have_value("Kept")


def test_a_table_is_previewed_remapped_and_used_for_training(site, admin, visitor):
    project = create_project(admin, site.url, "Multiple choice", "Mapped", {"Options": "cat\ndog"})
    rows = "Pets\n\nNr;Satz;secret;truth;explanation\n007;Es schnurrt;s1;cat;Cats purr.\n008;Es bellt;s2;;\n"
    upload(admin, as_file("pets.csv", rows.encode("utf-16")))
    for role, column in (("id", "=Nr"), ("gold", "=truth")):
        with admin.expect_navigation():
            admin.locator(f"[name=column-{role}]").select_option(column)
    admin.get_by_role("checkbox", name="Satz").check()
    press(admin, "Import")
    start_work(page := visitor(), publish(admin, project))
    assert shown_text(page) == "Es schnurrt"
    page.keyboard.press("2")
    submit(page)
    expect(page.get_by_text("Cats purr.")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.locator("[data-part=subject]")).to_have_text("Es bellt")


def test_imported_answers_make_a_project_whose_runs_can_be_compared(site, admin):
    crowd = simulate_crowd(200, spammers=0.4)
    admin.goto(f"{site.url}/projects/import/")
    admin.get_by_label("File").set_input_files(as_file("old.csv", crowd.answers.to_csv(index=False).encode()))
    press(admin, "Upload")
    press(admin, "Import")
    expect(admin.get_by_text("Krippendorff")).to_be_visible()
    project = admin.url
    labels = table(admin, project).set_index("task").label
    assert (labels == crowd.truth[labels.index]).mean() > 0.8
    press(admin, "Methods")
    admin.get_by_text("Other methods").click()
    admin.get_by_text("Majority vote", exact=True).click()
    press(admin, "Run now")
    expect(admin.get_by_role("checkbox", name="majority")).to_be_visible()
    press(admin, "Compare the two ticked")
    expect(admin.get_by_role("heading", name=re.compile(r"disagree: [1-9]"))).to_be_visible()


def test_the_api_reference_works_offline(site, visitor):
    (page := visitor()).goto(f"{site.url}/api/v1/docs/")
    expect(page.get_by_text("/next/").first).to_be_visible()
