from django.core.paginator import Paginator

from tasks_app import paging


def test_far_pages_hold_the_same_rows_as_ever(owner, monkeypatch):
    monkeypatch.setattr(paging, "FAR", 1)
    rows = owner.project(11).row.tasks.select_related("item").order_by("-item__key")
    assert [list(page) for page in paging.FarPaginator(rows, 3)] == [list(page) for page in Paginator(rows, 3)]
