"""Erasing one student. Classmates' answers, marks and feedback stay exactly as they are."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.sharing.identities import excluded_students
from essaygrade.answers.erased_rows import records_of
from essaygrade.core.errors import Refused
from essaygrade.courses import log, personal_data
from essaygrade.courses.models import Course, Event, Person, Student, User
from essaygrade.courses.tombstones import Who, remember_erased
from essaygrade.grading.api import graders_of
from essaygrade.privacy.accounts import forget_accounts
from essaygrade.privacy.disk_and_caches import lock_course, overwriting
from essaygrade.privacy.mentions import Mentions, MentionSearch
from essaygrade.privacy.preview import fingerprint
from essaygrade.privacy.records import StudentData, accounts_of, student_data_by_course
from lti.models import Identity


def erase_student(
    actor: User | None, tokens: Collection[str], courses: QuerySet[Course], confirmed: str
) -> None:
    """Erase a student from these courses. `confirmed` is the preview's `fingerprint`."""
    with overwriting():
        for held in student_data_by_course(tokens, courses):
            lock_course(held.course)
        by_course = student_data_by_course(tokens, courses)
        if fingerprint(by_course) != confirmed:
            raise Refused(
                _("This has changed since the preview. Nothing was erased; check it again.")
            )
        for held in by_course:
            _remember(held)
            log.record(Event.STUDENT_ERASED, actor, held.course, answers=held.answers.count())
        erase_student_data(by_course)


def erase_student_data(by_course: Collection[StudentData]) -> None:
    """Delete a student's rows and unused accounts, without logging it or leaving a tombstone."""
    users = {user for held in by_course for user in accounts_of(held)}
    graders = {member.user for held in by_course for member in graders_of(held.course)}
    for held in by_course:
        _erase(held)
    forget_accounts(users, graders)


def _remember(held: StudentData) -> None:
    identities = Identity.objects.filter(user__in=[one.user_id for one in held.members])
    records = [
        *(records_of(one)[0] for one in held.own),
        *map(Who.on_roster, held.leaving),
        *(Who(subject=one.subject, lms_id=one.lms_id) for one in identities),
        *(Who(one.key, one.name, one.email) for one in held.exclusions),
    ]
    is_excluded = not set(held.own).isdisjoint(excluded_students(held.course))
    remember_erased(held.course, records, had_withdrawn=is_excluded or bool(held.exclusions))


def _erase(held: StudentData) -> None:
    search = MentionSearch(held)
    copies, answers = search.copies(), dict(held.answers.values_list("pk", "question"))
    leaver = personal_data.Leaver(
        held.course,
        held.people,
        held.own,
        held.groups,
        exclusion_ids=[one.pk for one in held.exclusions],
        answer_ids=answers.keys(),
        question_ids={*answers.values(), *copies.question_ids},
        references=set().union(*copies.references.values()),
        labels=held.labels,
        blank=search.mentions.blank,
    )
    copies.remove()
    with personal_data.erasing(leaver):
        _leave_groups(held, search.mentions)
        Student.objects.filter(pk__in=[one.pk for one in held.own]).delete()
        Person.objects.filter(pk__in=[one.pk for one in held.leaving]).delete()
        held.course.memberships.filter(pk__in=[one.pk for one in held.members]).delete()


def _leave_groups(held: StudentData, mentions: Mentions) -> None:
    """The work stays for the other members, but a group may have been named after this one."""
    lms_ids = {one.lms_id for one in held.people}
    for group in held.groups:
        group.people.remove(*held.people)
        if group.key in lms_ids or mentions.are_in(group.key):
            group.key = f"group-{group.pk}"
        group.name = mentions.blank(group.name)
        group.email = "" if mentions.are_in(group.email) else group.email
        group.lost_member = True
        group.save()
