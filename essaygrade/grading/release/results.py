"""Each student's marks and comments, in the form in which they leave the graders' hands."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NotRequired, TypedDict

from django.conf import settings
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import override

from essaygrade.answers.models import Answer, Assessment
from essaygrade.answers.points import format_points, signed_points
from essaygrade.courses.models import Student
from essaygrade.grading.decisions.comments import standing_comments
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.ratings import Rated, Ratings
from essaygrade.grading.decisions.totals import counted_arguments, standing_evidence
from essaygrade.grading.models import Evidence, Mark, PassageComment, RubricItem
from essaygrade.grading.release.zeros import standing_zeros


class Comment(TypedDict):
    start: int
    end: int
    quote: str
    text: str


class RubricCell(TypedDict):
    """An essay's rating on a criterion that came from the LMS's rubric."""

    level: str
    """The LMS's ID for it, or "" for typed points and for a level that was added here."""
    points: str
    out_of: str
    remark: str


class MarkedAnswer(TypedDict):
    """An answer's mark and comments. It is stored as JSON in the outbox, so points are strings."""

    answer_id: int
    question_key: str
    question: str
    points: str
    out_of: str
    feedback: str
    comments: list[Comment]
    rubric: NotRequired[dict[str, RubricCell]]
    """By the LMS's ID for the criterion, if any of its criteria has been rated."""
    attempt: NotRequired[int]
    """Only where the student has several."""
    counting: NotRequired[str]
    """Then the rule too, so that changing it outdates a preview and asks for a new release."""


