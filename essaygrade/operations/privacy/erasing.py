"""Erasing one student. Classmates' answers, marks and feedback stay exactly as they are."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from annotation.forgetting import forget_references, forgetting_students
from essaygrade.analysis.api import ANALYSIS_JOB, request_analysis
from essaygrade.analysis.models import Analysis, EncodedText, Reading
from essaygrade.answers.models import Question
from essaygrade.courses import log
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Course, Event, Person, Student, User
from essaygrade.courses.roster import keep_off_roster
from essaygrade.grading.models import (
    DECISIONS,
    Action,
    Audit,
    Delivery,
    Edit,
    Placement,
    Release,
)
from essaygrade.grading.outbox import delivered
from essaygrade.grading.team import graders_of
from essaygrade.jobs.models import PATIENT_KINDS
from essaygrade.operations.privacy.accounts import forget_accounts
from essaygrade.operations.privacy.preview import fingerprint
from essaygrade.operations.privacy.records import Holding, accounts_of, holdings_of
from essaygrade.operations.privacy.residue import hold_still, overwriting
from essaygrade.operations.privacy.traces import Mentions, Traces
from lti.models import Identity, Source, Submission


def erase_student(
    actor: User | None, tokens: Collection[str], courses: QuerySet[Course], confirmed: str
) -> None:
    """From those of the courses that have them. `confirmed` is the preview's `fingerprint`."""
    with overwriting():
        for holding in holdings_of(tokens, courses):
            hold_still(holding.course)
        holdings = holdings_of(tokens, courses)
        if fingerprint(holdings) != confirmed:
            raise Refused(
                _("This has changed since the preview. Nothing was erased; check it again.")
            )
        users = {user for holding in holdings for user in accounts_of(holding)}
        graders = {member.user for holding in holdings for member in graders_of(holding.course)}
        for holding in holdings:
            answers = holding.answers.count()
            _erase(holding)
            log.record(Event.STUDENT_ERASED, actor, holding.course, answers=answers)
        forget_accounts(users, graders)


@transaction.atomic
def readmit_erased(actor: User | None, course: Course) -> None:
    """All of them, since nothing says which is who. The next roster and pull then have them."""
    if count := course.erased_people.all().delete()[0]:
        log.record(Event.ERASED_READMITTED, actor, course, students=count)


def _erase(holding: Holding) -> None:
    course, traces = holding.course, Traces(holding)
    copies, labels = traces.copies(), holding.labels
    answers = dict(holding.answers.values_list("pk", "question"))
    copies.remove()
    forget_references(course, set().union(*copies.references.values()))
    names = {one for one in labels if "@" not in one}
    with forgetting_students(course, [*holding.own, *holding.groups], holding.exclusions, names):
        _leave_groups(holding, traces.mentions)
        _clear_notes(holding, traces.mentions)
        _free_classmates(course, answers.keys())
        _discard_suggestions(course, {*answers.values(), *copies.question_ids})
        actions = _actions_on(answers.keys())
        Student.objects.filter(pk__in=[one.pk for one in holding.own]).delete()
        _close_emptied(actions)
        _leave_course(holding)


def _leave_groups(holding: Holding, mentions: Mentions) -> None:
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
        for row in group.deliveries.all():
            row.label = mentions.blank(row.label)
            row.save(update_fields=["label"])
        for submission in Submission.objects.filter(student=group):
            attempt = submission.attempt
            submission.attempt = {key: attempt[key] for key in attempt if key not in lms_ids}
            submission.save(update_fields=["attempt"])


def _clear_notes(holding: Holding, mentions: Mentions) -> None:
    """What pulls, previews and failed jobs have written down about them."""
    course, gone = holding.course, {one.pk for one in holding.own}
    for source in Source.objects.filter(course=course):
        for name in ("replaceable", "withheld", "kept"):
            setattr(source, name, [pk for pk in getattr(source, name) if pk not in gone])
        source.save(update_fields=["replaceable", "withheld", "kept"])
    for release in Release.objects.filter(assessment__course=course):
        release.notes = [mentions.blank(note) for note in release.notes]
        release.save(update_fields=["notes"])
    # An unforeseen error's message can quote any part of an answer.
    for job in course.jobs.exclude(error=""):
        job.error = _("The reason was removed when a student's data was erased.")
        job.save(update_fields=["error"])
    # After a wrong match, what the LMS held for someone else quotes this student.
    mistaken = Delivery.objects.filter(student__in=holding.own).exclude(person__in=holding.people)
    for person, assessment in mistaken.exclude(person=None).values_list(
        "person", "release__assessment"
    ):
        delivered().filter(person=person, release__assessment=assessment).update(found={})


def _free_classmates(course: Course, answers: Collection[int]) -> None:
    """Answers that were moved beside one of these stay together. Audits keep nameless draws."""
    for pk in answers:
        beside = Placement.objects.filter(beside=pk).exclude(answer__in=answers)
        if first := beside.order_by("-is_current", "pk").first():
            beside.update(beside=first.answer_id)
    for audit in Audit.objects.filter(assessment__course=course):
        audit.pool = {pk: stamp for pk, stamp in audit.pool.items() if int(pk) not in answers}
        audit.save(update_fields=["pool"])


def _discard_suggestions(course: Course, question_ids: Collection[int]) -> None:
    """An analysis is fitted on the whole class, so no part of it can be kept."""
    # A running one has read the answers. Without its row it stops at its next step, and should it
    # be past the last, the database refuses its rows for answers that have gone.
    kinds = (ANALYSIS_JOB, *PATIENT_KINDS)
    course.jobs.filter(kind__in=kinds, subject_id__in=question_ids).delete()
    # Nothing says whose they are, and the student's answer may have been a reference for them all.
    Reading.objects.filter(question__in=question_ids).delete()
    Analysis.objects.filter(question__in=question_ids).defer("vectors").delete()
    # A grader may have searched any question for them.
    EncodedText.objects.filter(analysis__question__assessment__course=course).delete()
    for question in Question.objects.filter(pk__in=question_ids):
        request_analysis(question)


def _actions_on(answers: Collection[int]) -> set[int]:
    rows = (model._default_manager.filter(answer__in=answers) for model in DECISIONS)
    return {
        pk
        for some in rows
        for pair in some.values_list("action", "retired_by")
        for pk in pair
        if pk
    }


def _close_emptied(action_ids: Collection[int]) -> None:
    """Undo skips an action that was only about them."""
    emptied = Action.objects.filter(pk__in=action_ids)
    emptied = emptied.exclude(Exists(Edit.objects.filter(action=OuterRef("pk"))))
    for model in DECISIONS:
        for name in ("action", "retired_by"):
            emptied = emptied.exclude(
                Exists(model._default_manager.filter(**{name: OuterRef("pk")}))
            )
    emptied.update(can_be_undone=False)


def _leave_course(holding: Holding) -> None:
    identities = Identity.objects.filter(user__in=[one.user_id for one in holding.members])
    subjects = [*(one.subject for one in holding.leaving), *(one.subject for one in identities)]
    for subject in subjects:
        keep_off_roster(holding.course, subject)
    Delivery.objects.filter(person__in=holding.people).delete()
    Person.objects.filter(pk__in=[one.pk for one in holding.leaving]).delete()
    holding.course.memberships.filter(pk__in=[one.pk for one in holding.members]).delete()
