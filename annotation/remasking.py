"""Masking copies that were made before a name was known."""

from collections.abc import Iterable

from django.db import transaction

from annotation.models import Essay, Project
from annotation.projects import lock_project, request_sync
from annotation.rosters import Roster
from essaygrade.courses.models import Course
from ml.text.languages import detect_language
from ml.text.sentences import Span


@transaction.atomic
def mask_also(course: Course, names: Iterable[str]) -> None:
    for name in names:
        course.masked_names.get_or_create(text=name)
    for project in Project.objects.filter(dataset__course=course, is_ended=False):
        remask(project)


def remask(project: Project) -> None:
    """It masks the copies, not the answers again, so a name that leaves the roster stays out."""
    roster = Roster.of(project.dataset.course) if project.dataset.course else None
    if roster is None or roster.digest == project.masked_for:
        return
    with transaction.atomic():
        lock_project(project)
        essays = list(project.essays.all())
        masker = roster.masker(detect_language(essay.text for essay in essays))
        changed = []
        for essay in essays:
            masked = masker.mask_essay(essay.text, [Span(*span) for span in essay.spans])
            if masked.text != essay.text:
                essay.text, essay.spans, essay.is_outdated = *masked, True
                changed.append(essay)
        Essay.objects.bulk_update(changed, ["text", "spans", "is_outdated"])
        project.prompt, project.masked_for = masker.mask(project.prompt), roster.digest
        project.save(update_fields=["prompt", "masked_for"])
        if changed:
            request_sync(project, erase=True)
