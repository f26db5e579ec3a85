"""The plugin local_essaygrade, as it behaves in a real Moodle. It is off until it is installed."""

import hashlib
import time
from collections import defaultdict

import jwt

from .moodle_rest import Failure, flag, function, ids
from .platform import signing_key

NAMES = {"local_essaygrade_get_quiz_attempts", "local_essaygrade_save_quiz_marks"}
NAMES |= {"local_essaygrade_get_rubric_options"}


def _rows(value):
    return list(value.values())


class Plugin:
    plugin_page = 100

    def add_rest(self):
        super().add_rest()
        self.functions -= NAMES
        self.comments = {}  # (attempt, Question): HTML
        self.graders = defaultdict(list)  # (attempt, Question): the person of each write
        self.grader_info = {}  # Question: HTML
        self.corrects = {}  # Question: the one of which it is the next version
        self._question_ids, self._histories = {}, defaultdict(list)

    def install_plugin(self):
        self.functions |= NAMES

    def plugin_statement(self, secret, tool, key=None, **changes):
        """What the plugin sends, once an invitation has been pasted."""
        claims = {"iss": self.issuer, "exp": int(time.time()) + 300, "token": self.token}
        claims |= {"client_id": tool.client_id, "deployment_id": str(tool.deployment_id)}
        claims["invitation"] = hashlib.sha256(secret.encode()).hexdigest()
        return jwt.encode(claims | changes, signing_key(key or self.key_name), "RS256")

    @function
    def local_essaygrade_get_quiz_attempts(
        self, quizid: int, userid: int = 0, after: int = 0, answers: flag = False
    ):
        self.require("mod/quiz:viewreports")
        quiz = self.record(self.quizzes, quizid)
        sitters = sorted(one.id for one in quiz.attempts if _finished(quiz, one))
        left = [userid] if userid else [id for id in sitters if id > after]
        people = [self.person(id) for id in left[: self.plugin_page]]
        attempts = (attempt for person in people for attempt in _finished(quiz, person))
        asked = dict.fromkeys(q for one in attempts for _, q in one.slots if _is_written(q))
        questions = [
            {"id": self._question_id(q), "text": q.text, "graderinfo": self.grader_info.get(q, "")}
            | {"accepted": [q.right] * (q.type == "shortanswer")}
            for q in asked
        ]
        return {
            "timeclose": quiz.closes,
            "students": [self._plugin_student(quiz, person, answers) for person in people],
            "questions": questions * answers,
            "next": people[-1].id if len(left) > len(people) else 0,
        }

    @function
    def local_essaygrade_save_quiz_marks(
        self, quizid: int, userid: int, releaserid: int, attemptids: ids, marks: _rows
    ):
        self.require("mod/quiz:grade")
        quiz, person = self.record(self.quizzes, quizid), self.person(userid)
        attempts = {attempt.id: attempt for attempt in _finished(quiz, person)}
        changes, is_stale = [], list(attempts) != attemptids
        for given in [] if is_stale else marks:
            attempt = attempts[int(given["attemptid"])]
            question, mark = dict(attempt.slots)[int(given["slot"])], float(given["mark"])
            if not (question.mark and 0 <= mark <= question.mark):
                raise Failure("markoutofrange", "The mark is out of range.")
            is_stale |= float(given["maxmark"]) != question.mark
            place = attempt, question
            comment = given.get("comment", self.comments.get(place, ""))
            if (mark, comment) != self._plugin_state(*place):
                is_stale |= int(given["steps"]) != self._steps(*place)
                grader = self._grader(quiz, int(given["graderid"]), releaserid)
                changes.append((attempt, question, mark, comment, grader))
        for attempt, question, mark, comment, grader in [] if is_stale else changes:
            attempt.marks[question], self.comments[attempt, question] = mark, comment
            self.graders[attempt, question].append(grader)
        return {"stale": is_stale, "student": self._plugin_student(quiz, person, False)}

    def _grader(self, quiz, *candidates):
        for person in (self._people.get(id) for id in candidates if id):
            if quiz.course.roles.get(person) in ("teacher", "ta"):
                return person
        raise Failure("nograder", "Neither may grade this student's quiz in Moodle.")

    def _question_id(self, question):
        return self._question_ids.setdefault(question, len(self._question_ids) + 1)

    def _plugin_state(self, attempt, question):
        return attempt.outcome(question)[1], self.comments.get((attempt, question), "")

    def _steps(self, attempt, question):
        """Any change that a test has made since the last look counts as a step."""
        history, state = self._histories[attempt, question], self._plugin_state(attempt, question)
        if history[-1:] != [state]:
            history.append(state)
        return len(history) + 2

    def _plugin_student(self, quiz, person, answers):
        attempts = [
            {"id": one.id, "number": one.number, "timefinish": one.time}
            | {"markshidden": quiz.hides_marks, "commentshidden": False}
            | {"slots": list(self._slots(one, answers))}
            for one in _finished(quiz, person)
        ]
        cell = quiz.cell(person)
        return (
            {"userid": person.id, "timeclose": quiz.overrides.get(person, quiz.closes)}
            | {"quizhidden": False, "gradehidden": cell.hidden, "gradelocked": cell.locked}
            | {"gradeoverridden": cell.overridden, "attempts": attempts}
        )

    def _slots(self, attempt, answers):
        shown = [(slot, q) for slot, q in attempt.slots if q.type != "description"]
        for slot, question in shown:
            state, mark = attempt.outcome(question)
            row = (
                {"slot": slot, "number": sum(other <= slot for other, _ in shown)}
                | {"type": question.type, "questionid": self._question_id(question)}
                | {"entryid": self._question_id(self.corrects.get(question, question))}
                | {"version": 1 + (question in self.corrects), "maxmark": question.mark}
                | {"mark": mark, "needsgrading": state == "needsgrading"}
                | {"byhand": question in attempt.marks, "steps": self._steps(attempt, question)}
                | {"comment": self.comments.get((attempt, question), "")}
            )
            if answers and _is_written(question):
                row["answer"] = attempt.answers.get(question, "")
                row["answerishtml"] = question.type == "essay" and not question.plain
                row["files"] = attempt.files.get(question, [])
            yield row


def _finished(quiz, person):
    return [one for one in quiz.attempts.get(person, ()) if one.finished and not one.state]


def _is_written(question):
    return question.type in ("essay", "shortanswer")
