"""The job that puts uploaded boxes on a project's pictures: to be judged, as gold, or pre-filled for workers."""

from contextlib import ExitStack

from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange.box_files import read_boxes
from tasks_app.exchange.boxes.pictures import Box
from tasks_app.exchange.boxes.placing import place_boxes
from tasks_app.exchange.errors import Faults
from tasks_app.exchange.tables.source import ReadOptions
from tasks_app.kinds import kind_of
from tasks_app.kinds.pcb import columns
from tasks_app.kinds.pcb.boxes import MOST_BOXES, build_box, get_place
from tasks_app.models import Assignment, Item, Job, Project
from tasks_app.services.imports.answer_import import load_pictures
from tasks_app.services.ops.files import open_file
from tasks_app.services.ops.jobs import job_handler
from tasks_app.services.ops.locking import project_lock, update_job
from tasks_app.services.work import label_changes, onboarding, planning, queue


@job_handler("import_boxes")
def import_boxes(job: Job) -> None:
    project = job.project
    assert project
    if not job.visible:
        notices: list[str] = []
        placed = _read_boxes(job, project, notices)
        with project_lock(project) as current:
            _store_boxes(job, current, placed, notices)
    planning.plan_tasks(project)
    queue.enqueue_new(project)


def _read_boxes(job: Job, project: Project, notices: list[str]) -> dict[str, list[Box]]:
    """Read the job's files into boxes by item key, and add to `notices` what was guessed."""
    with ExitStack() as stack:
        files = [(each["name"], stack.enter_context(open_file(each))) for each in job.arguments["uploads"]]
        found = read_boxes(files, ReadOptions(**job.arguments.get("options", {})), notices)
    pictures = load_pictures(project)
    placed = place_boxes(found, pictures.sizes, notices, pictures.file_names)
    if not placed:
        raise Invalid("\n".join(reversed(notices)))
    return placed


def _store_boxes(job: Job, project: Project, placed: dict[str, list[Box]], notices: list[str]) -> None:
    pictures = project.items.visible().filter(media__has_key="image").defer("features")
    items = [item for item in pictures if item.key in placed]
    writer = _BoxWriter(project, job.arguments["as_gold"], job.arguments.get("prefill", False))
    faults = Faults(job.arguments["uploads"][0]["name"], notices)
    for item in items:
        try:
            writer.set_boxes(item, placed[item.key])
        except Invalid as error:
            faults.add(None, f"{item.key}: {error}")
    faults.raise_if_any()

    boxes = [box for item in items for box in placed[item.key]]
    names = [name for box in boxes for name in box.extra]
    summary = _("Boxes added: %(boxes)d. Pictures that got them: %(pictures)d.")
    notices.insert(0, summary % {"boxes": len(boxes), "pictures": len(items)})
    Item.objects.bulk_update(items, ["prepared", "gold"] if writer.as_gold else ["prepared"], batch_size=200)
    if names:
        project.curation["box_columns"] = list(dict.fromkeys([*columns.list_names(project), *names]))
        project.save(update_fields=["curation"])
    if writer.as_gold:
        onboarding.mark_failed_tests_again(project.workers.all(), job.user)
        label_changes.note_gold(project)
    queue.note_new_evidence(project)
    update_job(job, visible=True, notices=notices)


class _BoxWriter:
    """Changes items in memory."""

    def __init__(self, project: Project, as_gold: bool, prefill: bool) -> None:
        self.kind = kind_of(project)
        self.as_gold = as_gold
        self.prefill = prefill
        self.to_judge = project.settings["mode"] == "judge"
        seen = project.assignments.exclude(state=Assignment.State.EXPIRED)
        self.seen_item_ids = set(seen.values_list("task__item", flat=True))
        self.decided_item_ids = set(project.verdicts.values_list("item", flat=True))

    def set_boxes(self, item: Item, boxes: list[Box]) -> None:
        if len(boxes) > MOST_BOXES:
            raise Invalid(_("A picture can have at most %(most)d boxes.") % {"most": MOST_BOXES})
        if self.as_gold:
            item.gold = self._build_answer(boxes)
        if self.prefill:
            item.prepared["prefilled"] = self._build_answer(boxes)["boxes"]
        if self.to_judge:
            self._set_boxes_to_judge(item, boxes)
        columns.store_columns(item, boxes)

    def _build_answer(self, boxes: list[Box]) -> dict:
        answer = self.kind.answer_from_rows([(box.x, box.y, box.width, box.height, box.label) for box in boxes])
        assert answer
        return answer

    def _set_boxes_to_judge(self, item: Item, boxes: list[Box]) -> None:
        places = list(dict.fromkeys((box.x, box.y, box.width, box.height) for box in boxes))
        if self.as_gold and len(places) < len(item.gold["boxes"]):
            raise Invalid(_("One box is there twice, with different labels."))
        if set(places) == set(map(get_place, item.prepared.get("boxes", []))):
            return
        if item.pk in self.seen_item_ids:
            raise Invalid(_("Workers have already judged other boxes on this picture."))
        if item.pk in self.decided_item_ids:
            raise Invalid(_("Its verdict is about other boxes. Withdraw the verdict first."))
        if item.gold and set(places) != set(map(get_place, item.gold["boxes"])):
            raise Invalid(_("Its gold has other boxes. Upload these as gold, or remove the gold first."))
        item.prepared["boxes"] = [build_box(place) for place in places]