@dataclass
class Result:
    """One student's marks in an assessment."""

    student: Student
    marks: list[MarkedAnswer] = field(default_factory=list)
    ungraded: list[str] = field(default_factory=list)
    """The labels of the questions."""
    worths: dict[int, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    """What each attempt's questions are worth in all."""
    is_zero: bool = False
    """They handed in nothing, and have been given zero."""

    @property
    def out_of(self) -> Decimal:
        return sum(self.worths.values(), Decimal(0))

    @property
    def earned(self) -> Decimal:
        """In all attempts together, so it is not a grade."""
        return sum((Decimal(mark["points"]) for mark in self.marks), Decimal(0))

    def marks_in(self, attempt: int) -> list[MarkedAnswer]:
        return [mark for mark in self.marks if mark.get("attempt", 1) == attempt]


def results_of(assessment: Assessment, only: Student | None = None) -> list[Result]:
    inside: dict[str, object] = {"answer__question__assessment": assessment}
    inside |= {"answer__student": only} if only else {}
    marks = {mark.answer_id: mark for mark in standing_marks().filter(**inside)}
    evidence = defaultdict(list)
    confirmed = standing_evidence().filter(**inside, present=True)
    for one in confirmed.select_related("argument__parent").order_by("start", "argument_id"):
        evidence[one.answer_id].append(one)
    remarks = defaultdict(list)
    for remark in standing_comments().filter(**inside):
        remarks[remark.answer_id].append(remark)
    items, ratings = items_of(assessment), ratings_in(assessment)

    results: dict[int, Result] = {}
    answers = Answer.objects.filter(question__assessment=assessment, is_current=True)
    answers = answers.filter(student=only) if only else answers
    # Prefetching the students themselves would pass SQLite's limit on a query's depth.
    ordered = answers.select_related("student").order_by("student_id", "attempt", "question_id")
    with_several = set(answers.filter(attempt__gt=1).values_list("student", flat=True))
    for answer in ordered.prefetch_related("question", "student__people"):
        result = results.setdefault(answer.student_id, Result(answer.student))
        result.worths[answer.attempt] += answer.question.max_points
        has_several = answer.student_id in with_several
        if mark := marks.get(answer.pk):
            comments = _comments(answer, mark, evidence[answer.pk], remarks[answer.pk])
            unplaced = [one["text"] for one in comments if not one["quote"]]
            rated = ratings[answer.question_id].of(answer.pk)
            feedback = "\n".join(filter(None, [*unplaced, overall_feedback(mark, items, rated)]))
            placed = [one for one in comments if one["quote"]]
            result.marks.append(_marked(answer, mark, feedback, placed))
            if cells := _rubric_cells(rated):
                result.marks[-1]["rubric"] = cells
            if has_several:
                result.marks[-1]["attempt"] = answer.attempt
                result.marks[-1]["counting"] = str(assessment.counting)
        elif has_several:
            result.ungraded.append(
                _("%(question)s in attempt %(number)s")
                % {"question": answer.question.label, "number": answer.attempt}
            )
        else:
            result.ungraded.append(answer.question.label)
    zeros = standing_zeros(assessment).select_related("student").prefetch_related("student__people")
    zeros = zeros.filter(student=only) if only else zeros
    return [*results.values(), *(Result(one.student, is_zero=True) for one in zeros)]


def items_of(assessment: Assessment) -> dict[int, RubricItem]:
    return RubricItem.objects.filter(question__assessment=assessment, is_deleted=False).in_bulk()


def ratings_in(assessment: Assessment) -> dict[int, Ratings]:
    """By question."""
    return {question.pk: Ratings(question) for question in assessment.questions.all()}


def overall_feedback(mark: Mark, items: Mapping[int, RubricItem], rated: Sequence[Rated]) -> str:
    """The levels chosen or the rubric items used, then what the grader wrote and any adjustment."""
    lines = [_level_line(one, counts=mark.follows_arguments) for one in rated]
    lines += [
        _with_points(items[pk].comment or items[pk].name, items[pk].points)
        for pk in mark.items
        if pk in items
    ]
    lines.append(mark.feedback)
    if mark.adjustment:
        # Not in the grader's language: a release is compared with later ones, whoever previews.
        with override(settings.LANGUAGE_CODE):
            lines.append(_("Adjustment: %(points)s") % {"points": signed_points(mark.adjustment)})
    return "\n".join(filter(None, lines))


def feedback_on(mark: MarkedAnswer) -> str:
    """An answer's feedback for a gradebook, with each comment's sentence quoted."""
    quoted = [f"{one['text']}: “{_brief(one['quote'], 160)}”" for one in mark["comments"]]
    return "\n".join(filter(None, [mark["feedback"], *quoted]))


def feedback_on_all(marks: list[MarkedAnswer], *, itemised: bool = False) -> str:
    """Several answers' feedback as one text.

    Several questions are named by their text, since a shuffled quiz numbers them anew.
    """
    if len(marks) == 1 and not itemised:
        return feedback_on(marks[0])
    return "\n\n".join(f"{_heading(mark)}\n{feedback_on(mark)}".strip() for mark in marks)


def _heading(mark: MarkedAnswer) -> str:
    heading = f"{_brief(mark['question'], 90)} ({mark['points']}/{mark['out_of']})"
    if "attempt" not in mark:
        return heading
    with override(settings.LANGUAGE_CODE):
        return _("Attempt %(number)s: %(question)s") % {
            "number": mark["attempt"],
            "question": heading,
        }


def _comments(
    answer: Answer, mark: Mark, evidence: list[Evidence], remarks: list[PassageComment]
) -> list[Comment]:
    # An argument counts once, and not at all where the grader gave other points instead.
    made = {one.argument for one in evidence}
    scoring = set(counted_arguments(made)) if mark.follows_arguments else set()
    texts: list[tuple[Evidence | PassageComment, str]] = []
    for one in evidence:
        argument = one.argument
        text = _with_points(argument.name, argument.points if argument in scoring else Decimal(0))
        texts.append(
            (one, f"{text}. {argument.comment}" if argument in made and argument.comment else text)
        )
        scoring.discard(argument)
        made.discard(argument)
    texts += [(remark, remark.text) for remark in remarks]
    return [
        Comment(start=row.start, end=row.end, quote=answer.text[row.start : row.end], text=text)
        for row, text in sorted(texts, key=lambda pair: pair[0].start)
    ]


def _level_line(rated: Rated, *, counts: bool) -> str:
    """Points are left out where the grader gave other points instead."""
    given = rated.level.name if rated.level else ""
    if counts and rated.points is not None:
        share = f"{format_points(rated.points)}/{format_points(rated.criterion.most)}"
        given = f"{given} ({share})" if given else share
    said = ". ".join(filter(None, [given, rated.remark]))
    return said and f"{rated.criterion.name}: {said}"


def _rubric_cells(rated: Sequence[Rated]) -> dict[str, RubricCell]:
    return {
        one.criterion.lms_key: RubricCell(
            level=one.level.lms_key if one.level else "",
            points=format_points(one.points),
            out_of=format_points(one.criterion.most),
            remark=one.remark,
        )
        for one in rated
        if one.criterion.lms_key and one.points is not None
    }


def _with_points(text: str, points: Decimal) -> str:
    return f"{text} ({signed_points(points)})" if points else text


def _marked(answer: Answer, mark: Mark, feedback: str, comments: list[Comment]) -> MarkedAnswer:
    return MarkedAnswer(
        answer_id=answer.pk,
        question_key=answer.question.key,
        question=str(answer.question),
        points=format_points(mark.points),
        out_of=format_points(answer.question.max_points),
        feedback=feedback,
        comments=comments,
    )


def _brief(text: str, width: int) -> str:
    return Truncator(" ".join(text.split())).chars(width)
