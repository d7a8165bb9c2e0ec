"""The Django project. Importing it sets up the Celery app that jobs are sent through."""

from crowdloom.celery import app as celery_app

__all__ = ["celery_app"]
