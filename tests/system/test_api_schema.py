import os
import subprocess
import sys
from pathlib import Path

from benchmarks.client import Client
from benchmarks.stack import Stack

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_server_error_and_no_reply_that_breaks_the_schema(tmp_path):
    """FUZZ_EXAMPLES asks for a longer search."""
    # gunicorn would refuse the longest addresses with a page of its own, and the API would never see them.
    variables = {"CROWDLOOM_API_RATE": "1000/s", "GUNICORN_CMD_ARGS": "--limit-request-line=0"}
    with Stack.as_configured(tmp_path, **variables) as stack:
        (token,) = stack.start().tokens("admin", "fuzzer")
        admin = Client(stack.url, token)
        project = admin.new_project(3)
        lease = admin.call("POST", f"{project}next/")
        admin.call("POST", f"assignments/{lease['id']}/submit/", {"answer": {"label": "yes"}})
        run = admin.finish(f"{project}runs/", {})["run"]
        spare = admin.call("POST", "users/", {"username": "spare", "role": "worker"})["id"]
        # Ids that exist take the search past the 404s, and keep it from deleting its own project or token.
        known = {"project_id": 1, "item_id": 1, "worker_id": 1, "run_id": run, "other_id": run, "user_id": spare}
        known |= {"assignment_id": lease["id"], "token_id": 99}
        lines = ["[parameters]", *(f"{name} = {value}" for name, value in known.items())]
        lines += ["[[operations]]", 'include-name = "DELETE /api/v1/projects/{project_id}/"', "enabled = false"]
        (tmp_path / "schemathesis.toml").write_text("\n".join(lines))
        options = [
            f"--checks={CHECKS}",
            "--phases=fuzzing",
            "--seed=0",
            "--warnings=off",
            "--suppress-health-check=all",
        ]
        options += [f"--max-examples={os.getenv('FUZZ_EXAMPLES', '6')}", f"--header=Authorization: Token {token}"]
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{stack.url}/api/v1/schema/", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-8000:]
        assert admin.call("GET", project)["id"] == 1
        assert "Traceback" not in "".join(map(stack.log, stack.processes))
