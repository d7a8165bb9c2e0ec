from typing import Any

from django.db import migrations


def keep_order(apps: Any, schema_editor: Any) -> None:
    """A column that happens to be called “priority” did not order a project's tasks, and must not start to."""
    projects = apps.get_model("tasks_app", "Project").objects
    for pk, columns in list(projects.values_list("pk", "columns")):
        if any("priority" in name.casefold() for name in columns):
            projects.filter(pk=pk).update(priority_column="")


class Migration(migrations.Migration):
    dependencies = [("tasks_app", "0023_pipelines")]
    operations = [migrations.RunPython(keep_order, migrations.RunPython.noop)]
