"""What the commands that use the database share."""

from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tasks_app.management.command import Command, write_output
from tasks_app.models import User
from tasks_app.services.ops.monitoring import check_database_version
from tasks_app.services.people import accounts

__all__ = ["Command", "find_requester", "migrate_if_needed", "write_output"]


def find_requester(name: str) -> User:
    user = accounts.people().filter(username__iexact=name).first()
    if user is None or not user.is_requester:
        raise CommandError(f"There is no requester called “{name}”.")
    return user


def migrate_if_needed() -> None:
    check_database_version()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
