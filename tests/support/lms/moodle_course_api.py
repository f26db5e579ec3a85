"""Moodle's web-service functions for the site, its courses and quizzes."""

import json

from .moodle_quiz import METHODS
from .moodle_rest import flag, function, ids, warning


class CourseFunctions:
    def reachable(self, courseids):
        courses = {c.id: c for c in self.courses if c.id in courseids and self.can()}
        message = "No access rights in course context"
        warnings = [warning("course", id, 1, message) for id in courseids if id not in courses]
        return list(courses.values()), warnings

    @function
    def core_webservice_get_site_info(self):
        return (
            {"sitename": self.name, "siteurl": self.url, "release": f"{self.version}.6+ (Build: 1)"}
            | {"userid": self.account.id, "fullname": self.account.name, "username": "essaygrade"}
            | {"userissiteadmin": False, "downloadfiles": int(self.downloads)}
            | {"functions": [{"name": name} for name in sorted(self.functions)]}
        )

    @function
    def core_course_get_contents(self, courseid: int, options: dict = None):
        self.require()
        wanted = {one["name"]: one["value"] for one in (options or {}).values()}
        modules = [
            {"id": a.cmid, "instance": a.id, "modname": "assign", "visible": int(a.visible)}
            | {"availability": a.availability and json.dumps(a.availability)}
            for a in self.assignments.values()
            if a.course.id == courseid and wanted.get("cmid") in (None, str(a.cmid))
        ]
        return [{"id": 1, "visible": 1, "modules": []}, {"id": 2, "visible": 1, "modules": modules}]

    @function
    def mod_quiz_get_quizzes_by_courses(self, courseids: ids = ()):
        courses, warnings = self.reachable(courseids)
        quizzes = [
            {"id": quiz.id, "coursemodule": quiz.cmid, "course": quiz.course.id, "name": quiz.name}
            | {"grademethod": METHODS.index(quiz.method) + 1, "decimalpoints": quiz.decimals}
            | {"sumgrades": quiz.total, "grade": quiz.maximum, "intro": "", "hasquestions": 1}
            | {"timeclose": quiz.closes, "preferredbehaviour": quiz.behaviour}
            for quiz in self.quizzes.values()
            if quiz.course in courses and self.can("mod/quiz:view")
        ]
        return {"quizzes": quizzes, "warnings": warnings}

    @function
    def mod_quiz_get_user_quiz_attempts(
        self, quizid: int, userid: int = 0, status: str = "finished", includepreviews: flag = 0
    ):
        self.require("mod/quiz:view", "mod/quiz:viewreports")
        quiz, person = self.record(self.quizzes, quizid), self.person(userid)
        wanted = [a for a in quiz.attempts[person] if status in ("all", _progress(a))]
        return {"attempts": [_attempt(quiz, person, a) for a in wanted], "warnings": []}

    @function
    def mod_quiz_get_user_attempts(
        self, quizid: int, userid: int = 0, status: str = "finished", includepreviews: flag = 0
    ):
        reply = self.mod_quiz_get_user_quiz_attempts(quizid, userid, status)
        for attempt in reply["attempts"]:
            if attempt["state"] == "submitted":
                attempt |= {"state": "finished", "sumgrades": None}
        return reply

    @function
    def mod_quiz_get_overrides(self, quizid: int):
        self.require("mod/quiz:viewoverrides")
        rows = [
            {"userid": None, "groupid": who}
            if isinstance(who, int)
            else {"userid": who.id, "groupid": None}
            for who in self.record(self.quizzes, quizid).overrides
        ]
        dates = self.quizzes[quizid].overrides.values()
        return {
            "overrides": [row | {"timeclose": date} for row, date in zip(rows, dates, strict=True)]
        }

    @function
    def mod_quiz_get_attempt_review(self, attemptid: int, page: int = -1):
        self.require("mod/quiz:viewreports")
        (quiz, person, attempt), rows = self.record(self.attempts, attemptid), []
        for number, (slot, question) in enumerate(attempt.slots, 1):
            (state, mark), files = attempt.outcome(question), attempt.files.get(question)
            rows.append(
                {"slot": slot, "type": question.type, "maxmark": question.mark, "page": 0}
                | {"mark": "" if mark is None else self.number(mark, quiz.decimals)}
                | {"responsefileareas": [{"area": "attachments", "files": files}] if files else []}
                | {"html": attempt.html(slot, question, number)}
                | ({} if question.type == "description" else {"number": number})
                | ({"state": state} if question.mark else {})
            )
        review = {"grade": quiz.scaled(attempt.total), "attempt": _attempt(quiz, person, attempt)}
        return review | {"questions": rows, "warnings": []}


def _progress(attempt):
    return "finished" if attempt.finished else "unfinished"


def _attempt(quiz, person, attempt):
    return (
        {"id": attempt.id, "quiz": quiz.id, "userid": person.id, "attempt": attempt.number}
        | {"state": attempt.state or ("finished" if attempt.finished else "inprogress")}
        | {"sumgrades": None if attempt.total is None else round(attempt.total, 5)}
        | {"timefinish": attempt.time if attempt.finished else 0, "timemodified": attempt.time}
        | {"timestart": attempt.time, "preview": 0}
    )
