"""What Celery runs."""

from celery import shared_task
from django.db import close_old_connections

from tasks_app.services.ops import housekeeping, jobs
from tasks_app.services.ops.webhooks import sending
from tasks_app.services.people.model_workers import turns


@shared_task(name="crowdloom.run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    jobs.run_job(job_id)


@shared_task(name="crowdloom.housekeeping")
def run_housekeeping() -> None:
    close_old_connections()
    housekeeping.run_housekeeping()


@shared_task(name="crowdloom.call_model")
def call_model(endpoint_id: int) -> None:
    turns.start_turn(endpoint_id)


@shared_task(name="crowdloom.send_webhooks")
def send_webhooks(webhook_id: int) -> None:
    close_old_connections()
    sending.start_turn(webhook_id)
