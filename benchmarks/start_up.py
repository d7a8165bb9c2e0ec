"""How long the command takes on six rows, beside importing its libraries: python -m benchmarks.start_up"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROUNDS = 7
SIX_ROWS = "task,worker,label\n1,ann,cat\n1,bo,cat\n1,cy,dog\n2,ann,dog\n2,bo,dog\n2,cy,dog\n"
MANAGE = str(Path(__file__).resolve().parent.parent / "manage.py")
LIBRARIES = "import pandas, scipy.sparse"
COMMANDS = {
    LIBRARIES: ["-c", LIBRARIES],
    **{line: [MANAGE, *line.split()] for line in ("infer answers.csv", "--help", "infer --help")},
}


def measure_seconds(arguments: list[str], folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "answers.csv").write_text(SIX_ROWS)
        # In turns, so that a busy spell falls on all alike.
        rounds = [{title: measure_seconds(each, folder) for title, each in COMMANDS.items()} for _ in range(ROUNDS)]
    seconds = {title: median(each[title] for each in rounds) for title in COMMANDS}
    for title, taken in seconds.items():
        print(f"{title}: {taken:.2f} CPU s, {taken / seconds[LIBRARIES]:.2f}×")


if __name__ == "__main__":
    main()
