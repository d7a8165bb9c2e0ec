import threading

import pytest

from tasks_app import demo
from tasks_app.models import Project, User


def test_a_demo_that_was_stopped_halfway_is_completed_by_the_next_start_and_then_left_alone(
    transactional_db, monkeypatch
):
    stops = ["second", "last"]

    def build(title):
        def start(builder):
            builder.start("choice", title, "", settings={"options": ["yes", "no"]})
            demo.create_locked_user("simulated-01", "worker")
            if title in stops:
                stops.remove(title)
                raise KeyboardInterrupt

        return start

    def start_server():
        demo.create(print)
        for thread in threading.enumerate():
            if thread.name == "demo":
                thread.join()
        return list(Project.objects.live().order_by("pk").values_list("title", flat=True))

    monkeypatch.setattr(demo, "QUICK_BUILDS", [build("first"), build("second")])
    monkeypatch.setattr(demo.finished, "build", build("last"))
    monkeypatch.setattr(threading, "excepthook", lambda failure: None)
    with pytest.raises(KeyboardInterrupt):
        start_server()
    start_server()
    assert start_server() == ["Demo: first", "Demo: second", "Demo: last"] and Project.objects.count() == 5
    Project.objects.filter(title="Demo: first").delete()
    assert start_server() == ["Demo: second", "Demo: last"] and not User.objects.filter(is_active=True).exists()
