"""Assignments and their submissions over REST: app/controllers/submissions_api_controller.rb."""

import html
import re
import zlib

from ..advantage import find
from ..messages import Refusal
from .api import Api, unauthorized
from .gradebook import Assignment, iso

ASSIGNMENTS = "/api/v1/courses/:course_id/assignments"
SUBMISSIONS = f"{ASSIGNMENTS}/:assignment_id/submissions"


class Assignments(Api):
    html_comments = True  # recent versions store HTML and hand back its text

    def add_assignment_routes(self):
        self.assignments = []
        self.concluded = set()  # courses whose term has ended
        self.sections_only = {}  # a teacher limited to their sections: the students in those
        self.api("GET", "/api/v1/courses/:course_id/assignment_groups", self._assignment_groups)
        self.api("GET", "/api/v1/courses/:id", self._course)
        self.api("GET", ASSIGNMENTS, self._list_assignments)
        self.api("GET", f"{ASSIGNMENTS}/:id", lambda *path: _assignment(self.assignment(*path)))
        self.api("GET", SUBMISSIONS, self._list_submissions)
        self.api("GET", f"{SUBMISSIONS}/:user_id", self._show_submission)
        self.api("PUT", f"{SUBMISSIONS}/:user_id", self._update_submission)
        self.api("GET", "/api/v1/group_categories/:group_category_id/groups", self._groups)
        self.api("GET", "/api/v1/groups/:group_id/users", self._members)

    def _groups(self, call, category):
        assignment = find(self.assignments, category)
        return call.page(assignment.groups, assignment.group_json)

    def _members(self, call, group_id):
        assignment, number = divmod(int(group_id), 1000)
        members = find(self.assignments, str(assignment)).groups[number - 1]
        return call.page(members, lambda person: {"id": person.id, "name": person.name})

    def add_assignment(self, course, name="Essay", **settings):
        self.assignments.append(Assignment(self.next_id(), course, name, self.next_id, **settings))
        return self.assignments[-1]

    def submit(self, assignment, person, body=None, files=None, at=None):
        """`body` is HTML; `files` maps names to contents. A second call is a resubmission."""
        stored = [self.add_file(assignment.course, *file) for file in (files or {}).items()]
        type = "online_upload" if stored else "online_text_entry"
        return assignment.hand_in(person, type, at, body, stored)

    def assignments_in(self, call, course_id):
        course = self.taught(call, course_id)
        return [assignment for assignment in self.assignments if assignment.course is course]

    def assignment(self, call, course_id, id):
        return find(self.assignments_in(call, course_id), id)

    def _course(self, call, id):
        course = self.taught(call, id)
        own = {"limit_privileges_to_course_section": call.user in self.sections_only}
        reply = {"id": course.id, "name": course.title, "course_code": course.title}
        reply |= {"workflow_state": "available", "enrollments": [{"type": "teacher"} | own]}
        return reply | (
            {"concluded": course in self.concluded} if "concluded" in call.include else {}
        )

    def _assignment_groups(self, call, course_id):
        names = sorted({one.assignment_group for one in self.assignments_in(call, course_id)})
        return call.page(names, lambda name: {"id": _group_id(name), "name": name})

    def _list_assignments(self, call, course_id):
        term = call.params.get("search_term", "").lower()
        found = [one for one in self.assignments_in(call, course_id) if term in one.name.lower()]
        overridden = _true(call.params.get("override_assignment_dates", True))
        return call.page(found, lambda one: _assignment(one, overridden))

    def course_total(self, course, person, weights=None):
        """Their percentage so far; `weights` are by assignment group: lib/grade_calculator.rb."""
        sums = {}
        for one in self.assignments:
            counts = one.course is course and one.published and not one.omit_from_final_grade
            if counts and one[person].score is not None:
                group = one.assignment_group if weights else ""
                earned, possible = sums.get(group, (0, 0))
                sums[group] = earned + one[person].score, possible + one.points
        shares = {group: (weights or {"": 1}).get(group, 0) for group in sums}
        total = sum(shares[group] * earned / possible for group, (earned, possible) in sums.items())
        return round(100 * total / sum(shares.values()), 2)

    def _list_submissions(self, call, course_id, assignment_id):
        assignment = self.assignment(call, course_id, assignment_id)
        visible = self.sections_only.get(call.user, assignment.students)
        people = sorted(visible, key=lambda person: person.id)
        return call.page(people, lambda person: self._submission(assignment[person], call.include))

    def _show_submission(self, call, course_id, assignment_id, user_id):
        assignment = self.assignment(call, course_id, assignment_id)
        return self._submission(assignment[find(assignment.students, user_id)], call.include)

    def _update_submission(self, call, course_id, assignment_id, user_id):
        assignment = self.assignment(call, course_id, assignment_id)
        person = find(assignment.students, user_id)
        change, comment = call.params.get("submission", {}), call.params.get("comment", {})
        grade = change.get("posted_grade")
        assessment = call.params.get("rubric_assessment")
        if (change or assessment) and (assignment[person].locked or not assignment.published):
            raise unauthorized()
        changed = [assignment[person]]
        if _true(change.get("excuse")):
            assignment.excuse(person)
        elif grade is not None:
            if assignment.moderated:
                raise unauthorized()
            changed = assignment.grade(person, _score(assignment, str(grade)), by=call.user)
            assignment.grade_writes.update(submission.person for submission in changed)
        if assessment and assignment.rubric:
            assignment.rubric.assess(assignment, changed[0].person, assessment, by=call.user)
        # After grading a group, Canvas carries on with its first member, not the one addressed.
        person = changed[0].person
        if text := comment.get("text_comment"):
            if len(text) > 65535:
                raise Refusal(400, {"errors": {"comment": [{"message": "too_long"}]}})
            attempt = int(comment["attempt"]) if comment.get("attempt") else None
            to_group = _true(comment.get("group_comment"))
            for member in assignment.group_of(person) if to_group else [person]:
                assignment.comment(member, text, call.user, attempt)
        everyone = {"all_submissions": [self._submission(submission) for submission in changed]}
        return self._submission(changed[0], ["submission_comments"]) | everyone

    def _submission(self, submission, include=()):
        assignment, person = submission.assignment, submission.person
        attempts = submission.attempts or [None]
        reply = self.attempt_json(submission, attempts[-1])
        if "submission_history" in include:
            reply["submission_history"] = self.history(submission)
        if "submission_comments" in include:
            reply["submission_comments"] = list(map(self._comment, submission.comments))
        assessments = assignment.rubric.assessments if assignment.rubric else {}
        if "rubric_assessment" in include and person in assessments:
            reply["rubric_assessment"] = assessments[person]
        if "visibility" in include:
            reply["assignment_visible"] = person not in assignment.unassigned
        if "group" in include:
            reply["group"] = submission.group or {"id": None, "name": None}
        if "user" in include and not _anonymized(assignment):
            reply["user"] = {"id": person.id, "name": person.name}
        return reply

    def history(self, submission):
        return [self.attempt_json(submission, each) for each in submission.attempts or [None]]

    def attempt_json(self, submission, attempt):
        assignment = submission.assignment
        current = submission.graded_at is None or (
            submission.graded_attempts == len(submission.attempts)
        )
        graded = submission.excused or (submission.score is not None and current)
        reply = {
            "id": submission.id,
            "user_id": submission.person.id,
            "assignment_id": assignment.id,
            "attempt": attempt and attempt.number,
            "submission_type": attempt and attempt.type,
            "submitted_at": attempt and iso(attempt.at),
            "body": attempt and attempt.body,
            "url": None,
            "workflow_state": "graded" if graded else "submitted" if attempt else "unsubmitted",
            "score": submission.score,
            "grade": _grade(assignment, submission.score),
            "entered_score": submission.entered_score,
            "entered_grade": _grade(assignment, submission.entered_score),
            "points_deducted": submission.points_deducted,
            "excused": submission.excused,
            "cached_due_date": iso(submission.due_at),
            "late": submission.late,
            "seconds_late": int(submission.seconds_late),
            "grader_id": submission.grader_id,
            "graded_at": iso(submission.graded_at),
            "posted_at": iso(submission.posted_at),
            "grade_matches_current_submission": current,
        }
        if attempt and attempt.files:
            reply["attachments"] = list(map(self.file_json, attempt.files))
        return reply

    def _comment(self, comment):
        text = comment.text
        if self.html_comments:
            text = html.unescape(re.sub(r"<[A-Za-z/!][^>]*>?", "", text))
        return {
            "id": comment.id,
            "comment": text,
            "author_id": comment.author and comment.author.id,
            "author_name": comment.author.name if comment.author else "Someone",
            "attempt": comment.attempt,
            "created_at": iso(comment.at),
        }


