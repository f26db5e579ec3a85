"""Each student's marks and comments, in the form in which they leave the graders' hands."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypedDict

from django.utils.text import Truncator

from essaygrade.answers.models import Answer, Assessment
from essaygrade.answers.points import format_points
from essaygrade.courses.models import Student
from essaygrade.grading.essay_marks import standing_evidence
from essaygrade.grading.filters import signed_points
from essaygrade.grading.marks import standing_marks
from essaygrade.grading.models import Evidence, Mark


class Comment(TypedDict):
    start: int
    end: int
    quote: str
    text: str


class MarkedAnswer(TypedDict):
    """Stored as JSON in the outbox, so points are strings."""

    answer_id: int
    question_key: str
    question: str
    points: str
    out_of: str
    feedback: str
    comments: list[Comment]


@dataclass
class Result:
    student: Student
    marks: list[MarkedAnswer] = field(default_factory=list)
    ungraded: list[str] = field(default_factory=list)
    """The labels of the questions."""
    out_of: Decimal = Decimal(0)

    @property
    def earned(self) -> Decimal:
        return sum((Decimal(mark["points"]) for mark in self.marks), Decimal(0))


def results_of(assessment: Assessment) -> list[Result]:
    inside = {"answer__question__assessment": assessment}
    marks = {mark.answer_id: mark for mark in standing_marks().filter(**inside)}
    evidence = defaultdict(list)
    confirmed = standing_evidence().filter(**inside, present=True).select_related("argument")
    for one in confirmed.order_by("start", "argument_id"):
        evidence[one.answer_id].append(one)

    results: dict[int, Result] = {}
    answers = Answer.objects.filter(question__assessment=assessment, is_current=True)
    ordered = answers.order_by("student_id", "question_id")
    for answer in ordered.prefetch_related("question", "student__people"):
        result = results.setdefault(answer.student_id, Result(answer.student))
        result.out_of += answer.question.max_points
        if mark := marks.get(answer.pk):
            result.marks.append(_marked(answer, mark, evidence[answer.pk]))
        else:
            result.ungraded.append(answer.question.label)
    return list(results.values())


def feedback_on(mark: MarkedAnswer) -> str:
    """For a gradebook, which cannot show a comment beside its sentence and so quotes it."""
    quoted = [f"{one['text']}: “{_brief(one['quote'], 160)}”" for one in mark["comments"]]
    return "\n".join(filter(None, [mark["feedback"], *quoted]))


def feedback_on_all(marks: list[MarkedAnswer], *, itemised: bool = False) -> str:
    """Several questions are named by their text, since a shuffled quiz numbers them anew."""
    if len(marks) == 1 and not itemised:
        return feedback_on(marks[0])
    return "\n\n".join(
        f"{_brief(mark['question'], 90)} ({mark['points']}/{mark['out_of']})\n"
        f"{feedback_on(mark)}".strip()
        for mark in marks
    )


def _marked(answer: Answer, mark: Mark, evidence: list[Evidence]) -> MarkedAnswer:
    comments = []
    scored = set()
    for one in evidence:
        # An argument counts once, and not at all where the grader gave other points instead.
        counts = mark.follows_arguments and one.argument.points and one.argument not in scored
        scored.add(one.argument)
        worth = f" ({signed_points(one.argument.points)})" if counts else ""
        quote, text = answer.text[one.start : one.end], one.argument.name + worth
        comments.append(Comment(start=one.start, end=one.end, quote=quote, text=text))
    return MarkedAnswer(
        answer_id=answer.pk,
        question_key=answer.question.key,
        question=str(answer.question),
        points=format_points(mark.points),
        out_of=format_points(answer.question.max_points),
        feedback=mark.feedback,
        comments=comments,
    )


def _brief(text: str, width: int) -> str:
    return Truncator(" ".join(text.split())).chars(width)
