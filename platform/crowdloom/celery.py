import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdloom.settings")

app = Celery("crowdloom", include=["tasks_app.jobs"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
