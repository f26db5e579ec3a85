"""A Classic Quiz's marks, question by question in each attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.models import Answer
from essaygrade.answers.points import format_points
from essaygrade.grading.release import outbox
from essaygrade.grading.release.results import feedback_on
from essaygrade.grading.release.totals import Grade
from lti.lms.canvas.grades import RESULTS_HIDDEN, AssignmentGrades, late_note, plain_comment
from lti.lms.canvas.quizzes.classic import (
    ClassicQuiz,
    Sitting,
    is_marked,
    points_of,
    sitting_for,
    sittings_in,
)
from lti.lms.canvas.quizzes.replies import QuizSubmission
from lti.lms.gradebook import (
    RESUBMITTED,
    Entry,
    Fields,
    Gradebook,
    Part,
    Recipient,
    differing,
    mark_of,
    points_field,
)
from lti.protocol.replies import Json

_POINTS, _COMMENT = "Points for question", "Comment on question"
# Canvas works this out only when a mark is saved, so it can lag behind the attempts' scores.
_KEPT, _AS_MARKED = gettext_noop("Grade in the gradebook"), "what the quiz's marks give"
_ROUNDING = Decimal("0.011")


@dataclass(frozen=True)
class _Target:
    """A pulled attempt as it is now, with how its fields' names begin."""

    sitting: Sitting
    prefix: str
    parts: Sequence[Part]

    def name(self, what: str, question_key: str) -> str:
        return f"{self.prefix}{what} {question_key}"


