import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from django.utils.text import slugify

from benchmarks.client import Client
from benchmarks.stack import ROOT, Stack, wait_for

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
pytestmark = pytest.mark.one_database


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("code", examples("docs/python.md", "python"), ids=lambda code: code.split("\n")[0])
def test_the_python_examples_run(code):
    exec(code, {})


def run_commands(page, folder):
    """Returns all that they print."""
    program = f'exec 2>&1\ncrowdloom() {{ "{sys.executable}" "{ROOT}/manage.py" "$@"; }}\n'
    script = program + "".join(examples(page, "sh"))
    return subprocess.check_output(["bash", "-ec", script], cwd=folder, env=Stack(folder).environment, text=True)


def test_the_tutorial_runs_and_gives_what_it_says(tmp_path):
    shutil.copytree(ROOT / "docs/tutorial", tmp_path, dirs_exist_ok=True)
    printed, text = run_commands("docs/tutorial.md", tmp_path), (ROOT / "docs/tutorial.md").read_text()
    assert not [quoted for quoted in examples("docs/tutorial.md", "output") if quoted not in printed]
    assert (tmp_path / "answers.csv").read_text().startswith(*examples("docs/tutorial.md", "csv"))
    workers, wanted, certified, truth = (
        pd.read_csv(tmp_path / f"{name}.csv", index_col=0) for name in ("workers", "wanted", "certified", "reviewer")
    )
    assert workers.flag.dropna().to_dict() == {"ed": "spammer"} and f"the first {len(wanted)} messages" in text
    assert f"{certified.label.ne(truth.label).sum()} of them are still wrong" in text


def test_the_command_line_examples_run(tmp_path):
    printed = run_commands("docs/command-line.md", tmp_path)
    assert "007,cat," in (tmp_path / "labels.csv").read_text() and "noisy crowd answers" in printed


def test_the_api_example_goes_from_items_to_labels(site):
    environment = os.environ | {"SERVER": site.url, "TOKEN": site.tokens("requester", "reader")[0]}
    command = [sys.executable, "-c", *examples("docs/api.md", "python")]
    script = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    try:
        for token in site.tokens("worker", "reader-1", "reader-2", "reader-3"):
            worker = Client(site.url, token)
            (offer,) = wait_for(
                lambda w=worker: [o for o in w.call("GET", "work/")["results"] if o["title"] == "Reviews"]
            )
            for _task in range(2):
                lease = worker.call("POST", f"projects/{offer['id']}/next/")
                label = "yes" if "love" in lease["items"][0]["data"]["text"] else "no"
                worker.call("POST", f"assignments/{lease['id']}/submit/", {"answer": {"label": label}})
        assert re.search(r"a +yes.*\n.*b +no", script.communicate(timeout=90)[0])
    finally:
        script.kill()


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else []
            assert not anchor or anchor in map(slugify, headings), (page, anchor)


def test_every_setting_is_documented():
    names = set(re.findall(r'env\.\w+\("([A-Z_0-9]+)"', (ROOT / "platform/crowdloom/settings.py").read_text()))
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("deployment.md", "teams.md"))
    assert len(names) > 10 and not [name for name in names if f"`{name}`" not in pages]
