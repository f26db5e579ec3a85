"""A scripted instructor, who presses only what each page offers next and knows every mark."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from bs4 import BeautifulSoup, Tag

from essaygrade.benchmarks.performance.browser import form_post, panel_post
from ml.datasets.questions import GradedQuestion

if TYPE_CHECKING:
    from essaygrade.answers.models import Question

_MOST = Decimal(100)


@dataclass
class Effort:
    """What one class took."""

    answers: int
    in_turn: int
    """The presses for marking each answer in turn, with the same keys."""
    presses: int = 0
    read: int = 0
    looked_over: int = 0
    corrected: int = 0
    wrong: int = 0


def walk_classes(ready: Callable[[list[Effort]], None], classes: Sequence[GradedQuestion]) -> None:
    from essaygrade.core.commands import migrate

    migrate()
    ready([walk(graded, f"Class {number}") for number, graded in enumerate(classes)])


def walk(graded: GradedQuestion, title: str) -> Effort:
    from essaygrade.answers.models import Question
    from essaygrade.answers.records import Kind, QuestionRecord
    from essaygrade.benchmarks.performance.classes import MadeClass
    from essaygrade.benchmarks.performance.staging import run_waiting_jobs
    from essaygrade.grading.decisions.marks import marks_by_answer
    from essaygrade.operations.demo import load_demo

    record = QuestionRecord("1", "Q1", graded.text, Kind.SHORT, _MOST, tuple(graded.references))
    _user, course = load_demo(title, {title: MadeClass(record, graded.answers).records()})
    run_waiting_jobs()
    question = Question.objects.get(assessment__course=course)
    deserved = {
        pk: Decimal(round(graded.scores[int(key) - 1] * int(_MOST)))
        for pk, key in question.answers.values_list("pk", "student__key")
    }
    # One more, to open the question.
    effort = Effort(len(deserved), 1 + sum(map(_keys_for, deserved.values())))
    _Walker(question, deserved, effort).finish()
    marks = marks_by_answer(question)
    effort.wrong = sum(pk not in marks or marks[pk].points != deserved[pk] for pk in deserved)
    return effort


def _keys_for(points: Decimal) -> int:
    """One key for full marks or none. Part marks take p, a digit, Enter and n."""
    return 1 if points in (0, _MOST) else 4


class _Walker:
    def __init__(self, question: "Question", deserved: dict[int, Decimal], effort: Effort) -> None:
        from django.test import Client

        self._course, self._deserved, self._effort = question.assessment.course, deserved, effort
        self._client = Client(SERVER_NAME="localhost")
        self._client.force_login(self._course.memberships.get().user)

    def finish(self) -> None:
        page = self._open(f"/courses/{self._course.pk}/")
        while not page.select_one("#outcome"):
            if served := page.select_one(".served"):
                page = self._read(served)
            elif sheet := page.select_one("#verdicts"):
                page = self._look_over(sheet)
            else:
                page = self._go_on(page.select("[data-next]")[0])

    def _go_on(self, control: Tag) -> BeautifulSoup:
        self._effort.presses += 1
        if control.name == "a":
            return self._open(str(control["href"]))
        form = control.find_parent("form")
        assert form
        shown = {str(one["name"]): one.get("value", "") for one in form.select("input[name]")}
        kind = {"kind": "short"}
        return self._post(str(form["hx-post"]), shown | kind)

    def _read(self, served: Tag) -> BeautifulSoup:
        points = self._points_for(str(served["data-answers"]))
        self._effort.read += 1
        self._effort.presses += _keys_for(points)
        action = {_MOST: "full", Decimal(0): "zero"}.get(points, "next")
        return self._post(*panel_post(served, action=action, points=points))

    def _look_over(self, sheet: Tag) -> BeautifulSoup:
        address, values = form_post(sheet)
        lines = sheet.select("[data-sheet-line]")
        values["lines"] = [str(line.select("[name=lines]")[0]["value"]) for line in lines]
        for key, line in zip(values["lines"], lines, strict=True):
            wanted = f"{self._points_for(values[f'answers-{key}']):.2f}:"
            given = next((one for one in _choices(line) if one.startswith(wanted)), "later")
            values[f"given-{key}"] = given
            is_changed = given != values[f"offered-{key}"]
            self._effort.corrected += is_changed
            self._effort.presses += is_changed
        self._effort.looked_over += len(lines)
        self._effort.presses += 1
        return self._post(address, values)

    def _points_for(self, answer_ids: str) -> Decimal:
        """Identical answers share a line, and get the first one's mark."""
        return self._deserved[int(answer_ids.split(",")[0])]

    def _open(self, address: str) -> BeautifulSoup:
        return BeautifulSoup(self._client.get(address, follow=True).text, "html.parser")

    def _post(self, address: str, values: dict[str, Any]) -> BeautifulSoup:
        from essaygrade.core.errors import Refused

        response = self._client.post(address, values, headers={"HX-Request": "true"})
        if response.status_code != 200:
            raise Refused(f"{address} answered {response.status_code}: {response.text[:200]}")
        if following := response.get("HX-Redirect"):
            return self._open(following)
        return BeautifulSoup(response.text, "html.parser")


def _choices(line: Tag) -> Iterator[str]:
    return (str(one["value"]) for one in line.select("[type=radio]"))
