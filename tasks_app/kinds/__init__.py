"""The kinds of task. A new kind is its own files and one line here."""

from tasks_app.kinds.base import Kind
from tasks_app.kinds.choice import Choice
from tasks_app.kinds.grouping import Grouping
from tasks_app.kinds.keyphrase import Keyphrase
from tasks_app.kinds.pcb import Pcb
from tasks_app.kinds.rating import Rating
from tasks_app.models import Project

KINDS: dict[str, type[Kind]] = {kind.name: kind for kind in (Choice, Rating, Keyphrase, Pcb, Grouping)}


def kind_of(project: Project) -> Kind:
    return KINDS[project.kind](project)
