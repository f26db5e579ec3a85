"""What the graders and their instructor do, one step at a time."""

import random
import time
from decimal import Decimal
from http import HTTPStatus
from typing import Any

from bs4 import BeautifulSoup, Tag

from essaygrade.benchmarks.performance.browser import form_post, panel_post
from essaygrade.benchmarks.performance.load.database import Stage
from essaygrade.benchmarks.performance.load.files import LATE, ClassFiles, student_keys
from essaygrade.benchmarks.performance.load.ledger import Write, mark_value
from essaygrade.benchmarks.performance.load.visitor import Failure, Tally, Visitor, parsed, required

PAGE, DECISION, UPLOAD, OTHER = "pages", "decisions", "uploads", "polls and requests to analyse"

# Graders choose among this many, so that they often meet.
_CONTESTED = 8
_SECONDS_TO_WARM_UP = 600
_SHORT_PAGES = ("look-over/", "consistency/", "report", "search?q=the+sun", "status")
_ESSAY_PAGES = ("", "essays/", "report", "search?q=clean+air", "status")


class Grader(Visitor):
    """A simulated grader. Every other one marks the essays, and the rest share the quiz."""

    def __init__(self, address: str, stage: Stage, number: int, pause: float) -> None:
        super().__init__(address, stage.graders[number])
        self._stage, self._pause, self._chance = stage, pause, random.Random(number)
        if number % 2:
            self._question, self._pages = stage.essay_question, list(_ESSAY_PAGES)
            self._steps = [self._mark_essay, self._judge_passage, self._look_around]
        else:
            self._question = stage.short_questions[number // 4 % len(stage.short_questions)]
            self._pages = list(_SHORT_PAGES)
            self._steps = [self._mark_line, self._mark_group, self._mark_served, self._look_around]

    def step(self) -> None:
        self._steps.append(self._steps.pop(0))
        self._steps[-1]()

    def _mark_line(self) -> None:
        lines = required(self._open(""), "[data-line]")
        self._mark_row(self._chance.choice(lines[:_CONTESTED]))

    def _mark_group(self) -> None:
        page = self._open(f"?page={self._chance.randint(1, 3)}")
        if heads := [one for one in required(page, ".group-head") if one.has_attr("data-ungraded")]:
            self._mark_row(self._chance.choice(heads))

    def _mark_served(self) -> None:
        if line := self._open("guided/?all=1").select_one("#served [data-line]"):
            self._mark_row(line)

    def _mark_row(self, row: Tag) -> None:
        points, feedback = self._judgement()
        path, values = panel_post(row, action="save", points=points, feedback=feedback)
        subjects = [f"answer {pk}" for pk in values["answers"].split(",")]
        self._write(path, values, subjects, mark_value(points, feedback))

    def _mark_essay(self) -> None:
        essay = self._chance.choice(self._stage.essays[: 4 * _CONTESTED])
        form = required(self._open(f"essays/{essay}"), "#mark")[0]
        typed, feedback = self._judgement()
        points = self._chance.choice((typed, None))
        path, values = form_post(form, action="save", points=points, feedback=feedback)
        self._write(path, values, [f"answer {essay}"], mark_value(points, feedback))

    def _judge_passage(self) -> None:
        argument = self._chance.choice(self._stage.arguments[:_CONTESTED])
        if form := self._open(f"arguments/{argument}").select_one("[id^=match-open] form"):
            verdict = self._chance.choice(("confirm", "confirm", "reject"))
            path, values = form_post(form, verdict=verdict)
            self._write(path, values, [f"argument {argument} in {values['passages']}"], verdict)

    def _look_around(self) -> None:
        others = [self._stage.course, *(self._question + page for page in self._pages)]
        self.get(PAGE, self._chance.choice(others))
        self._think()

    def _open(self, path: str) -> BeautifulSoup:
        reply = self.get(PAGE, self._question + path)
        self._think()
        return parsed(reply)

    def _judgement(self) -> tuple[Decimal, str]:
        return Decimal(self._chance.randint(0, 10)) / 2, f"Note {self._chance.getrandbits(48):x}"

    def _write(self, path: str, values: dict[str, Any], subjects: list[str], value: str) -> None:
        """Told of a conflict, the grader gives way or overrules, by chance."""
        is_for_group, overrules = bool(values.get("shown")), False
        # A group is refused if colleagues have meanwhile marked each of its answers.
        refusals = [HTTPStatus.CONFLICT, *[HTTPStatus.UNPROCESSABLE_ENTITY] * is_for_group]
        reply = self.post(DECISION, path, values, refusals)
        status = reply.status_code
        self.tally.conflicts += status != HTTPStatus.OK
        if status == HTTPStatus.CONFLICT and (overrules := self._chance.random() < 0.5):
            values |= {"overrule": reply.headers["Revision"]}
            status = self.post(DECISION, path, values, refusals).status_code
        page, seen, is_saved = values["tab"], int(values["seen"]), status == HTTPStatus.OK
        self.tally.writes.append(
            Write(page, tuple(subjects), value, is_saved, seen, overrules, is_for_group)
        )
        self._think()

    def _think(self) -> None:
        time.sleep(self._chance.uniform(0, 2 * self._pause))


class Instructor(Visitor):
    """A simulated instructor, who asks for analyses of graded questions and of new classes."""

    def __init__(self, address: str, stage: Stage, students: int) -> None:
        super().__init__(address, stage.instructor)
        self._stage, self._students, self._files = stage, student_keys(students), ClassFiles()
        self._turn, self._awaited = 0, ""

    def warm_up(self) -> None:
        """Wait for an untimed analysis, since a site's first also loads the language model."""
        self._analyse_essays()
        deadline = time.monotonic() + _SECONDS_TO_WARM_UP
        while not self._is_analysed():
            if time.monotonic() > deadline:
                raise Failure("The site did not finish its first analysis.")
        self.tally = Tally()

    def step(self) -> None:
        # When this one is done the new class is still to come, so the queue is never empty.
        if not self._is_analysed():
            return
        self._turn += 1
        if self._turn % 2:
            self._analyse_essays()
        else:
            self._add_late_answers()
        self._upload(self._files.essays(self._students), "new")

    def _is_analysed(self) -> bool:
        is_done = "HX-Refresh" in self.get(OTHER, f"{self._awaited}status?waiting").headers
        time.sleep(0 if is_done else 0.5)
        return is_done

    def _analyse_essays(self) -> None:
        self._awaited = self._stage.essay_question
        self.post(OTHER, f"{self._awaited}analyse", {}, [HTTPStatus.FOUND])

    def _add_late_answers(self) -> None:
        self._awaited, student = self._stage.short_questions[-1], f"{LATE}{self._turn}"
        self._upload(self._files.quiz([student]), str(self._stage.quiz_id))
        answers = f"{len(self._stage.short_questions)} answers"
        self.tally.writes.append(Write(student, (student,), answers, True))

    def _upload(self, content: bytes, assessment: str) -> None:
        path, files = f"{self._stage.course}upload", {"file": ("class.csv", content)}
        preview = parsed(self.post(UPLOAD, path, {"opened_from": assessment}, files=files))
        fingerprint = required(preview, "[name=fingerprint]")[0]["value"]
        values = {"fingerprint": fingerprint, "assessment": assessment, "action": "import"}
        if "HX-Redirect" not in self.post(UPLOAD, path, values, files=files).headers:
            raise Failure("An upload was not imported.")
