"""Label Studio from an environment of its own, on loopback, as the load benchmark's peer."""

import json
import subprocess
from pathlib import Path

import httpx

from benchmarks.stack import Stack, wait_for
from benchmarks.traffic import Cycle, Line

CONFIG = """<View><Text name="text" value="$text"/>
<Choices name="label" toName="text"><Choice value="yes"/><Choice value="no"/></Choices></View>"""
ANSWER = {"result": [{"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": ["yes"]}}]}
# Its settings read themselves while they load, so the base has to be there first.
SETTINGS = """from core.settings.base import *
from core.settings.label_studio import *
DATABASES["default"]["CONN_MAX_AGE"] = 600
"""
ACCOUNTS = """
from organizations.models import Organization
from rest_framework.authtoken.models import Token
from users.models import User
users = [User.objects.create_user(email=f"user{n}@example.org", password=None) for n in range(%d)]
organization = Organization.create_organization(created_by=users[0], title="Benchmark")
organization.jwt.legacy_api_tokens_enabled = True
organization.jwt.save()
for user in users:
    organization.add_user(user)
    user.active_organization = organization
    user.save()
    print("TOKEN", Token.objects.get_or_create(user=user)[0].key)
"""


class LabelStudio:
    """It borrows a stack's database, port and care of processes."""

    def __init__(self, stack: Stack, python: Path, workers: int) -> None:
        self.stack, self.python = stack, str(python)
        where = [self.python, "-c", "import label_studio; print(label_studio.__path__[0])"]
        self.package = Path(subprocess.check_output(where, text=True).strip())
        (stack.folder / "peer_settings.py").write_text(SETTINGS)
        server = httpx.URL(stack.database_url)
        stack.environment |= {
            "PYTHONPATH": f"{stack.folder}:{self.package}",
            "DJANGO_SETTINGS_MODULE": "peer_settings",
            "LABEL_STUDIO_BASE_DATA_DIR": str(stack.folder),
            "DJANGO_DB": "default",
            "POSTGRE_NAME": stack.name,
            "POSTGRE_USER": server.username,
            "POSTGRE_PASSWORD": server.password,
            "POSTGRE_HOST": server.host,
            "POSTGRE_PORT": str(server.port or 5432),
            "LOG_LEVEL": "WARNING",
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
        }
        self.manage("migrate")
        printed = self.manage("shell", "-c", ACCOUNTS % (workers + 1)).splitlines()
        owner, *self.tokens = [line.split()[1] for line in printed if line.startswith("TOKEN")]
        options = ["--workers=2", "--timeout=3600", f"--bind=127.0.0.1:{stack.port}"]
        stack.spawn("web", self.python, "-m", "gunicorn", "core.wsgi:application", *options)
        self.owner = httpx.Client(
            base_url=f"{stack.url}/api/", headers={"Authorization": f"Token {owner}"}, timeout=None
        )
        wait_for(lambda: self.owner.get("projects/").is_success)
        fields = {"title": "Trial", "label_config": CONFIG, "maximum_annotations": 3}
        self.project = self.owner.post("projects/", json=fields).raise_for_status().json()["id"]

    def manage(self, *arguments: str) -> str:
        command = [self.python, "-m", "django", *arguments]
        return subprocess.check_output(command, env=self.stack.environment, cwd=self.stack.folder, text=True)

    def add(self, table: bytes) -> None:
        self.owner.post(f"projects/{self.project}/import", files={"file": ("items.csv", table)}).raise_for_status()

    def export(self) -> int:
        """How many tasks came out."""
        options = {"exportType": "JSON", "download_all_tasks": "true"}
        return len(json.loads(self.owner.get(f"projects/{self.project}/export", params=options).content))

    @property
    def cycle(self) -> Cycle:
        def cycle(line: Line) -> None:
            task = line.call("GET", f"/api/projects/{self.project}/next/")
            line.call("POST", f"/api/tasks/{task['id']}/annotations/", ANSWER)

        return cycle
