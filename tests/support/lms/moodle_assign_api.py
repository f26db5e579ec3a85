"""Moodle's web-service functions for assignments."""

import re

from .moodle_rest import Failure, flag, function, ids, warning

GRADING = "mod/assign:view", "mod/assign:grade"


class AssignFunctions:
    @function
    def mod_assign_get_assignments(
        self, courseids: ids = (), capabilities: dict = None, includenotenrolledcourses: flag = 0
    ):
        if not includenotenrolledcourses:
            message = "User is not enrolled or does not have requested capability"
            return {
                "courses": [],
                "warnings": [warning("course", i, 2, message) for i in courseids],
            }
        courses, warnings = self.reachable(courseids)
        if not self.can(*(capabilities or {}).values()):
            courses = []
        found = [a for a in self.assignments.values() if a.course in courses]
        shut = [a for a in found if a.is_being_deleted or not self.can("mod/assign:view")]
        warnings += [
            warning("module", a.cmid, 1, "No access rights in module context") for a in shut
        ]
        found = [a for a in found if a not in shut]
        courses = [
            {"id": course.id, "fullname": course.title}
            | {"assignments": [_settings(a) for a in found if a.course is course]}
            for course in courses
        ]
        return {"courses": courses, "warnings": warnings}

    @function
    def mod_assign_list_participants(
        self, assignid: int, groupid: int, filter: str, skip: int = 0, limit: int = 0,
        onlyids: flag = 0, includeenrolments: flag = 1, tablesort: flag = 0
    ):  # fmt: skip
        a, rows = self._assignment(assignid), []
        for person in self._participants(a)[skip:][: limit or None]:
            status = a.submissions[person][-1].status if person in a.submissions else ""
            number = a.participants[person] if a.anonymous else -1
            name = f"Participant {number}" if a.anonymous else person.name
            row = {"id": person.id, "fullname": name, "recordid": number}
            if group := a.groups.get(person):
                row |= {"groupid": group, "groupname": f"Group {group}"}
            rows.append(row | {"submitted": status == "submitted", "submissionstatus": status})
        return rows

    @function
    def mod_assign_get_participant(self, assignid: int, userid: int, embeduser: flag = 0):
        a, person = self._assignment(assignid), self.person(userid)
        if person not in self._participants(a):
            raise Failure("userisfilteredout", "error/userisfilteredout")
        return {"id": person.id, "duedate": a.due_overrides.get(person, a.due), "cutoffdate": 0}

    @function
    def mod_assign_get_user_flags(self, assignmentids: ids):
        def row(a, person):
            marker = a.markers[person].id if person in a.markers else 0
            return (
                {"userid": person.id, "extensionduedate": a.extensions.get(person, 0)}
                | {"workflowstate": a.states.get(person)}
                | ({"allocatedmarker": marker} if self.version < "5.2" else {})
            )

        def rows(a):
            return [row(a, person) for person in a.markers | a.extensions | a.states]

        return self._each(assignmentids, "userflags", rows, *GRADING)

    @function
    def mod_assign_get_user_mappings(self, assignmentids: ids):
        def rows(a):
            return [{"id": a.participants[p], "userid": p.id} for p in a.course.students]

        return self._each(assignmentids, "mappings", rows, "mod/assign:revealidentities")

    @function
    def mod_assign_get_submissions(self, assignmentids: ids, status: str = "", since: int = 0):
        def rows(a):
            return [
                _submission(owner, row) | {"gradingstatus": _grading_status(a, owner, row)}
                for owner, (*_, row) in a.submissions.items()
                if status in ("", row.status) and row.modified >= since
            ]

        return self._each(assignmentids, "submissions", rows, *GRADING)

    @function
    def mod_assign_get_grades(self, assignmentids: ids, since: int = 0):
        def rows(a):
            latest = [(owner, rows[-1].attempt) for owner, rows in a.submissions.items()]
            grades = [_grade(a, *key) for key in latest if key in a.grades]
            return [grade for grade in grades if grade["timemodified"] >= since]

        return self._each(assignmentids, "grades", rows, *GRADING)

    @function
    def mod_assign_get_submission_status(self, assignid: int, userid: int = 0, groupid: int = 0):
        a, person = self._assignment(assignid), self.person(userid)
        if person not in a.course.roles:
            raise Failure("nopermission", "error/nopermission")
        owner = a.owner(person)
        # Asking makes an empty submission, which only later replies show.
        started = owner in a.submissions
        row, cell = a.latest(owner), a.gradebook[person]
        grade = a.grades.get((person, row.attempt))
        last = {"graded": bool(grade and grade.value >= 0), "blindmarking": a.anonymous}
        last["gradingstatus"] = _grading_status(a, person, row)
        if started and person in a.submissions:
            last["submission"] = _submission(person, a.latest(person))
        if started and a.teams is not None:
            last["teamsubmission"] = _submission(owner, row)
        if person in a.groups:
            last["submissiongroup"] = owner
        told = {"attachments": {"intro": [] if a.is_closed else _briefs(a)}}
        told |= {"activity": a.instructions} if a.instructions else {}
        reply = {"lastattempt": last, "assignmentdata": told, "warnings": []}
        if (cell.value is not None or last["graded"] or grade and grade.comment) and not a.held(
            person
        ):
            shown = None
            if cell.value is not None:
                shown = f"{self.number(cell.value)}&nbsp;/&nbsp;{self.number(a.maximum)}"
            reply["feedback"] = {"gradefordisplay": shown, "gradeddate": cell.modified}
            reply["feedback"] |= self._feedback(a, person, row.attempt, "plugins")
        if row.attempt:
            reply["previousattempts"] = [
                {"attemptnumber": old.attempt, "submission": _submission(owner, old)}
                | self._feedback(a, person, old.attempt, "feedbackplugins")
                for old in a.submissions[owner][-2::-1]
            ]
        return reply

    @function
    def mod_assign_save_grade(
        self, assignmentid: int, userid: int, grade: float, attemptnumber: int, addattempt: flag,
        workflowstate: str, applytoall: flag, plugindata: dict = None,
        advancedgradingdata: dict = None
    ):  # fmt: skip
        a, person = self._assignment(assignmentid), self.person(userid)
        comment = (plugindata or {}).get("assignfeedbackcomments_editor", {}).get("text")
        attempt = a.latest(a.owner(person)).attempt if attemptnumber < 0 else attemptnumber
        old = a.grades.get((person, attempt))
        if comment is None and a.comments and old and old.comment:
            raise Failure("dmlwriteexception", "Error writing to database")
        chosen = a.form.chosen_in(advancedgradingdata) if a.form and advancedgradingdata else None
        # With a form, the grade that was sent is ignored.
        grade = chosen or (-1 if a.form or a.rubric is True else grade)
        # Moodle notes the team's latest attempt once, before the first member's grade reopens it.
        latest = a.latest(a.owner(person), attempt).attempt
        for member in a.members(person) if applytoall else [person]:
            a.save(member, grade, comment or "", attempt, workflowstate, self.account.id, latest)
            a.writes[member] += 1

    def _participants(self, a):
        people = [person for person in a.course.students if person not in a.shut_out]
        if a.workflow and a.allocation and not self.can("mod/assign:manageallocations"):
            return [person for person in people if a.markers.get(person) is self.account]
        return people

    def _assignment(self, id):
        self.require(*GRADING)
        return self.record(self.assignments, id)

    def _each(self, assignmentids, key, rows, *capabilities):
        found, warnings = [], []
        for id in filter(self.assignments.get, assignmentids):
            if not self.can(*capabilities):
                warnings.append(warning("assignment", id, 1, "No access rights in module context"))
            elif listed := rows(self.assignments[id]):
                found.append({"assignmentid": id, key: listed})
            else:
                warnings.append(warning("assignment", id, 3, f"No {key} found"))
        return {"assignments": found, "warnings": warnings}

    def _feedback(self, a, person, attempt, key):
        if (person, attempt) not in a.grades:
            return {}
        text = a.grades[person, attempt].comment
        if self.options["moodlewssettingraw"] not in ("1", "true"):
            # The part of Moodle's purifier that spoils a comparison with what was sent.
            text = re.sub(r"<!--.*?-->|(?<=</p>)\n", "", text).replace("<br>", "<br />")
            text = text.replace("&#x27;", "'").replace("&quot;", '"')
        plugin = {"type": "comments", "editorfields": [_editor("comments", text)]}
        return {"grade": _grade(a, person, attempt), key: [plugin] if a.comments else []}


