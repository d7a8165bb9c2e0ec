"""What only grouping projects can do.

A program may give a cluster by its name, as `cluster`. Pages also send its lasting `cluster_id`, which then decides,
and the `version` that they showed.
"""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Invalid, Stale
from tasks_app.kinds.actions import Action
from tasks_app.kinds.choice.kind import Choice
from tasks_app.kinds.grouping import editing
from tasks_app.kinds.grouping.clusters import LONGEST_NAME, Clusters
from tasks_app.models import Item, Project
from tasks_app.services.imports.copying import duplicate_project, item_converter
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.results import review
from tasks_app.services.work import label_changes, queue


class NameField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(max_length=LONGEST_NAME, error_messages={"required": gettext_lazy("Give the cluster a name.")})

    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())


class ItemsField(forms.Field):
    """Items' keys: a list, or just one."""

    widget = forms.MultipleHiddenInput
    default_error_messages = {"required": gettext_lazy("Tick some items first.")}

    def to_python(self, value: Any) -> list[str]:
        if value in self.empty_values:
            return []
        return [str(key) for key in value] if isinstance(value, list) else [str(value)]


class ClusterAction(Action):
    """An edit of the latest run's clusters, which is stored whole or not at all."""

    clusters: Clusters

    def perform(self, **values: Any) -> None:
        with project_lock(self.project) as project:
            self.clusters = Clusters(project, self.get_latest_run())
            self.edit(**values)
            editing.save(self.clusters)
            queue.note_new_evidence(project)
            label_changes.note(project)

    def edit(self, **values: Any) -> None:
        raise NotImplementedError

    def find_cluster(self, field: str) -> str:
        """Find the present name of the cluster that the field, or the field for its id, gives."""
        clusters, sizes = self.clusters, self.clusters.count_members()
        given, cluster_id = self.cleaned_data[field], self.cleaned_data[f"{field}_id"]
        if not given and not cluster_id:
            raise Invalid(_("Choose a cluster first."), field=field)
        if cluster_id:
            name = self._follow_id(cluster_id, given or cluster_id, sizes)
        elif given in sizes:
            name = given
        elif given in clusters.found and clusters.found[given].is_proposed and not clusters.get_version(given):
            name = self._follow_id(given, given, sizes)  # A program may know it by its number alone.
        else:
            raise Invalid(_("There is no cluster “%(name)s”.") % {"name": given}, field=field)
        self.details[field] = name
        return name

    def _follow_id(self, cluster_id: str, seen_name: str, sizes: dict[str, int]) -> str:
        name = self.clusters.get_name(cluster_id)
        if self.clusters.follow_merges(cluster_id) != cluster_id:
            message = _("“%(name)s” has been merged into “%(other)s”.")
            raise Stale([message % {"name": self.clusters.edits[cluster_id].name, "other": name}])
        if name not in sizes:
            message = _("The cluster “%(name)s” is gone: its items have been moved, or regrouped by a newer run.")
            raise Stale([message % {"name": seen_name}])
        return name

    def find_unchanged_cluster(self) -> str:
        """Find the cluster, and refuse if it was edited since the page showed it."""
        seen_name, version = self.cleaned_data["cluster"], self.cleaned_data["version"]
        name = self.find_cluster("cluster")
        if version is not None and version != self.clusters.get_version(self.clusters.get_id(name)):
            message = _("“%(seen)s” has been edited. Its name is now “%(name)s”, and its size is %(count)d.")
            details = {"seen": seen_name or name, "name": name, "count": self.clusters.count_members()[name]}
            raise Stale([message % details])
        return name

    def move_items(self, keys: list[str], name: str) -> None:
        """Give each item a verdict. These may add to the edits, so `clusters` is read again."""
        project = self.clusters.project
        for item in [self.get_item(key) for key in keys]:
            review.give_verdict(project, self.user, item, {"label": name})
        project.refresh_from_db(fields=["curation"])
        self.clusters = Clusters(project, self.clusters.run)


def _refuse_taken_name(name: str) -> Conflict:
    message = _("There is a cluster “%(name)s” already. Choose another name, or merge the two.")
    return Conflict(message % {"name": name}, field="name")


