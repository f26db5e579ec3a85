"""Keeping students out of research, and erasing what had been copied of their work.

Their answers and marks in the course stay: grades depend on those.
"""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from annotation.gold.versions import retire_versions_holding
from annotation.models import (
    Dataset,
    Essay,
    Exclusion,
    Project,
    Pseudonym,
    SentenceVectors,
    Share,
    Version,
)
from annotation.projects import lock_project, request_sync, sync_job
from annotation.sharing.identities import Identity, excluded_students
from annotation.sharing.permission import lock_course
from essaygrade.courses import log
from essaygrade.courses.models import Course, Event, Student, User
from essaygrade.jobs.models import Job

_CODES_AT_ONCE = 500


@transaction.atomic
def exclude_students(actor: User, course: Course, students: Collection[Student]) -> None:
    """Keep students out of research.

    It holds for the whole course, later uploads included, and withdraws what was shared.
    """
    lock_course(course.pk)
    for student in students:
        people = Identity.of(student).people
        course.exclusions.get_or_create(
            student=student,
            defaults={
                "key": student.key,
                "name": student.name,
                "email": student.email,
                # Excluding a group's work does not speak for each member's own.
                "people": sorted(people) if len(people) == 1 else [],
                "excluded_by": actor,
            },
        )
    erase_excluded(course)
    log.record(Event.RESEARCH_EXCLUDED, actor, course, students=len(students))


def include_again(exclusion: Exclusion) -> None:
    """Lift an exclusion.

    Their work is shared afresh, under new pseudonyms, at the next sending or freezing.
    """
    exclusion.delete()


def copies_of(students: Collection[Student]) -> QuerySet[Pseudonym]:
    return Pseudonym.objects.filter(answer__student__in=students)


def erase_excluded(course: Course) -> None:
    copies = copies_of(excluded_students(course))
    if copies.exists():
        with transaction.atomic():
            lock_course(course.pk)
            erase_copies(copies)


@transaction.atomic
def end_research(share: Share) -> None:
    """Withdraw every answer to the question, and delete its project here and in Label Studio."""
    dataset = share.dataset
    lock_course(dataset.course_id)
    erase_copies(Pseudonym.objects.filter(answer__question=share.question_id))
    share.delete()
    end_project(dataset)


def end_project(dataset: Dataset) -> None:
    """Delete a dataset's project here. Its row waits until Label Studio has deleted it too."""
    if project := Project.objects.filter(dataset=dataset).first():
        project.essays.all().delete()
        project.spellings.all().delete()
        project.labels.all().delete()
        Project.objects.filter(pk=project.pk).update(is_ended=True, prompt="", findings=[])
        if request_sync(project, erase=True):
            return
        project.delete()
    forget_if_empty(dataset)


@transaction.atomic
def give_up_remote(project: Project) -> None:
    """Record that a project was deleted by hand, on a server that is no longer connected."""
    if project.is_ended:
        project.delete()
        forget_if_empty(project.dataset)
    else:
        forgotten = {"server_url": "", "remote_id": None, "is_missing": True, "must_erase": False}
        Project.objects.filter(pk=project.pk).update(**forgotten)


def forget_if_empty(dataset: Dataset) -> None:
    if not (dataset.shares.exists() or dataset.versions.exists()):
        dataset.delete()


def erase_copies(pseudonyms: QuerySet[Pseudonym]) -> None:
    """Erase these answers' research copies.

    By code and everywhere, since a researcher may have imported an export again.
    """
    codes = list(pseudonyms.values_list("code", flat=True))
    if not codes:
        return
    pseudonyms.update(answer=None)
    batches = [
        codes[start : start + _CODES_AT_ONCE] for start in range(0, len(codes), _CODES_AT_ONCE)
    ]
    for project in {p for some in batches for p in Project.objects.filter(essays__code__in=some)}:
        lock_project(project)
        for some in batches:
            Essay.objects.filter(project=project, code__in=some).delete()
        SentenceVectors.objects.filter(project=project).delete()
        request_sync(project, erase=True)
    retire_versions_holding(set(codes))


def forget_course(course: Course) -> None:
    """End a course's research use. Only a project's bare row waits for Label Studio."""
    # First, or the withdrawal would issue successors to them.
    Version.objects.filter(dataset__course=course).delete()
    erase_copies(Pseudonym.objects.filter(answer__question__assessment__course=course))
    for share in Share.objects.filter(question__assessment__course=course):
        end_research(share)
    Project.objects.filter(dataset__course=course).update(guidelines="")
    for dataset in course.datasets.filter(project=None):
        forget_if_empty(dataset)
    course.datasets.update(title="—", licence="", credit="")


def awaiting_erasure(courses: QuerySet[Course] | None = None) -> list[tuple[Project, Job | None]]:
    """The projects whose text is erased here and not yet in Label Studio, with the last try."""
    projects = Project.objects.filter(must_erase=True).select_related("dataset")
    projects = projects if courses is None else projects.filter(dataset__course__in=courses)
    return [(project, sync_job(project)) for project in projects]
