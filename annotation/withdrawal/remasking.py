"""Masking copies that were made before a name was known."""

from collections.abc import Iterable

from django.db import transaction

from annotation.gold.drafts import Draft
from annotation.gold.outside_copies import mask_essays
from annotation.gold.versions import remasked, retire, versions_holding
from annotation.masking.masked_names import Roster, masked_title
from annotation.models import Dataset, Essay, Project, Pseudonym
from annotation.projects import lock_project, request_sync
from annotation.sharing.permission import lock_course
from essaygrade.courses.models import Course
from ml.text.sentences import Span


def mask_also(course: Course, names: Iterable[str]) -> None:
    for name in names:
        course.masked_names.get_or_create(text=name)
    remask_course(course)


def remask_course(course: Course) -> None:
    """Mask every copy of a course's text again.

    A frozen version that this changes is retired, and issued anew.
    """
    digest = Roster.of(course).digest
    outdated = list(course.datasets.exclude(masked_for=digest))
    if not outdated:
        return
    for project in Project.objects.filter(dataset__course=course):
        remask(project)
    with transaction.atomic():
        lock_course(course.pk)
        ours = Pseudonym.objects.filter(answer__question__assessment__course=course)
        # Projects before datasets, the order in which a freeze locks them.
        imported = Project.objects.filter(
            dataset__course=None, essays__code__in=ours.values("code")
        )
        for project in imported.distinct():
            lock_project(project)
            if mask_essays(project):
                request_sync(project, erase=True)
        for version in versions_holding(set(ours.values_list("code", flat=True))):
            draft = Draft.of(version)
            # What is only guessed from its looks is no reason to end a version that is cited.
            if remasked(version.dataset, draft.rows, detects=False) != draft.rows:
                retire(version, draft)
        for dataset in outdated:
            remask_title(dataset)
        course.datasets.update(masked_for=digest)


def remask_title(dataset: Dataset) -> None:
    if dataset.course:
        dataset.title = masked_title(dataset.course, dataset.title)
        dataset.save(update_fields=["title"])


def remask(project: Project) -> None:
    """Mask a project's essays again, if the roster has changed.

    It masks the copies, not the answers again, so a name that leaves the roster stays out.
    """
    roster = Roster.of(project.dataset.course) if project.dataset.course else None
    if roster is None or roster.digest == project.masked_for or project.is_ended:
        return
    remask_title(project.dataset)
    # Before the lock, since a large class takes seconds.
    essays = list(project.essays.all())
    masker = roster.masker((essay.text for essay in essays), project.prompt)
    masked = {
        one: masker.mask_essay(one.text, [Span(*span) for span in one.spans]) for one in essays
    }
    changed = {essay: new for essay, new in masked.items() if new.text != essay.text}
    with transaction.atomic():
        lock_project(project)
        is_whole = set(project.essays.values_list("pk", "text")) <= {(e.pk, e.text) for e in essays}
        for essay, (text, spans) in changed.items():
            unchanged = Essay.objects.filter(pk=essay.pk, text=essay.text)
            unchanged.update(text=text, spans=spans, is_outdated=True)
        prompt = masker.mask(project.prompt)
        if prompt != project.prompt:
            project.essays.update(is_outdated=True)
        request_sync(project, erase=bool(changed) or prompt != project.prompt)
        project.prompt, project.masked_for = prompt, roster.digest if is_whole else ""
        project.save(update_fields=["prompt", "masked_for"])
