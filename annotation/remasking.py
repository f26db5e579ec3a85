"""Masking copies that were made before a name was known."""

from collections.abc import Iterable

from django.db import transaction

from annotation.models import Dataset, Essay, Project
from annotation.projects import lock_project, request_sync
from annotation.rosters import Roster, masker_for
from essaygrade.courses.models import Course
from ml.text.languages import detect_language
from ml.text.sentences import Span


def mask_also(course: Course, names: Iterable[str]) -> None:
    for name in names:
        course.masked_names.get_or_create(text=name)
    for dataset in course.datasets.all():
        remask_title(dataset)
    for project in Project.objects.filter(dataset__course=course):
        remask(project)


def remask_title(dataset: Dataset) -> None:
    if dataset.course:
        dataset.title = masker_for(dataset.course, [dataset.title]).mask(dataset.title)[:200]
        dataset.save(update_fields=["title"])


def remask(project: Project) -> None:
    """It masks the copies, not the answers again, so a name that leaves the roster stays out."""
    roster = Roster.of(project.dataset.course) if project.dataset.course else None
    if roster is None or roster.digest == project.masked_for or project.is_ended:
        return
    remask_title(project.dataset)
    # Before the lock, since a large class takes seconds.
    essays = list(project.essays.all())
    masker = roster.masker(detect_language(essay.text for essay in essays))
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
