"""Crowdloom's own commands, as `crowdloom --help` lists them. It imports no library, so help comes at once."""

from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    summary: str
    example: str
    """What follows the command's name."""


FILE_COMMANDS = {
    "infer": Entry("Infer labels from a file of answers", "answers.csv -o labels.csv"),
    "doubtful": Entry("List the tasks that are most worth checking", "answers.csv --top 20"),
    "certify": Entry("Guarantee the labels' accuracy by reviewing a few", "labels.csv --truth replies.csv"),
    "replay": Entry("See what adaptive stopping would have saved", "answers.csv --confidence 0.9"),
    "embed": Entry("Turn pictures or texts into features", "pictures/ -o features.csv"),
    "candidates": Entry("Propose keyphrases for documents", "documents.csv --top 5"),
}
"""These run without Django's set-up, and leave nothing in the data folder."""

GROUPS = {
    "Work on files, with no server or database": FILE_COMMANDS,
    "Run the site": {
        "serve": Entry("Start the site, with its background work", "--demo"),
        "prepare": Entry("Update the database, for a site that gunicorn serves", ""),
        "adduser": Entry("Create users, and print their API tokens", "ann --role requester"),
        "passwordlink": Entry("Print a link at which a user sets a password", "ann"),
    },
    "Move data in and out": {
        "import": Entry("Make a project from a file of answers", "answers.csv --owner ann"),
        "export": Entry("Write a project's labels, answers or archive", "1 labels.csv -o labels.csv"),
        "unarchive": Entry("Make a project from an exported archive", "archive.zip --owner ann"),
        "backup": Entry("Write the whole installation to one ZIP", "backup.zip"),
        "restore": Entry("Restore the whole installation from a backup", "backup.zip"),
    },
}
COMMANDS = {name: entry for group in GROUPS.values() for name, entry in group.items()}


def write_example(name: str) -> str:
    return f"crowdloom {name} {COMMANDS[name].example}".rstrip()


def describe_commands() -> str:
    width = max(map(len, COMMANDS)) + 2
    lines = ["usage: crowdloom COMMAND [options]", "", "Publish tasks, collect answers, and infer the true labels."]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:"]
        for name, entry in group.items():
            lines += [f"  {name:{width}}{entry.summary}", f"  {'':{width}}  $ {write_example(name)}"]
    lines += [
        "",
        "crowdloom COMMAND --help   shows a command's options",
        "crowdloom help --all       also lists Django's commands, such as check and shell",
        "crowdloom --version        prints the version",
    ]
    return "\n".join(lines) + "\n"


def locate_help(name: str) -> Path:
    """A command's help as `scripts/help` stored it. Building it anew would load every method, which takes a second."""
    return Path(__file__).with_name("help") / f"{name}.txt"
