"""An instructor's permission for research use, and which answers it covers."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from annotation.masking.masked_names import masked_title
from annotation.models import Dataset, DatasetKind, Pseudonym, Share
from annotation.sharing.identities import excluded_students
from essaygrade.answers.models import Answer, Question
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Course, Event, User

DEFAULT_LICENCE = "Not for redistribution"


def lock_course(course_id: int | None) -> None:
    """Lock a course while answers are copied or withdrawn, so that no copy escapes a withdrawal."""
    list(Course.objects.select_for_update().filter(pk=course_id or 0))


@transaction.atomic
def allow_research(
    actor: User,
    question: Question,
    consent: str,
    researchers: Collection[User] = (),
    licence: str = DEFAULT_LICENCE,
    credit: str = "",
) -> Share:
    """Share a question for research.

    An essay question is a dataset. An assessment's short answers on like terms share one.
    """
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
    alike = (one for one in siblings if set(one.researchers.all()) == set(researchers))
    dataset = None if question.is_essay else next(alike, None)
    dataset = dataset or Dataset.objects.create(
        kind=kind, title=masked_title(course, title), licence=licence, credit=credit, course=course
    )
    dataset.researchers.set(researchers)
    log.record(Event.RESEARCH_ALLOWED, actor, course, question=question.pk, dataset=dataset.pk)
    share = Share.objects.create(question=question, dataset=dataset, allowed_by=actor)
    _state(actor, share, consent, None)
    return share


@transaction.atomic
def renew_consent(actor: User, share: Share, consent: str, last_answer: int) -> None:
    """Record consent for those who had answered by `last_answer`, when the page was loaded."""
    _state(actor, share, consent, last_answer)
    log.record(Event.CONSENT_RENEWED, actor, share.dataset.course, question=share.question_id)


def newest_answer(question: Question) -> int:
    return question.answers.aggregate(last=Max("pk"))["last"] or 0


def held_back(share: Share) -> list[Answer]:
    """The answers of students who came after the last statement of consent."""
    covered = _covered(share)
    return [one for one in includable_answers(share.question) if one.student_id not in covered]


def _state(actor: User, share: Share, consent: str, last_answer: int | None) -> None:
    newest = newest_answer(share.question)
    covered = newest if last_answer is None else min(last_answer, newest)
    share.consents.create(statement=consent, stated_by=actor, last_answer=covered)


def _covered(share: Share) -> set[int]:
    last = share.consents.aggregate(last=Max("last_answer"))["last"] or 0
    return set(share.question.answers.filter(pk__lte=last).values_list("student", flat=True))


def shared_answers(share: Share) -> list[Answer]:
    """The answers that the share's consent covers, and that research may have."""
    question = share.question
    if question.is_essay != share.dataset.has_arguments:
        raise Refused(
            _("A question's kind has changed since it was shared. Its instructor can set it back.")
        )
    covered = _covered(share)
    return [one for one in includable_answers(question) if one.student_id in covered]


def copied_ids(share: Share) -> set[int]:
    """The question's answers that have a research copy already."""
    return set(share.question.answers.exclude(pseudonym=None).values_list("pk", flat=True))


def includable_answers(question: Question) -> list[Answer]:
    """Current answers that have text, less those of excluded students and erased ones' groups."""
    excluded = {student.pk for student in excluded_students(question.assessment.course)}
    answers = question.current_answers().filter(student__lost_member=False)
    return [one for one in answers if one.text.strip() and one.student_id not in excluded]


def pseudonyms(answers: Iterable[Answer]) -> dict[str, Answer]:
    """The answers by pseudonym, made if need be.

    They are in the order of their codes, which hides the roster's.
    """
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
