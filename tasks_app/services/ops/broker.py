"""Messages to the Celery workers. One may be lost: the rows say what is due, and the periodic task asks again."""

import logging

from celery import current_app
from kombu.exceptions import OperationalError as BrokerError

logger = logging.getLogger(__name__)


def send_task(name: str, row_id: int, expires: float | None = None) -> None:
    try:
        current_app.send_task(name, [row_id], ignore_result=True, retry=False, expires=expires)
    except (BrokerError, OSError) as error:
        logger.warning("%s(%s) waits for the periodic task, as the broker cannot be reached: %s", name, row_id, error)
