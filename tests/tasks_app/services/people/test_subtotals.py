from datetime import timedelta

from tasks_app.models import Subtotal
from tasks_app.services.people import balances, subtotals
from tests.tasks_app.doing import Person


def test_totals_that_are_carried_forward_equal_the_sums_of_all_rows_after_every_decision(owner, monkeypatch):
    monkeypatch.setattr(subtotals, "ROWS_PER_STEP", 2)
    monkeypatch.setattr(subtotals, "SETTLING_TIME", timedelta(0))
    project = owner.project(4, reward="0.0125")

    def check():
        rows = [balance for _worker, balance in balances.list_all_balances(project.row)]
        for total, due in balances.list_totals(project.row):
            own = [each for each in rows if each.currency == total.currency]
            sums = {name: sum(getattr(each, name) for each in own) for name in vars(total) if name != "currency"}
            assert vars(total) == sums | {"currency": total.currency} and due == sum(each.owed for each in own)

    for change in ({}, {"reward": "0"}, {"reward": "1", "currency": "EUR"}):
        project.call("patch", "", change)
        Person().answer_all(project)
        check()
    ids = list(project.row.assignments.order_by("pk").values_list("pk", flat=True))
    for path, body in (
        ("answers/approve/", {"answers": ids[::3]}),
        ("answers/reject/", {"answers": ids[:5], "reason": "No."}),
        ("answers/approve/", {}),
    ):
        project.call("post", path, body)
        check()
    payout = project.call("post", "payouts/", {})
    project.call("post", f"payouts/{payout['id']}/paid/", {})
    check()
    assert Subtotal.objects.get().last_entry and Subtotal.objects.get().figures["EUR"]["rewarded"] == "4.0000"
