from django.apps import AppConfig
from django.utils.translation import gettext

from inference.messages import use_translator


class TasksAppConfig(AppConfig):
    name = "tasks_app"

    def ready(self) -> None:
        use_translator(gettext)
