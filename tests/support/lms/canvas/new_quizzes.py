"""New Quizzes. Its source is closed, so the report's formats rest on other people's notes."""

import csv
import io
import json
from dataclasses import dataclass

from ..advantage import find
from ..messages import Refusal
from .gradebook import iso
from .quiz import Draw

QUIZ = "/api/quiz/v1/courses/:course_id/quizzes/:assignment_id"
TYPES = {
    "essay": "essay",
    "short_answer": "rich-fill-blank",
    "multiple_choice": "choice",
    "file_upload": "file-upload",
}


@dataclass(eq=False)
class Report:
    id: int
    quiz: object
    format: str
    polls_left: int
    state: str = "queued"
    file: object = None


class NewQuizzes:
    report_polls = 2  # requests, not seconds, so that no test has to wait
    reports_fail = False
    report_every_attempt = False

    def add_new_quiz_routes(self):
        self.reports = []
        self.api("GET", QUIZ, self._show_new_quiz)
        self.api("GET", f"{QUIZ}/items", self._list_items)
        self.api("POST", f"{QUIZ}/reports", self._create_report)
        self.api("GET", "/api/v1/progress/:id", self._poll)

    def student_analysis(self, quiz, format="csv"):
        first = 0 if self.report_every_attempt else -1
        rows = [(p, sitting) for p, all in quiz.sittings.items() for sitting in all[first:]]
        return _as_csv(quiz, rows) if format == "csv" else _as_json(quiz, rows)

    def _new_quiz(self, call, course_id, assignment_id):
        assignments = self.assignments_in(call, course_id)
        return find([a for a in assignments if a.quiz and a.quiz.new], assignment_id).quiz

    def _show_new_quiz(self, *path):
        quiz = self._new_quiz(*path)
        attempts = {"multiple_attempts_enabled": True, "score_to_keep": quiz.keep}
        shown = dict.fromkeys(["display_points_awarded", "display_items"], False)
        results = {"result_view_restricted": bool(quiz.hide_results)} | shown
        return {
            "id": str(quiz.assignment.id),
            "title": quiz.assignment.name,
            "points_possible": float(quiz.assignment.points),
            "quiz_settings": {"multiple_attempts": attempts, "result_view_settings": results},
        }

    def _list_items(self, call, *path):
        entries = self._new_quiz(call, *path).entries
        return call.page(entries, lambda entry: _item(entry, entries.index(entry) + 1))

    def _create_report(self, call, *path):
        quiz, wanted = self._new_quiz(call, *path), call.params.get("quiz_report", {})
        format = wanted.get("format")
        if wanted.get("report_type") != "student_analysis" or format not in ("csv", "json"):
            raise Refusal(400, {"errors": [{"message": "invalid report type or format"}]})
        for report in self.reports:
            if report.quiz is quiz and report.state in ("queued", "running"):
                self._advance(report)
                raise Refusal(409, {"errors": [{"message": "report is already being generated"}]})
        self.reports.append(Report(self.next_id(), quiz, format, self.report_polls))
        return self._progress(self.reports[-1])

    def _poll(self, call, id):
        report = find(self.reports, id)
        self.taught(call, report.quiz.assignment.course.id)
        self._advance(report)
        return self._progress(report)

    def _advance(self, report):
        report.polls_left -= 1
        if report.polls_left > 0:
            report.state = "running"
        elif report.state in ("queued", "running"):
            report.state = "failed" if self.reports_fail else "completed"
            content = self.student_analysis(report.quiz, report.format)
            name = f"Student Analysis Report.{report.format}"
            report.file = self.add_file(report.quiz.assignment.course, name, content)

    def _progress(self, report):
        done = report.state == "completed"
        under = f"/assignments/{report.quiz.assignment.id}"
        return {
            "id": report.id,
            "workflow_state": report.state,
            "completion": 100 * done,
            "url": f"{self.url}/api/v1/progress/{report.id}",
            "results": {"url": self.download_url(report.file, under)} if done else None,
        }


def _item(entry, position):
    """An item's id is not the one in the report, and a bank's questions are not listed."""
    item = {"id": str(entry.id + 700_000), "position": position, "points_possible": entry.points}
    if isinstance(entry, Draw):
        bank = {"entry": {"id": str(entry.id), "title": "Bank"}, "entry_type": "Bank"}
        return item | bank | {"properties": {"sample_num": entry.pick}}
    body = {"item_body": f"<p>{entry.text}</p>", "interaction_type_slug": TYPES[entry.type]}
    body |= {"id": str(entry.id), "title": "Question", "scoring_data": {"value": entry.note}}
    own = {"entry_type": "Item", "entry": body}
    if entry.banked:
        own = {"entry_type": "BankEntry", "entry": own | {"id": str(entry.id + 900_000)}}
    return item | own


def _earned(mark):
    return None if mark["correct"] == "undefined" else mark["points"]


def _as_json(quiz, rows):
    return json.dumps(
        [
            {
                "student_data": {
                    "id": person.id,
                    "name": person.name,
                    "submitted_at": iso(sitting.at),
                    "attempt": sitting.number,
                },
                "item_responses": [
                    {
                        "item_id": str(question.id),
                        "item_type": TYPES[question.type],
                        "score": _earned(mark),
                        "answer": sitting.responses[question] or None,
                    }
                    for question, mark in sitting.marks.items()
                ],
                "summary": {"score": sitting.score, "points_possible": quiz.assignment.points},
            }
            for person, sitting in rows
        ]
    )


def _as_csv(quiz, rows):
    header = ["Name", "ID", "SISID", "SectionIDs", "SectionNames", "SectionSISIDs"]
    header += ["Submitted", "ElapsedTime", "Attempt"]
    for question in quiz.questions:
        header += ["ItemID", "ItemType", question.text, "EarnedPoints", "Status"]
    header += ["NumberOfCorrect", "NumberOfIncorrect", "NoResponse"]
    table = [[*header, "PointsPossible", "OverallScore"]]
    for person, sitting in rows:
        row = [person.name, person.id, "", 1, quiz.assignment.course.title, ""]
        row += [f"{sitting.at:%Y-%m-%d %H:%M:%S} UTC", "00:10:00", sitting.number]
        for question in quiz.questions:
            if mark := sitting.marks.get(question):
                status = "Not Graded" if _earned(mark) is None else "Graded"
                answer = sitting.responses[question]
                row += [question.id, TYPES[question.type], answer, _earned(mark), status]
            else:
                row += [""] * 5
        verdicts = [mark["correct"] for mark in sitting.marks.values()]
        blanks = list(sitting.responses.values()).count("")
        row += [verdicts.count(True), verdicts.count(False), blanks]
        table.append([*row, quiz.assignment.points, sitting.score])
    text = io.StringIO()
    csv.writer(text).writerows(table)
    return text.getvalue()
