from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext

from inference.messages import use_translator

# Importing these registers the kinds, the job handlers and the chores.
REGISTERING_MODULES = (
    "kinds.registry",
    "services.imports.answer_import",
    "services.imports.archive_import",
    "services.imports.copying",
    "services.imports.item_import",
    "services.imports.media_import",
    "services.ops.deletion",
    "services.ops.webhooks.sending",
    "services.people.model_workers.turns",
    "services.people.pay",
    "services.results.certificates.issuing",
    "services.results.certificates.starting",
    "services.results.embedding",
    "services.results.exports",
    "services.results.finish_events",
    "services.results.runs",
    "services.work.projects",
)


class TasksAppConfig(AppConfig):
    name = "tasks_app"

    def ready(self) -> None:
        use_translator(gettext)
        for name in REGISTERING_MODULES:
            import_module(f"tasks_app.{name}")
