"""A project's labels. Annotations keep the names that were ticked, and are read through here."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.label_studio.tasks import NONE, LabelPath
from annotation.models import GoldDecision, Label, Project, Spelling
from annotation.projects import lock_project, request_sync
from essaygrade.core.errors import Refused
from essaygrade.core.wording import clean_label

MAX_NAME_LENGTH = 200


class Codebook:
    """A project's labels, as they were when read.

    Letter case and spacing never tell two labels apart.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.labels = {label.pk: label for label in project.labels.all()}
        self._spellings = {one.text.casefold(): one for one in project.spellings.all()}

    def find(self, text: str) -> Label | None:
        spelling = self._spellings.get(text.casefold())
        return self.labels.get(spelling.label_id or 0) if spelling else None

    def knows(self, text: str) -> bool:
        return text.casefold() in self._spellings

    def names(self, spellings: Iterable[str]) -> frozenset[str]:
        return frozenset(label.name for label in map(self.find, spellings) if label)

    def parents(self) -> dict[str, str]:
        nested = (one for one in self.labels.values() if one.parent_id)
        return {one.name: self.labels[one.parent_id or 0].name for one in nested}

    def outline(self) -> list[Label]:
        """The labels by name, each followed by those nested in it."""
        parents = self.parents()
        return sorted(
            self.labels.values(),
            key=lambda one: (
                parents.get(one.name, one.name).casefold(),
                one.name in parents,
                one.name.casefold(),
            ),
        )

    def learn(self, path: LabelPath) -> str | None:
        """The spelling for what was ticked, which becomes a label if it is new. Needs the lock."""
        steps = list(filter(None, map(clean_label, path)))
        text = " / ".join(steps)
        if not text or text.casefold() == NONE:
            return None
        if not self.knows(text):
            top = self.find(self.learn(tuple(steps[:1])) or "") if steps[1:] else None
            self.add(text, parent_id=(top.parent_id or top.pk) if top else None)
        return text

    def add(self, name: str, description: str = "", parent_id: int | None = None) -> Label:
        label = self.project.labels.create(name=name, description=description, parent_id=parent_id)
        self.labels[label.pk] = label
        self.spell(name, label)
        return label

    def spell(self, text: str, label: Label) -> None:
        spelling = self._spellings.setdefault(text.casefold(), Spelling(project=self.project))
        spelling.text, spelling.label = text, label
        spelling.save()


def create_label(project: Project, name: str, description: str = "") -> Label:
    with _changing(project) as codebook:
        return codebook.add(_free_name(codebook, name, None), clean_label(description))


def change_label(label: Label, name: str, description: str, parent_id: int | None) -> None:
    """Rename, describe or nest a label.

    The old name goes on meaning this label, since Label Studio never rewrites annotations, and
    its bulk rename misses sentences.
    """
    with _changing(label.project) as codebook:
        label = _current(codebook, label.pk)
        parent = _current(codebook, parent_id) if parent_id else None
        if parent and (parent == label or parent.parent_id or label.children.exists()):
            raise Refused(_("Labels nest one level deep, each in another label."))
        label.name, label.description = _free_name(codebook, name, label), clean_label(description)
        label.parent = parent
        label.save()
        codebook.spell(label.name, label)


def merge_label(label: Label, into_id: int) -> None:
    with _changing(label.project) as codebook:
        label, target = _current(codebook, label.pk), _current(codebook, into_id)
        if label == target:
            raise Refused(_("Choose another label to merge it into."))
        if target.parent_id == label.pk:
            target.parent = None
        target.description = target.description or label.description
        target.save()
        label.children.update(parent=target.parent_id or target.pk)
        label.spellings.update(label=target)
        label.delete()


def drop_label(label: Label) -> None:
    """Drop a label. Its uses stop counting, until its name is restored."""
    with _changing(label.project) as codebook:
        _current(codebook, label.pk).delete()


def restore_spelling(spelling: Spelling) -> Label:
    """Make a merged, dropped or former name a label again, with the sentences ticked under it."""
    with _changing(spelling.project) as codebook:
        label = codebook.find(spelling.text)
        if label and label.name.casefold() == spelling.text.casefold():
            return label
        # They were decided as if this name meant something else.
        for decision in GoldDecision.objects.filter(essay__project=spelling.project):
            ticked = {text.casefold() for some in decision.basis.values() for text in some or ()}
            if spelling.text.casefold() in ticked:
                GoldDecision.objects.filter(pk=decision.pk).update(basis={})
        return codebook.add(spelling.text)


@contextmanager
def _changing(project: Project) -> Iterator[Codebook]:
    with transaction.atomic():
        lock_project(project)
        yield Codebook(project)
        request_sync(project)


def _current(codebook: Codebook, label_id: int) -> Label:
    if label_id not in codebook.labels:
        raise Refused(_("That label has been merged or dropped. Reload the page."))
    return codebook.labels[label_id]


def _free_name(codebook: Codebook, name: str, label: Label | None) -> str:
    name = clean_label(name)
    if label and name == label.name:
        return name
    if not 0 < len(name) <= MAX_NAME_LENGTH or name.casefold() == NONE:
        raise Refused(_("Give it a name of up to 200 characters, other than “(none)”."))
    owner = codebook.find(name)
    if owner and not label:
        raise Refused(_("That label already exists, as “%(label)s”.") % {"label": owner.name})
    if owner and owner != label:
        raise Refused(
            _("“%(name)s” already means the label “%(label)s”. Merge the two instead.")
            % {"name": name, "label": owner.name}
        )
    if codebook.knows(name) and not owner:
        raise Refused(_("“%(name)s” was dropped. Restore it instead.") % {"name": name})
    return name
