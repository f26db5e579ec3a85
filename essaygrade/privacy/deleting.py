"""Deleting a course with all that it holds."""

from django.db.models import Q

from annotation.withdrawal.students import forget_course
from essaygrade.analysis.models import Analysis
from essaygrade.answers.api import delete_assessment
from essaygrade.answers.models import Answer
from essaygrade.courses import log
from essaygrade.courses.models import Course, Event, User
from essaygrade.grading.api import graders_of
from essaygrade.privacy.accounts import forget_accounts
from essaygrade.privacy.disk_and_caches import lock_course, overwriting


def delete_course(actor: User | None, course: Course, event: Event = Event.COURSE_DELETED) -> None:
    """Delete a course. Only its entries in the log remain."""
    with overwriting():
        lock_course(course)
        if not Course.objects.filter(pk=course.pk).exists():
            return
        answers = Answer.objects.filter(question__assessment__course=course).count()
        log.record(event, actor, course, answers=answers)
        members, listed = course.memberships.values("user"), course.people.values("user")
        users = list(User.objects.filter(Q(pk__in=members) | Q(pk__in=listed)))
        graders = [member.user for member in graders_of(course)]
        forget_course(course)
        # In parts, since Django loads the rows that it deletes.
        for assessment in course.assessments.all():
            Analysis.objects.filter(question__assessment=assessment).defer("vectors").delete()
            delete_assessment(assessment)
        Course.objects.filter(pk=course.pk).delete()
        forget_accounts(users, graders)


def is_title_of(course: Course, typed: str) -> bool:
    return typed.casefold().split() == course.title.casefold().split()
