"""A running server whose files may no longer grow, which it cannot tell from a full disk."""

import io
import resource
import subprocess
import sys
import zipfile

import httpx
import pytest

from benchmarks.client import Client, item_table
from benchmarks.stack import ROOT, Stack, wait_for

pytestmark = pytest.mark.one_database
ROOM = 100_000


def limit_files(stack, size):
    resource.prlimit(stack.processes["web"].pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def says_disk_is_full(response):
    return response.status_code == 503 and "disk is full" in response.text


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Without housekeeping, nothing but the tests writes."""
    with Stack(tmp_path_factory.mktemp("full"), CROWDLOOM_HOUSEKEEPING_SECONDS="3600") as stack:
        yield stack.start()


@pytest.fixture(scope="module")
def requester(site):
    return Client(site.url, *site.tokens("requester", "keeper"))


@pytest.fixture
def project(site, requester):
    yield requester.new_project(2)
    limit_files(site, resource.RLIM_INFINITY)


def submit(requester, lease):
    return requester.post(f"assignments/{lease['id']}/submit/", json={"answer": {"label": "yes"}})


def test_submits_and_health_checks_say_so_until_there_is_room_again(site, requester, project):
    lease = requester.call("POST", f"{project}next/")
    limit_files(site, ROOM)
    assert says_disk_is_full(submit(requester, lease))
    for route in ("healthz", "readyz"):
        response = httpx.get(f"{site.url}/{route}")
        assert response.status_code == 503 and [part for part, well in response.json().items() if not well] == ["disk"]
    limit_files(site, resource.RLIM_INFINITY)
    assert httpx.get(f"{site.url}/readyz").is_success and submit(requester, lease).is_success


@pytest.mark.parametrize("items", [10_000, 500_000], ids=["held in memory", "spooled"])
def test_an_upload_is_refused_with_the_reason_and_leaves_nothing(site, requester, project, items):
    stored = {path for path in (site.folder / "data" / "files").rglob("*") if path.is_file()}
    limit_files(site, ROOM)
    assert says_disk_is_full(requester.post(f"{project}items/", files={"file": ("items.csv", item_table(items))}))
    assert {path for path in (site.folder / "data" / "files").rglob("*") if path.is_file()} <= stored


def test_a_page_says_so_too(site, project):
    with httpx.Client(base_url=site.url) as visitor:
        visitor.get("/login/")
        limit_files(site, ROOM)
        form = {"username": "keeper", "password": "wrong", "csrfmiddlewaretoken": visitor.cookies["csrftoken"]}
        assert says_disk_is_full(visitor.post("/login/", data=form))
        assert says_disk_is_full(visitor.post("/login/", data=form, files={"file": bytes(2_000_000)}))


def test_data_can_still_be_exported_and_the_log_records_it(site, requester, project):
    submit(requester, requester.call("POST", f"{project}next/"))
    limit_files(site, ROOM)
    assert requester.table(project, "answers")["label"].tolist() == ["yes"]
    archive = requester.get(f"{project}export/archive.zip").raise_for_status().content
    assert zipfile.ZipFile(io.BytesIO(archive)).testzip() is None
    assert "not in the audit log: export by keeper" in site.log("web")


def test_an_import_that_runs_out_of_room_says_so_and_shows_no_item(site, requester, project):
    limit_files(site, (site.folder / "data" / "crowdloom.sqlite3-wal").stat().st_size + 400_000)
    wide = "id,text\n" + "".join(f"x{number},a\n" for number in range(60_000))
    job = requester.call("POST", f"{project}items/", files={"file": ("items.csv", wide)})
    assert "disk is full" in wait_for(lambda: requester.call("GET", f"jobs/{job['id']}/")["error"])
    assert len(requester.call("GET", f"{project}items/")["results"]) == 2


def test_a_backup_without_room_ends_in_a_message_and_leaves_no_file(site, project, tmp_path):
    command = ["prlimit", f"--fsize={ROOM}", sys.executable, ROOT / "manage.py", "backup", tmp_path / "backup.zip"]
    done = subprocess.run(command, env=site.environment, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("The disk is full")
    assert not list(tmp_path.iterdir())
