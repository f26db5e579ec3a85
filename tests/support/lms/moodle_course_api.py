"""Moodle's web-service functions for the site, the gradebook and quizzes."""

from .moodle_assign import Cell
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
            {"sitename": self.name, "siteurl": self.url, "release": "5.0.6+ (Build: 20260403)"}
            | {"userid": self.account.id, "fullname": self.account.name, "username": "essaygrade"}
            | {"userissiteadmin": False, "downloadfiles": int(self.downloads)}
            | {"functions": [{"name": name} for name in sorted(self.functions)]}
        )

    @function
    def gradereport_user_get_grade_items(self, courseid: int, userid: int = 0, groupid: int = 0):
        self.require("gradereport/user:view", "moodle/grade:viewall")
        course, reports = self.record({c.id: c for c in self.courses}, courseid), []
        assignments = [a for a in self.assignments.values() if a.course is course]
        quizzes = [quiz for quiz in self.quizzes.values() if quiz.course is course]
        for person in [self.person(userid)] if userid else course.students:
            items = [_activity(a, "assign", a.gradebook[person]) for a in assignments]
            items += [_activity(quiz, "quiz", quiz.cell(person)) for quiz in quizzes]
            for column in course.line_items:
                name, maximum = column.fields["label"], column.fields["scoreMaximum"]
                items.append(_item(column.id, name, "manual", maximum, self.column(column)[person]))
            items.append(_item(course.id, None, "course", 100, Cell()))
            reports.append({"userid": person.id, "userfullname": person.name, "gradeitems": items})
        return {"usergrades": reports, "warnings": []}

    @function
    def mod_quiz_get_quizzes_by_courses(self, courseids: ids = ()):
        courses, warnings = self.reachable(courseids)
        quizzes = [
            {"id": quiz.id, "coursemodule": quiz.cmid, "course": quiz.course.id, "name": quiz.name}
            | {"grademethod": METHODS.index(quiz.method) + 1, "decimalpoints": quiz.decimals}
            | {"sumgrades": quiz.total, "grade": quiz.maximum, "intro": "", "hasquestions": 1}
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
                | ({} if question.type == "description" else {"state": state, "number": number})
            )
        review = {"grade": quiz.scaled(attempt.total), "attempt": _attempt(quiz, person, attempt)}
        return review | {"questions": rows, "warnings": []}


def _progress(attempt):
    return "finished" if attempt.finished else "unfinished"


def _attempt(quiz, person, attempt):
    return (
        {"id": attempt.id, "quiz": quiz.id, "userid": person.id, "attempt": attempt.number}
        | {"state": "finished" if attempt.finished else "inprogress", "sumgrades": attempt.total}
        | {"timefinish": attempt.time if attempt.finished else 0, "timemodified": attempt.time}
        | {"timestart": attempt.time, "preview": 0}
    )


def _activity(activity, module, cell):
    item = _item(activity.cmid, activity.name, "mod", activity.maximum, cell)
    item |= {"itemnumber": 0}
    return item | {"itemmodule": module, "iteminstance": activity.id, "cmid": activity.cmid}


def _item(id, name, kind, maximum, cell):
    return (
        {"id": id, "itemname": name, "itemtype": kind, "itemmodule": None, "iteminstance": None}
        | {"itemnumber": None}
        | {"graderaw": cell.value, "grademax": maximum, "feedback": cell.feedback, "locked": False}
        | {"gradeishidden": cell.hidden, "gradehiddenbydate": False, "gradeislocked": cell.locked}
        | {"gradeisoverridden": cell.overridden, "gradedategraded": cell.modified or None}
    )
