import logging
import signal
import sys
import threading
import time
from argparse import ArgumentParser
from typing import Any

from celery import current_app
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import close_old_connections, connection

from tasks_app import demo
from tasks_app.management import base
from tasks_app.management.web_server import create_server
from tasks_app.services.ops.housekeeping import run_housekeeping


class Command(base.Command):
    help = "Migrate, then serve the site with a background worker and the periodic task."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (%(default)s).")
        parser.add_argument("--port", type=int, default=8000, help="The port to listen on (%(default)s).")
        parser.add_argument("--demo", action="store_true", help="Add demo projects with simulated workers.")

    def handle(self, **options: Any) -> None:
        host, port = options["host"], options["port"]
        try:
            server = create_server(host, port)
        except (OSError, ValueError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another with --port.") from None
        address = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{getattr(server, 'effective_port', port)}"
        call_command("prepare", address=address)
        if options["demo"]:
            demo.create(self.report)
        connection.close()
        for background in (_run_worker, _run_housekeeping):
            threading.Thread(target=background, daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        self.stdout.write(f"Crowdloom is at {address}/ with its data in {settings.DATA_DIR}. Ctrl+C stops it.")
        self.stdout.flush()
        server.run()


def _run_worker() -> None:
    current_app.WorkController(
        pool_cls="solo", concurrency=1, without_gossip=True, without_mingle=True, without_heartbeat=True
    ).start()


def _run_housekeeping() -> None:
    while True:
        try:
            close_old_connections()
            run_housekeeping()
        except Exception:  # Whatever is away may be back by the next round.
            logging.getLogger(__name__).exception("Housekeeping failed")
        time.sleep(settings.HOUSEKEEPING_SECONDS)
