import os

import pytest
from django.db import close_old_connections, connection

from benchmarks.stack import run_sql
from tasks_app.services.ops import statements

pytestmark = [pytest.mark.services, pytest.mark.django_db(transaction=True)]


def request(number):
    close_old_connections()
    return statements.execute("SELECT %(number)s + 1", number=number)[0]


def test_statements_are_prepared_again_after_many_uses_and_after_the_server_ends_the_connection(monkeypatch):
    monkeypatch.setattr(statements, "USES_PER_PLAN", 2)
    assert [request(number) for number in range(5)] == [1, 2, 3, 4, 5]
    own = connection.connection.get_backend_pid()
    run_sql(os.environ["DATABASE_URL"], f"SELECT pg_terminate_backend({own}, 10000)")
    assert request(9) == 10 and connection.connection.get_backend_pid() != own
