"""Erasing one student. Classmates' answers, marks and feedback stay exactly as they are."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.sharing.identities import excluded_students
from essaygrade.answers.erased import records_of
from essaygrade.core.errors import Refused
from essaygrade.courses import log, personal_data
from essaygrade.courses.erased import Who, remember_erased
from essaygrade.courses.models import Course, Event, Person, Student, User
from essaygrade.grading.api import graders_of
from essaygrade.privacy.accounts import forget_accounts
from essaygrade.privacy.disk_and_caches import lock_course, overwriting
from essaygrade.privacy.mentions import Mentions, Traces
from essaygrade.privacy.preview import fingerprint
from essaygrade.privacy.records import StudentData, accounts_of, holdings_of
from lti.models import Identity


def erase_student(
    actor: User | None, tokens: Collection[str], courses: QuerySet[Course], confirmed: str
) -> None:
    """From those of the courses that have them. `confirmed` is the preview's `fingerprint`."""
    with overwriting():
        for holding in holdings_of(tokens, courses):
            lock_course(holding.course)
        holdings = holdings_of(tokens, courses)
        if fingerprint(holdings) != confirmed:
            raise Refused(
                _("This has changed since the preview. Nothing was erased; check it again.")
            )
        for holding in holdings:
            _remember(holding)
            log.record(Event.STUDENT_ERASED, actor, holding.course, answers=holding.answers.count())
        erase_holdings(holdings)


def erase_holdings(holdings: Collection[StudentData]) -> None:
    users = {user for holding in holdings for user in accounts_of(holding)}
    graders = {member.user for holding in holdings for member in graders_of(holding.course)}
    for holding in holdings:
        _erase(holding)
    forget_accounts(users, graders)


def _remember(holding: StudentData) -> None:
    identities = Identity.objects.filter(user__in=[one.user_id for one in holding.members])
    records = [
        *(records_of(one)[0] for one in holding.own),
        *map(Who.on_roster, holding.leaving),
        *(Who(subject=one.subject, lms_id=one.lms_id) for one in identities),
        *(Who(one.key, one.name, one.email) for one in holding.exclusions),
    ]
    is_excluded = not set(holding.own).isdisjoint(excluded_students(holding.course))
    remember_erased(holding.course, records, had_withdrawn=is_excluded or bool(holding.exclusions))


def _erase(holding: StudentData) -> None:
    traces = Traces(holding)
    copies, answers = traces.copies(), dict(holding.answers.values_list("pk", "question"))
    leaver = personal_data.Leaver(
        holding.course,
        holding.people,
        holding.own,
        holding.groups,
        exclusion_ids=[one.pk for one in holding.exclusions],
        answer_ids=answers.keys(),
        question_ids={*answers.values(), *copies.question_ids},
        references=set().union(*copies.references.values()),
        labels=holding.labels,
        blank=traces.mentions.blank,
    )
    copies.remove()
    with personal_data.erasing(leaver):
        _leave_groups(holding, traces.mentions)
        Student.objects.filter(pk__in=[one.pk for one in holding.own]).delete()
        Person.objects.filter(pk__in=[one.pk for one in holding.leaving]).delete()
        holding.course.memberships.filter(pk__in=[one.pk for one in holding.members]).delete()


def _leave_groups(holding: StudentData, mentions: Mentions) -> None:
    """The work stays for the other members, but a group may have been named after this one."""
    lms_ids = {one.lms_id for one in holding.people}
    for group in holding.groups:
        group.people.remove(*holding.people)
        if group.key in lms_ids or mentions.are_in(group.key):
            group.key = f"group-{group.pk}"
        group.name = mentions.blank(group.name)
        group.email = "" if mentions.are_in(group.email) else group.email
        group.lost_member = True
        group.save()