def _group_id(name):
    return zlib.crc32(name.encode())


def _assignment(assignment, overridden=True):
    """Unless told otherwise, a teacher is given the latest of the due dates that they can see."""
    dates = [assignment.due_at, *(assignment.overrides.values() if overridden else ())]
    reply = {
        "id": assignment.id,
        "course_id": assignment.course.id,
        "name": assignment.name,
        "description": assignment.description or None,
        "points_possible": assignment.points and float(assignment.points),
        "grading_type": assignment.grading_type,
        "submission_types": list(assignment.submission_types),
        "published": assignment.published,
        "due_at": iso(assignment.due_at and max(dates)),
        "assignment_group_id": _group_id(assignment.assignment_group),
        "omit_from_final_grade": assignment.omit_from_final_grade,
        "allowed_attempts": assignment.allowed_attempts,
        "post_manually": assignment.hides_grades,
        "anonymous_grading": assignment.anonymous,
        "anonymize_students": _anonymized(assignment),
        "moderated_grading": assignment.moderated,
        "grades_published": not assignment.moderated,
        "group_category_id": assignment.id if assignment.groups else None,
        "grade_group_students_individually": assignment.grade_individually,
    }
    reply |= assignment.rubric.json() if assignment.rubric else {}
    if quiz := assignment.quiz:
        reply |= {"is_quiz_lti_assignment": True} if quiz.new else {"quiz_id": quiz.id}
    return reply


def _anonymized(assignment):
    return assignment.anonymous and not all(assignment[p].posted_at for p in assignment.students)


def _true(value):
    return str(value).lower() in ("true", "1")


def _score(assignment, grade):
    words = {"pass": "100%", "complete": "100%", "fail": "0", "incomplete": "0"}
    grade = words.get(grade.lower(), grade)
    if not re.fullmatch(r"[+-]?\d*\.?\d+%?", grade):
        return None
    score = float(grade.rstrip("%")) * ((assignment.points or 0) / 100 if "%" in grade else 1)
    partial = assignment.grading_type == "pass_fail" and score not in (0, assignment.points)
    return None if partial else score


def _grade(assignment, score):
    if score is None:
        return None
    if assignment.grading_type == "pass_fail":
        return "complete" if score else "incomplete"
    if assignment.grading_type == "percent" and assignment.points:
        return f"{round(100 * score / assignment.points, 2):g}%"
    return f"{score:g}"
