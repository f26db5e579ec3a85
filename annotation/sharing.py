"""An instructor's permission for research use, and which answers it covers."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.identities import excluded_students
from annotation.models import Dataset, DatasetKind, Pseudonym, Share
from annotation.rosters import masker_for
from essaygrade.answers.models import Answer, Question
from essaygrade.courses import log
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Course, Event, User

DEFAULT_LICENCE = "Not for redistribution"


def lock_course(course_id: int | None) -> None:
    """Held while answers are copied or withdrawn, so that no copy slips past a withdrawal."""
    list(Course.objects.select_for_update().filter(pk=course_id or 0))


@transaction.atomic
def allow_research(
    actor: User, question: Question, licence: str = DEFAULT_LICENCE, credit: str = ""
) -> Share:
    """An essay question is a dataset. An assessment's short answers share one for each licence."""
    course = question.assessment.course
    lock_course(course.pk)
    if earlier := Share.objects.filter(question=question).first():
        return earlier
    kind = DatasetKind.ARGUMENTS if question.is_essay else DatasetKind.SHORT_ANSWERS
    title = question.assessment.title
    if question.is_essay and question.assessment.questions.count() > 1:
        title = f"{title}, {question.label}"
    siblings = Dataset.objects.filter(
        kind=DatasetKind.SHORT_ANSWERS,
        licence=licence,
        shares__question__assessment=question.assessment,
    )
    dataset = None if question.is_essay else siblings.first()
    dataset = dataset or Dataset.objects.create(
        kind=kind,
        title=masker_for(course, [question.text, title]).mask(title)[:200],
        licence=licence,
        credit=credit,
        course=course,
    )
    log.record(Event.RESEARCH_ALLOWED, actor, course, question=question.pk, dataset=dataset.pk)
    return Share.objects.create(question=question, dataset=dataset, allowed_by=actor)


def shared_answers(share: Share) -> list[Answer]:
    question = share.question
    if question.is_essay != share.dataset.has_arguments:
        raise Refused(
            _("A question's kind has changed since it was shared. Its instructor can set it back.")
        )
    return includable_answers(question)


def copied_ids(share: Share) -> set[int]:
    """The question's answers that have a research copy already."""
    return set(share.question.answers.exclude(pseudonym=None).values_list("pk", flat=True))


def includable_answers(question: Question) -> list[Answer]:
    """Current answers that have text, less those of excluded students and erased ones' groups."""
    excluded = {student.pk for student in excluded_students(question.assessment.course)}
    answers = question.current_answers().filter(student__lost_member=False)
    return [one for one in answers if one.text.strip() and one.student_id not in excluded]


def pseudonyms(answers: Iterable[Answer]) -> dict[str, Answer]:
    """In the order of their codes, which hides the roster's."""
    by_id = {answer.pk: answer for answer in answers}
    stored = Pseudonym.objects.filter(answer__question__in={a.question_id for a in by_id.values()})
    known = {one.answer_id: one.code for one in stored}
    new = Pseudonym.objects.bulk_create(Pseudonym(answer_id=pk) for pk in by_id if pk not in known)
    known |= {one.answer_id: one.code for one in new}
    return {known[pk]: by_id[pk] for pk in sorted(by_id, key=known.__getitem__)}


def withdrawn_codes() -> set[str]:
    return set(Pseudonym.objects.filter(answer=None).values_list("code", flat=True))


def hold_withdrawals() -> set[str]:
    """The withdrawn codes. No more are withdrawn until the transaction ends."""
    rows = Pseudonym.objects.select_for_update().order_by("pk").values_list("code", "answer")
    return {code for code, answer in rows if answer is None}
