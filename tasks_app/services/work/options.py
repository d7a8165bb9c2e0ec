"""Renaming, merging, adding and dropping a project's options, for any kind that has some.

No stored answer, gold or verdict is rewritten. `Project.former_options` says which option an old name now counts
as, and the kind reads answers through it. So a change takes one write, cannot miss an answer that is on its way,
and is undone by offering the old name again.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from tasks_app.errors import Conflict, Invalid
from tasks_app.exchange.errors import excerpt, quote_names
from tasks_app.kinds import Kind, kind_of
from tasks_app.models import Job, Project, User
from tasks_app.services.ops import audit
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.work import chosen_options, label_changes, onboarding

MOST_NOTICES = 20
OPTIONS_CHANGED = audit.declare("options changed", lambda details: " ".join(_describe_changes(details)))


class Option(NamedTuple):
    name: str
    uses: int
    """How often answers, gold and verdicts choose it, under any of its names."""
    former_names: list[str]


def get_kind_with_options(project: Project) -> Kind:
    if not (kind := kind_of(project)).has_options:
        raise Invalid(_("This kind of project has no options."))
    return kind


def list_options(project: Project) -> list[Option]:
    kind = get_kind_with_options(project)
    uses, former_names = chosen_options.count_quickly(kind), dict[str, list[str]]()
    for name, option in sorted(project.former_options.items()):
        former_names.setdefault(option, []).append(name)
    return [
        Option(name, sum(uses[each] for each in [name, *former_names.get(name, [])]), former_names.get(name, []))
        for name in kind.list_own_options()
    ]


def change_options(
    project: Project, user: User, rename: Mapping[str, str], add: Sequence[str], drop: Sequence[str]
) -> list[str]:
    """Make the changes together, and return notices of them. Renaming an option to another's name merges the two."""
    with project_lock(project) as current:
        before = get_kind_with_options(current)
        options = before.list_own_options()
        asked = {*rename, *drop}
        rename = before.labels.spread_renames(_list_renames_to_do(before, rename))
        drop = before.labels.list_within(set(options).intersection(drop))
        dropped, renamed = set(drop), {*rename, *rename.values()}
        if both := [name for name in drop if name in renamed]:
            raise Invalid(_("%(options)s cannot be dropped and renamed at once.") % {"options": quote_names(both)})
        staying = {name for name in before.labels.options if name not in rename}
        kept = dict.fromkeys(rename.get(n, n) for n in options if n not in dropped and rename.get(n) not in staying)
        add = [name for name in dict.fromkeys(map(before.labels.tidy, add)) if name not in kept]
        if not (rename or add or drop):
            return []
        changes = _classify_changes(current, rename, staying, add, asked) | {"dropped": [n for n in drop if n in asked]}
        settings = before.replace_options([*kept, *add], rename)
        current.settings = before.settings_form.cleaned(settings)
        current.former_options = {name: rename.get(now, now) for name, now in current.former_options.items()} | rename
        _check_names_keep_their_meaning(current, restored=set(add) - set(rename))
        settle_options(before, current)
        current.illustrations = [
            each | {"caption": rename[each["caption"]]} if each.get("caption") in rename else each
            for each in current.illustrations
        ]
        current.revision += 1
        current.save(update_fields=["settings", "former_options", "illustrations", "revision"])
        label_changes.note(current)
        audit.record(OPTIONS_CHANGED, user, project, **changes)
        if changes["merged"]:
            onboarding.mark_failed_tests_again(current.workers.all(), user)
    return _describe_changes(changes)


def _list_renames_to_do(kind: Kind, rename: Mapping[str, str]) -> dict[str, str]:
    """Leave out what is done already, and refuse an option that is no longer there."""
    options, to_do = kind.list_own_options(), dict[str, str]()
    offered = set(options)
    for old, new in zip(rename, map(kind.labels.tidy, rename.values()), strict=True):
        if not new:
            raise Invalid(_("An option needs a name."), field="rename")
        if old in offered:
            to_do |= {old: new} if new != old else {}
        elif kind.labels.follow(old) != new:
            message = _("“%(label)s” is not an option. The options are %(options)s.")
            raise Invalid(message % {"label": excerpt(old), "options": quote_names(options)}, field="rename")
    return to_do


def _check_names_keep_their_meaning(project: Project, restored: Collection[str]) -> None:
    """A name cannot stand for one option in old answers, and for another in new ones."""
    kind = kind_of(project)
    reused = [name for name in kind.labels.options if kind.labels.follow(name) != name and name not in restored]
    uses = chosen_options.count_exactly(kind) if reused else Counter()
    if taken := [name for name in reused if uses[name]]:
        message = _("Earlier answers mean another option by %(options)s. Choose another name.")
        raise Invalid(message % {"options": quote_names(taken)}, field="rename")


def settle_options(before: Kind, project: Project) -> None:
    """Fit `former_options` to the project's new settings, in memory. Refuse them if an option in use has gone."""
    labels, offered = before.labels, set(before.list_options(project.settings))
    former = project.former_options.items()
    project.former_options = {name: now for name, now in former if name not in offered and now in offered}
    known = {*offered, *project.former_options}
    gone = [name for name in (*labels.options, *labels.former) if name not in known]
    if not gone:
        return
    if project.jobs.filter(state__in=Job.UNFINISHED, visible=True, arguments__has_key="imports").exists():
        raise Conflict(_("An import is adding gold or answers. Drop the option once it has finished."))
    uses = chosen_options.count_exactly(before)
    if in_use := list(dict.fromkeys(labels.follow(name) for name in gone if uses[name])):
        message = _(
            "Answers, gold or verdicts choose %(options)s, so these must stay. "
            "They can be renamed or merged on the page for options."
        )
        raise Invalid(message % {"options": quote_names(in_use)}, field="settings")


def _classify_changes(
    project: Project, rename: Mapping[str, str], staying: Collection[str], add: Sequence[str], asked: Collection[str]
) -> dict[str, Any]:
    """What only follows from the changes that were `asked` for is left out."""
    targets = Counter([*staying, *rename.values()])
    rename = {old: new for old, new in rename.items() if old in asked}
    return {
        "renamed": {old: new for old, new in rename.items() if targets[new] == 1},
        "merged": {old: new for old, new in rename.items() if targets[new] > 1},
        "restored": [name for name in add if name in project.former_options],
        "added": [name for name in add if name not in project.former_options],
    }


def _describe_changes(changes: Mapping[str, Any]) -> list[str]:
    pairs = {"renamed": _("“%(old)s” is now called “%(new)s”."), "merged": _("“%(old)s” is merged into “%(new)s”.")}
    singles = {
        "restored": _("“%(name)s” is back, with the answers that chose it."),
        "added": _("“%(name)s” is added."),
        "dropped": _("“%(name)s” is dropped."),
    }
    notices = [
        *(text % {"old": old, "new": new} for what, text in pairs.items() for old, new in changes[what].items()),
        *(text % {"name": name} for what, text in singles.items() for name in changes[what]),
    ]
    if len(notices) > MOST_NOTICES:
        notices[MOST_NOTICES:] = [_("Further changes: %(count)d.") % {"count": len(notices) - MOST_NOTICES}]
    return notices
