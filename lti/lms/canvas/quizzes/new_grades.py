"""A New Quiz's own column in the gradebook, which takes a total as any assignment's does."""

from dataclasses import replace

from django.utils.translation import gettext as _

from essaygrade.grading.release.results import feedback_on_all
from essaygrade.grading.release.totals import Grade
from lti.lms.canvas.grades import RESULTS_HIDDEN, AssignmentGrades
from lti.lms.canvas.quizzes.new import NewQuiz
from lti.lms.canvas.replies import GradedSubmission
from lti.lms.gradebook import RESUBMITTED, Entry, Recipient


class NewQuizGrades(AssignmentGrades):
    key = "canvas-new-quiz"
    takes_only_total = True

    def __init__(self, quiz: NewQuiz) -> None:
        super().__init__(quiz.submissions)
        self._quiz = quiz
        self.destination = _("the gradebook column of the Canvas quiz “%(title)s”") % {
            "title": quiz.submissions.activity.title
        }
        self.notes.append(
            _(
                "Canvas lets no tool mark a New Quiz's questions, so the gradebook gets the whole "
                "total: your marks, and Canvas's own for the other questions. Inside the quiz, "
                "the essays stay unmarked. After a regrade, a mark given there or another "
                "attempt, Canvas puts the quiz's own total back; then release again."
            )
        )
        if quiz.settings.hides_marks:
            self.notes.append(
                _(
                    "The quiz hides its results, so only the total is sent. Release again once it "
                    "shows them, to add each question's mark and comment."
                )
            )

    def why_hidden(self, recipient: Recipient) -> str:
        return (
            _(RESULTS_HIDDEN) if self._quiz.settings.hides_marks else super().why_hidden(recipient)
        )

    def _comment(self, grade: Grade) -> str:
        if self._quiz.settings.hides_marks:
            return ""
        return f"{feedback_on_all(grade.marks, itemised=True)}\n\n{grade.working}".strip()

    def _judged(self, entry: Entry, recipient: Recipient, submission: GradedSubmission) -> Entry:
        is_from_quiz = (submission.grader_id or 0) < 0 and not submission.excused
        return replace(
            entry,
            automatic=entry.fields if is_from_quiz else {},
            warning=_(RESUBMITTED) if self._quiz.has_unpulled(recipient, submission) else "",
            obstacle=entry.obstacle or self._quiz.why_unknowable(recipient, submission),
            hidden=_(RESULTS_HIDDEN) if self._quiz.settings.hides_marks else entry.hidden,
            raw=submission.attempt,
        )
