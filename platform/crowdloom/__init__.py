"""The Django project, the command and the client. Importing this package loads neither Django nor Celery."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crowdloom.celery import app as celery_app

__all__ = ["celery_app"]

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdloom.settings")


def __getattr__(name: str) -> Any:
    if name == "celery_app":
        from crowdloom.celery import app

        return app
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
