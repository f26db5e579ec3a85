"""The shapes of the plugin's replies."""

from typing import Annotated

from pydantic import Field

from essaygrade.core.shapes import Id, Number, Shape
from lti.lms.moodle.replies import File

_Time = Annotated[int, Field(ge=0, lt=10**11)]


class Slot(Shape):
    slot: int
    number: int
    type: str
    questionid: int
    entryid: int
    version: int
    maxmark: Number
    mark: Number | None
    needsgrading: bool
    byhand: bool
    comment: str
    steps: int
    answer: str | None = None
    answerishtml: bool = False
    files: list[File] = []


class Attempt(Shape):
    id: int
    number: int
    timefinish: _Time
    markshidden: bool
    commentshidden: bool
    slots: list[Slot]


class Student(Shape):
    userid: Id
    timeclose: _Time
    quizhidden: bool
    gradehidden: bool
    gradelocked: bool
    gradeoverridden: bool
    attempts: list[Attempt]


class Question(Shape):
    id: int
    text: str
    graderinfo: str
    accepted: list[str]


class Page(Shape):
    timeclose: _Time
    students: list[Student]
    questions: list[Question]
    next: int


class Saved(Shape):
    stale: bool
    student: Student
