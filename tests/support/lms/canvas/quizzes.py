"""Classic Quizzes over REST: app/controllers/quizzes/."""

from ..advantage import find
from ..messages import Refusal
from .api import unauthorized
from .assignments import Assignments
from .gradebook import iso
from .quiz import Quiz

QUIZZES = "/api/v1/courses/:course_id/quizzes"


class Quizzes(Assignments):
    def add_quiz_routes(self):
        self.api("GET", f"{QUIZZES}/:id", self._show_quiz)
        self.api("GET", f"{QUIZZES}/:quiz_id/questions", self._list_questions)
        self.api("GET", f"{QUIZZES}/:quiz_id/submissions", self._list_quiz_submissions)
        self.api("PUT", f"{QUIZZES}/:quiz_id/submissions/:id", self._update_scores)

    def add_quiz(self, course, entries, name="Quiz", keep="highest", new=False, **settings):
        """`entries` are Questions and Draws; `new` is New Quizzes; the rest is the assignment's."""
        types = ["external_tool" if new else "online_quiz"]
        assignment = self.add_assignment(course, name, submission_types=types, **settings)
        assignment.quiz = Quiz(assignment, entries, keep, new)
        return assignment.quiz

    def attempt_json(self, submission, attempt):
        reply = super().attempt_json(submission, attempt)
        if sittings := _classic_sittings(submission):
            quiz = submission.assignment.quiz
            reply["body"] = f"user: {reply['user_id']}, quiz: {quiz.id}, score: {reply['score']}"
            if sittings[-1].state == "pending_review" and submission.grader_id == -quiz.id:
                reply["workflow_state"] = "pending_review"
        return reply

    def history(self, submission):
        """The quiz submission's fields overlay the assignment's: lib/api/v1/submission.rb."""
        overlays = [
            {
                "id": submission.assignment.quiz.submission_ids[submission.person],
                "attempt": sitting.number,
                "score": sitting.score,
                "workflow_state": sitting.state,
                "submitted_at": iso(sitting.at),
                "body": None,
                "submission_data": list(sitting.marks.values()),
            }
            for sitting in reversed(_classic_sittings(submission))
        ]
        if not overlays:
            return super().history(submission)
        base = self.attempt_json(submission, submission.attempts[-1])
        return [base | overlay for overlay in overlays]

    def _quiz(self, call, course_id, id):
        quizzes = [assignment.quiz for assignment in self.assignments_in(call, course_id)]
        return find([quiz for quiz in quizzes if quiz and not quiz.new], id)

    def _show_quiz(self, call, course_id, id):
        quiz = self._quiz(call, course_id, id)
        return {
            "id": quiz.id,
            "title": quiz.assignment.name,
            "assignment_id": quiz.assignment.id,
            "quiz_type": "assignment",
            "scoring_policy": f"keep_{quiz.keep}",
            "points_possible": float(quiz.assignment.points),
            "allowed_attempts": quiz.assignment.allowed_attempts,
        }

    def _list_questions(self, call, course_id, quiz_id):
        quiz = self._quiz(call, course_id, quiz_id)
        id, attempt = map(call.params.get, ["quiz_submission_id", "quiz_submission_attempt"])
        if not (id and attempt):
            own = [q for q in quiz.questions if not (q.draw and q.draw.bank)]
            return call.page(own, lambda q: _question(quiz, q, own, q.points))
        shown = list(_sitting(quiz, _sitter(quiz, id), attempt).marks)
        by_id = sorted(shown, key=lambda question: question.id)
        return call.page(by_id, lambda q: _question(quiz, q, shown, q.worth))

    def _list_quiz_submissions(self, call, course_id, quiz_id):
        quiz = self._quiz(call, course_id, quiz_id)
        return call.page(list(quiz.sittings), lambda p: _latest(quiz, p), "quiz_submissions")

    def _update_scores(self, call, course_id, quiz_id, id):
        quiz = self._quiz(call, course_id, quiz_id)
        person, changes = _sitter(quiz, id), call.params.get("quiz_submissions")
        if not (changes and isinstance(changes, list)):
            raise Refusal(400, {"message": "missing required key :quiz_submissions"})
        if quiz.assignment[person].locked:
            raise unauthorized()
        sitting = _sitting(quiz, person, changes[0].get("attempt"))
        fudge, questions = changes[0].get("fudge_points"), changes[0].get("questions") or {}
        for question in sitting.marks:
            if change := questions.get(str(question.id)):
                score = None if change.get("score") == "" else change.get("score")
                quiz.mark(person, question, score, change.get("comment"), sitting.number)
        if fudge not in (None, ""):
            sitting.fudge = float(fudge)
        if questions or fudge not in (None, ""):
            quiz.update_gradebook(person)
            quiz.assignment.grade_writes[person] += 1
        return {"quiz_submissions": [_latest(quiz, person)]}


def _classic_sittings(submission):
    quiz = submission.assignment.quiz
    return quiz.sittings.get(submission.person, []) if quiz and not quiz.new else []


def _sitter(quiz, submission_id):
    for person, id in quiz.submission_ids.items():
        if str(id) == str(submission_id):
            return person
    raise Refusal(404, {"errors": [{"message": "Quiz Submission not found"}]})


def _sitting(quiz, person, attempt):
    for sitting in quiz.sittings[person]:
        if str(sitting.number) == str(attempt):
            return sitting
    raise Refusal(400, {"message": "invalid attempt"})


def _latest(quiz, person):
    """A teacher is shown only the newest attempt, even an unfinished one."""
    sitting, unfinished = quiz.sittings[person][-1], person in quiz.in_progress
    return {
        "id": quiz.submission_ids[person],
        "quiz_id": quiz.id,
        "user_id": person.id,
        "submission_id": quiz.assignment[person].id,
        "attempt": sitting.number + unfinished,
        "score": None if unfinished else sitting.score,
        "kept_score": quiz.kept_score(person),
        "fudge_points": None if unfinished else sitting.fudge,
        "finished_at": None if unfinished else iso(sitting.at),
        "workflow_state": "untaken" if unfinished else sitting.state,
    }


def _question(quiz, question, order, points):
    position = order.index(question) + 1
    return {
        "id": question.id,
        "quiz_id": quiz.id,
        "quiz_group_id": question.draw and question.draw.id,
        "assessment_question_id": question.id + 500_000,
        "position": position,
        "question_name": f"Question {position}",
        "question_type": f"{question.type}_question",
        "question_text": f"<p>{question.text}</p>",
        "points_possible": float(points),
        "answers": [
            {"id": id, "text": text, "weight": 100.0 * (text in question.right)}
            for text, id in question.options.items()
        ],
    }
