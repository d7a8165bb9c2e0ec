import re
import subprocess
import sys
from importlib import metadata

import httpx
import pytest
from packaging.requirements import Requirement

from benchmarks.client import Client
from benchmarks.stack import ROOT, Stack

pytestmark = pytest.mark.one_database


def test_the_wheel_serves_pages_scripts_and_chinese_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "zipfile", "-e", *tmp_path.glob("*.whl"), tmp_path / "site"], check=True)
    with Stack(tmp_path, PYTHONPATH=str(tmp_path / "site")) as stack:
        main = "import crowdloom.cli as cli, sys; assert '/site/' in cli.__file__; cli.main()"
        stack.spawn("web", sys.executable, "-c", main, "serve", f"--port={stack.port}")
        stack.wait_until_healthy()
        chinese = {"Accept-Language": "zh-CN"}
        assert "创建管理员账户" in httpx.get(stack.setup_link(), headers=chinese).text
        assert "\\u5df2\\u590d\\u5236" in httpx.get(f"{stack.url}/messages.js", headers=chinese).text
        assert httpx.get(f"{stack.url}/static/kinds/pcb/editor.js").is_success
        requester = Client(stack.url, *stack.tokens("requester", "first"))
        assert requester.call("POST", f"{requester.new_project(1)}next/")["items"]


def test_production_settings_pass_the_deployment_check_and_no_migration_is_missing(tmp_path):
    stack = Stack(tmp_path, CROWDLOOM_URL="https://crowd.example")
    assert "no issues" in stack.command("check", "--deploy", "--fail-level", "WARNING")
    assert "No changes" in stack.command("makemigrations", "--check", "--dry-run")


def required(lines, found):
    for requirement in map(Requirement, lines):
        if requirement.name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            found[requirement.name] = metadata.metadata(requirement.name)
            required(metadata.requires(requirement.name) or [], found)
    return found


def test_no_required_dependency_is_under_the_gpl_or_agpl():
    licences = {
        name: " ".join(
            [about.get("License-Expression") or about.get("License", "")[:60], *about.get_all("Classifier", [])]
        )
        for name, about in required((ROOT / "requirements.txt").read_text().splitlines(), {}).items()
    }
    assert "BSD" in licences["Django"] and len(licences) > 50
    assert not [name for name, text in licences.items() if re.search(r"\bA?GPL", text)]
