"""Which earlier assessment to start from, and which of its questions is which."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet

from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.prepared import wordings_of
from essaygrade.courses.models import Role, User
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.rubric_copy.copying import likeness

_ALIKE = 0.45
_SAME_LABEL = 0.5


def taught_by(user: User) -> QuerySet[Assessment]:
    """The assessments that the user may start from, by course, the newest first.

    Each has `is_marked`.
    """
    courses = user.memberships.filter(role=Role.INSTRUCTOR).values("course")
    marks = standing_marks().filter(answer__question__assessment=OuterRef("pk"))
    return (
        Assessment.objects.filter(
            Exists(Question.objects.filter(assessment=OuterRef("pk"))), course__in=courses
        )
        .annotate(is_marked=Exists(marks))
        .select_related("course")
        .order_by("-course_id", "-pk")
    )


def likeliest(questions: Sequence[Question], sources: QuerySet[Assessment]) -> Assessment | None:
    """The source with the most of these questions, if any has one. Of equals, a marked one."""

    def rank(source: Assessment) -> tuple[float, bool, float]:
        pairs = _best_pairs(questions, list(source.questions.all()))
        title = likeness(source.title, questions[0].assessment.title)
        return round(sum(pair[0] for pair in pairs), 1), getattr(source, "is_marked", False), title

    ranks = {one: rank(one) for one in sources.prefetch_related("questions")} if questions else {}
    return max((one for one in ranks if ranks[one][0]), key=ranks.__getitem__, default=None)


def proposed(questions: Sequence[Question], earlier: Sequence[Question]) -> dict[int, Question]:
    """By question's ID, the earlier one that is nearest in wording. None is proposed twice."""
    if len(questions) == len(earlier) == 1:
        return {questions[0].pk: earlier[0]}
    return {question.pk: source for _score, question, source in _best_pairs(questions, earlier)}


def _best_pairs(
    questions: Sequence[Question], earlier: Sequence[Question]
) -> list[tuple[float, Question, Question]]:
    scored = [(_score(one, source), one, source) for one in questions for source in earlier]
    pairs, used = [], set[int]()
    for score, one, source in sorted(scored, key=lambda pair: -pair[0]):
        if score >= _ALIKE and used.isdisjoint((one.pk, source.pk)):
            pairs.append((score, one, source))
            used |= {one.pk, source.pk}
    return pairs


def _score(question: Question, earlier: Question) -> float:
    ours, theirs = wordings_of(question), wordings_of(earlier)
    if not (ours and theirs):
        return _SAME_LABEL * (question.label.casefold() == earlier.label.casefold())
    # The same wording outranks one that only has the same letters.
    return 1 if ours & theirs else 0.99 * max(likeness(a, b) for a in ours for b in theirs)