class Rename(ClusterAction):
    """Name a cluster. Given by name alone, it is merged into any cluster that has the new name."""

    sentence = gettext_lazy("Renamed the cluster “%(cluster)s” to “%(name)s”.")
    cluster = forms.CharField(required=False)
    name = NameField()
    cluster_id = forms.CharField(required=False)
    version = forms.IntegerField(required=False)

    def edit(self, **values: Any) -> None:
        name, new_name = self.find_unchanged_cluster(), values["name"]
        if new_name == name or new_name not in self.clusters.count_members():
            editing.rename(self.clusters, name, new_name)
        elif values["cluster_id"]:
            raise _refuse_taken_name(new_name)
        else:
            editing.merge(self.clusters, name, new_name)


class Merge(ClusterAction):
    sentence = gettext_lazy("Merged the cluster “%(cluster)s” into “%(into)s”.")
    cluster = forms.CharField(required=False)
    into = forms.CharField(required=False)
    cluster_id = forms.CharField(required=False)
    into_id = forms.CharField(required=False)
    version = forms.IntegerField(required=False)

    def edit(self, **values: Any) -> None:
        name, into = self.find_unchanged_cluster(), self.find_cluster("into")
        if name == into:
            raise Invalid(_("Choose another cluster to merge it into."), field="into")
        editing.merge(self.clusters, name, into)


class UndoMerge(ClusterAction):
    """Part a cluster from the one that it was merged into. Its name is the one that it had before."""

    sentence = gettext_lazy("Undid the merge of the cluster “%(cluster)s”.")
    cluster = forms.CharField(required=False)
    cluster_id = forms.CharField(required=False)
    into_id = forms.CharField(required=False)

    def edit(self, **values: Any) -> None:
        merged = {each: edit for each, edit in self.clusters.edits.items() if edit.merged_into}
        named = [each for each, edit in merged.items() if edit.name == values["cluster"]]
        if not values["cluster_id"] and len(named) > 1:
            raise Invalid(_("Several merged clusters had that name. Give its cluster_id."), field="cluster")
        cluster_id = values["cluster_id"] or next(iter(named), "")
        if cluster_id not in merged:
            message = _("“%(name)s” is not merged into another cluster.")
            raise Conflict(message % {"name": values["cluster"] or cluster_id}, field="cluster")
        edit = merged[cluster_id]
        if values["into_id"] not in ("", edit.merged_into):
            message = _("“%(name)s” has been merged into “%(other)s”.")
            raise Stale([message % {"name": edit.name, "other": self.clusters.get_name(cluster_id)}])
        self.details["cluster"] = edit.name
        editing.undo_merge(self.clusters, cluster_id)


class Move(ClusterAction):
    sentence = gettext_lazy("Moved items to the cluster “%(cluster)s”.")
    items = ItemsField()
    cluster = forms.CharField(required=False)
    cluster_id = forms.CharField(required=False)

    def edit(self, **values: Any) -> None:
        self.move_items(values["items"], self.find_cluster("cluster"))


class Split(ClusterAction):
    """Make a new cluster of some items."""

    sentence = gettext_lazy("Split off the new cluster “%(name)s”.")
    items = ItemsField()
    name = NameField()

    def edit(self, **values: Any) -> None:
        keys, name, members = values["items"], values["name"], self.clusters.list_members()
        if name in members:
            raise _refuse_taken_name(name)
        for source, its_keys in members.items():
            if not set(keys).isdisjoint(its_keys):
                editing.fix_name(self.clusters, source).version += 1
        editing.add_cluster(self.clusters, name)
        self.clusters.save_edits()
        self.move_items(keys, name)


class MakeChoiceProject(Action):
    sentence = gettext_lazy("Made a multiple-choice project of the clusters.")

    def perform(self, **values: Any) -> Project:
        options = sorted(Clusters(self.project, self.get_latest_run()).count_members())
        if len(options) < 2:
            raise Conflict(_("It takes at least two clusters to choose from."))
        title = (_("%(title)s: choices") % {"title": self.project.title})[:200]
        settings = {"question": _("Which group does this belong to?"), "options": options}
        changes = {"kind": Choice.name, "title": title, "settings": settings, "instructions": ""}
        return duplicate_project(self.project, self.user, without_gold, **changes)


@item_converter("without_gold")
def without_gold(source: Project, items: list[Item]) -> list[Item]:
    for item in items:
        item.gold = None
    return items