class QuestionGrades(Gradebook):
    """Each question's own score and comment. Canvas sums them into the quiz's grade."""

    key = "canvas-quiz"

    def __init__(self, quiz: ClassicQuiz) -> None:
        self._quiz = quiz
        # Someone who never took the quiz has no questions to mark, only a place in its column.
        self._untaken = AssignmentGrades(quiz.submissions)
        self.destination = _("the questions of the Canvas quiz “%(title)s”") % {
            "title": quiz.submissions.activity.title
        }
        self.notes = [_("Your marks replace Canvas's automatic ones for short answers.")]

    def why_hidden(self, recipient: Recipient) -> str:
        return self._why_hidden(self._quiz.submission_of(recipient))

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        if not recipient.attempts:
            return self._untaken.wanted(recipient, grade)
        fields, prefixes = {}, self._prefixes(recipient)
        for question in grade.questions:
            prefix, key = prefixes[question.attempt - 1], question.key
            fields[f"{prefix}{_POINTS} {key}"] = format_points(question.points)
            fields[f"{prefix}{_COMMENT} {key}"] = plain_comment(feedback_on(question.mark))
        return fields | {_KEPT: _AS_MARKED}, ""

    def read(self, recipient: Recipient) -> Entry:
        if not recipient.attempts:
            return self._untaken.read(recipient)
        submission = self._quiz.submission_of(recipient)
        finished = sittings_in(submission)
        targets = [
            _Target(sitting_for(one, finished), prefix, one.parts)
            for one, prefix in zip(recipient.attempts, self._prefixes(recipient), strict=True)
        ]
        fields = {_KEPT: self._kept(submission, finished)}
        automatic = dict(fields)
        for target in targets:
            worth = {part["question_key"]: part["worth"] for part in target.parts}
            for item in target.sitting.items:
                key = item.question_id
                name = target.name(_POINTS, key)
                fields[name] = points_field(points_of(item)) if is_marked(item) else ""
                fields[target.name(_COMMENT, key)] = item.more_comments
                # Marking by hand changes the points but not Canvas's own verdict.
                if isinstance(item.correct, bool):
                    automatic[name] = points_field(worth.get(key) if item.correct else 0)
        return Entry(
            fields,
            automatic=automatic,
            warning=self._warning(submission, finished, targets),
            hidden=self._why_hidden(submission),
            note=late_note(submission),
            raw=targets,
        )

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        if not recipient.attempts:
            return self._untaken.write(recipient, entry, fields, comment)
        changed = set(differing(entry, fields))
        targets: list[_Target] = entry.raw
        for target in targets:
            sitting = target.sitting
            keys = [item.question_id for item in sitting.items]
            names = {target.name(what, key) for key in keys for what in (_POINTS, _COMMENT)}
            # Once a total has been typed, only saving the latest attempt moves the gradebook.
            if not (names & changed or target is targets[-1]):
                continue
            scores = {
                # Despite its name, Canvas takes this for a version's number.
                "attempt": sitting.version_number,
                # Or it would be given the latest attempt's.
                "fudge_points": float(sitting.fudge),
                "questions": _questions(target, fields),
            }
            path = f"{self._quiz.path}/submissions/{sitting.version.id}"
            self._quiz.submissions.client.request("PUT", path, json={"quiz_submissions": [scores]})

    def _prefixes(self, recipient: Recipient) -> list[str]:
        """For each pulled attempt. They are stored with a release, so they are never translated."""
        numbers = [one.key["number"] for one in recipient.attempts]
        plain = 1 if numbers == [1] else self._unnumbered(recipient)
        return ["" if number == plain else f"Attempt {number}: " for number in numbers]

    def _unnumbered(self, recipient: Recipient) -> int:
        """The attempt whose fields have no prefix: the first, or the one that 0.1.0 chose."""
        numbers: dict[int, int] = {one.number: one.key["number"] for one in recipient.attempts}
        # Only its pulls stored this.
        if "finished" in recipient.attempt:
            return numbers[1]
        earlier = outbox.delivered().filter(
            person=recipient.person,
            release__gradebook=self.key,
            release__assessment__source__activity_id=self._quiz.submissions.activity.id,
            release__assessment__source__is_ended=False,
        )
        for row in reversed(list(earlier)):
            if not any(name.startswith("Attempt ") for name in row.fields):
                ids = [mark["answer_id"] for mark in row.marks]
                answers = Answer.objects.filter(pk__in=ids)
                places = {one.attempt if one.is_current else 0 for one in answers}
                return numbers.get(places.pop(), 1) if len(places) == 1 else 1
        return 1

    def _kept(self, submission: QuizSubmission, finished: Sequence[Sitting]) -> str:
        if submission.excused or not finished:
            return _AS_MARKED
        due, held = (
            self._quiz.counting.total([one.score for one in finished]),
            submission.entered_score,
        )
        return (
            _AS_MARKED if held is not None and abs(held - due) < _ROUNDING else points_field(held)
        )

    def _warning(
        self, submission: QuizSubmission, finished: Sequence[Sitting], targets: Sequence[_Target]
    ) -> str:
        counted, said = self._quiz.counting.counted(finished), []
        if submission.excused:
            said.append(_("They are excused in Canvas."))
        if {one.number for one in counted} - {one.sitting.number for one in targets}:
            said.append(_(RESUBMITTED))
        # A total typed into the gradebook is kept as fudge points, on top of whatever we write.
        said += [
            _("Their total was changed by %(points)s in Canvas, which stays on top of this.")
            % {"points": points_field(one.fudge)}
            for one in counted
            if one.fudge
        ]
        return " ".join(said)

    def _why_hidden(self, submission: QuizSubmission) -> str:
        settings = self._quiz.settings
        hides = bool(settings.hide_results)
        if settings.hide_results == "until_after_last_attempt":
            taken = max((one.number for one in sittings_in(submission)), default=0)
            hides = taken < (settings.allowed_attempts or 0)
        if hides or settings.one_time_results:
            return _(RESULTS_HIDDEN)
        return self._quiz.submissions.why_hidden(submission)


def _questions(target: _Target, fields: Fields) -> dict[str, Json]:
    parts = {part["question_key"]: part for part in target.parts}
    questions = {}
    for item in target.sitting.items:
        key, given = item.question_id, Json()
        if (points := fields.get(target.name(_POINTS, key))) is not None:
            given["score"] = float(points)
        elif not is_marked(item) and key in parts and _is_nought(parts[key]):
            # Unmarked, it would leave the whole quiz waiting for review.
            given["score"] = 0.0
        if (comment := fields.get(target.name(_COMMENT, key))) is not None:
            given["comment"] = comment
        if given:
            questions[key] = given
    return questions


def _is_nought(part: Part) -> bool:
    """Whether it was left blank or is worth nothing."""
    return mark_of(part) == 0 or not Decimal(part["worth"])
