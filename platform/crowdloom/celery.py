import gc
import os

from celery import Celery
from celery.signals import worker_process_init

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdloom.settings")

app = Celery("crowdloom", include=["tasks_app.jobs"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@worker_process_init.connect
def spare_the_collector(**_details: object) -> None:
    """The libraries stay for good, so it need not walk them again and again during an import."""
    gc.freeze()
