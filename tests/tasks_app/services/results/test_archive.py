import io
import json
import zipfile

from tests.tasks_app.doing import Managed, Person, picture


def test_an_archive_leaves_out_leases_so_that_its_copy_has_their_places_free(owner):
    project = owner.project(2, answers_per_task=1)
    worker = Person()
    worker.submit(worker.next(project))
    worker.next(project)
    contents = project.export("archive.zip")
    answers = zipfile.ZipFile(io.BytesIO(contents)).read("answers.jsonl").splitlines()
    assert [json.loads(line)["state"] for line in answers] == ["submitted"]
    copy = Managed(owner, owner.finished(owner.upload("projects/from-archive/", "a.zip", contents))["project"])
    copy.call("post", "publish/")
    assert Person().answer_all(copy) == ["text 1"]


def test_an_archive_carries_the_pictures_of_the_instructions(owner):
    project = owner.project(kind="pcb")
    owner.upload(f"{project.path}actions/example/", "good.png", picture(), label="good")
    job = owner.finished(owner.upload("projects/from-archive/", "a.zip", project.export("archive.zip")))
    assert Managed(owner, job["project"]).row.illustrations == project.row.illustrations
    assert [(each["type"], each["caption"]) for each in project.row.illustrations] == [("picture", "good")]


def _open(owner, contents):
    job = owner.finished(owner.upload("projects/from-archive/", "a.zip", contents))
    assert job["state"] == "done", job["error"]
    (copy := Managed(owner, job["project"])).call("post", "publish/")
    return copy


def _as_format_2(contents):
    """Without the tables and fields that came with format 3."""
    newer = {"instructions_version", "instructions_read", "priority", "priority_column", "stream"}
    with zipfile.ZipFile(io.BytesIO(contents)) as source, zipfile.ZipFile(buffer := io.BytesIO(), "w") as older:
        for name in set(source.namelist()) - {"questions.jsonl", "earlier_instructions.jsonl"}:
            records = [json.loads(line) for line in source.read(name).splitlines()]
            for record in records:
                for field in newer:
                    record.get("project", record).pop(field, None)
            records = [records[0] | {"format": 2}] if name == "project.json" else records
            older.writestr(name, "".join(json.dumps(record) + "\n" for record in records))
    return buffer.getvalue()


def test_an_archive_keeps_a_stream_and_its_priorities_and_one_of_format_2_still_opens(owner):
    project, worker = owner.project(1, stream=True), Person()
    worker.submit(worker.next(project))
    project.add([{"data": {"text": "urgent", "priority": "5"}}])
    contents = project.export("archive.zip")
    for archive, is_stream, first, version in (
        (contents, True, "urgent", "1"),
        (_as_format_2(contents), False, "text 0", ""),
    ):
        copy = _open(owner, archive)
        assert copy.row.stream == is_stream and Person().next(copy)["items"][0]["data"]["text"] == first
        assert copy.table("answers").instructions_version.tolist() == [version]
