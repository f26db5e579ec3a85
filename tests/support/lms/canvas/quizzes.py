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
        """Each version overlays the submission's fields, newest first: lib/api/v1/submission.rb."""
        if not _classic_sittings(submission):
            return super().history(submission)
        quiz, person = submission.assignment.quiz, submission.person
        base, entries = self.attempt_json(submission, submission.attempts[-1]), []
        for number, version in enumerate(quiz.versions[person], 1):
            entry = base | {
                "id": quiz.submission_ids[person],
                "attempt": version.number,
                "score": version.score,
                "workflow_state": version.state,
                "submitted_at": iso(version.at),
                "body": None,
                "submission_data": list(version.marks.values()),
            }
            if not submission.assignment.anonymous:
                entry["preview_url"] = f"{self.url}/preview/{person.id}?preview=1&version={number}"
            entries.insert(0, entry)
        return entries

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
            "hide_results": quiz.hide_results,
            "one_time_results": quiz.one_time_results,
        }

    def _list_questions(self, call, course_id, quiz_id):
        quiz = self._quiz(call, course_id, quiz_id)
        id, attempt = map(call.params.get, ["quiz_submission_id", "quiz_submission_attempt"])
        if not (id and attempt):
            own = [q for q in quiz.questions if not (q.draw and q.draw.bank)]
            return call.page(own, lambda q: _question(quiz, q, own, q.points))
        shown = list(_sitting(quiz, _sitter(quiz, id), attempt).asked.values())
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
        # Despite its name, this is a version's number: quiz_submission_service.rb.
        versions = {str(number): one for number, one in enumerate(quiz.versions[person], 1)}
        version = versions.get(str(changes[0].get("attempt")))
        if version is None:
            raise Refusal(400, {"message": "invalid attempt"})
        fudge, questions = changes[0].get("fudge_points"), changes[0].get("questions") or {}
        given = {
            question: (None if one.get("score") == "" else one.get("score"), one.get("comment"))
            for question in version.marks
            if (one := questions.get(str(question.id)))
        }
        if questions or fudge not in (None, ""):
            quiz.update_scores(person, version, given, None if fudge == "" else fudge)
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
        "neutral_comments": "",
        "neutral_comments_html": question.note and f"<p>{question.note}</p>",
        "answers": [
            {"id": id, "text": text, "weight": 100.0 * (text in question.right)}
            for text, id in question.options.items()
        ],
    }
