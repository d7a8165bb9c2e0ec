import pytest

from tests.tasks_app.doing import Person


@pytest.fixture
def owner(db):
    return Person("requester")