def _settings(a):
    configs = [
        {"plugin": "comments", "subtype": subtype, "name": "enabled", "value": str(int(enabled))}
        for subtype, enabled in [("assignsubmission", True), ("assignfeedback", a.comments)]
    ]
    return (
        {"id": a.id, "cmid": a.cmid, "course": a.course.id, "name": a.name, "intro": a.intro}
        | {"grade": a.maximum, "duedate": a.due, "nosubmissions": 0, "submissiondrafts": 1}
        | {"blindmarking": int(a.anonymous), "revealidentities": 0}
        | {"markingallocation": int(a.allocation), "introattachments": _briefs(a)}
        | ({"markinganonymous": int(a.shows_anonymous)} if a.site.version >= "4.4" else {})
        | ({"markercount": a.marker_count} if a.site.version >= "5.3" else {})
        | ({"activity": a.instructions} if a.instructions and not a.is_closed else {})
        | {"markingworkflow": int(a.workflow), "teamsubmission": int(a.teams is not None)}
        | {"attemptreopenmethod": "untilpass", "maxattempts": a.attempts, "configs": configs}
    )


def _briefs(a):
    folder = f"{a.cmid}/mod_assign/introattachment/0"
    return a.site.store(folder, a.briefs, "/webservice/pluginfile.php/{}")


def _editor(name, text):
    return {"name": name, "text": text, "format": 1}


def _submission(owner, row):
    userid, groupid = (0, owner) if isinstance(owner, int) else (owner.id, 0)
    text = {"type": "onlinetext", "editorfields": [_editor("onlinetext", row.text)]}
    text["fileareas"] = [{"area": "submissions_onlinetext", "files": []}]
    files = {"type": "file", "fileareas": [{"area": "submission_files", "files": row.files}]}
    return (
        {"id": row.id, "userid": userid, "groupid": groupid, "attemptnumber": row.attempt}
        | {"status": row.status, "timecreated": row.modified, "timemodified": row.modified}
        | {"plugins": [text, files, {"type": "comments"}]}
    )


def _grade(a, person, attempt):
    grade = a.grades[person, attempt]
    row = {"id": grade.id, "userid": person.id, "attemptnumber": attempt, "grader": grade.grader}
    return row | {"timemodified": grade.modified, "grade": f"{grade.value:.5f}"}


def _grading_status(a, owner, row):
    if a.workflow:
        return a.states.get(owner) or "notmarked"
    grade = a.grades.get((owner, row.attempt))
    return "graded" if grade and grade.value >= 0 else "notgraded"
