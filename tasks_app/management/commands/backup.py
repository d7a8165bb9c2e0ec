from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tasks_app.management import base
from tasks_app.services.ops.backup import back_up


class Command(base.Command):
    help = "Write the database, the stored files and the secret key to one ZIP. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="The ZIP to write.")

    def handle(self, **options: Any) -> None:
        back_up(options["file"])
        self.report(f"Wrote {options['file']}.")
