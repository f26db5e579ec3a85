"""The recurring check of the courses that share for research.

A roster match or a later upload can show that shared text must be withdrawn or masked.
"""

from django.conf import settings

from annotation.job_kinds import UPKEEP_JOB
from annotation.withdrawal.remasking import remask_course
from annotation.withdrawal.students import erase_excluded
from essaygrade.courses.models import Course
from essaygrade.jobs.api import enqueue_due
from essaygrade.jobs.tasks import Run


def watch_courses() -> None:
    sharing = Course.objects.filter(datasets__shares__isnull=False).values_list("pk", flat=True)
    enqueue_due(UPKEEP_JOB, set(sharing), settings.SYNC_SECONDS)


def keep_up(run: Run) -> None:
    run.forget_earlier_jobs()
    for course in Course.objects.filter(pk=run.job.subject_id):
        erase_excluded(course)
        remask_course(course)
