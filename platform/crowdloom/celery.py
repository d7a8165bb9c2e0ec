import gc

from celery import Celery
from celery.signals import worker_process_init

app = Celery("crowdloom", include=["tasks_app.jobs"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@worker_process_init.connect
def freeze_gc(**_details: object) -> None:
    """Take the loaded libraries out of garbage collection, which would otherwise walk them all through an import."""
    gc.freeze()
