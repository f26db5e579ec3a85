"""Assignments and submissions. The rules are app/models/abstract_assignment.rb's."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta


def now():
    return datetime.now(UTC)


def iso(moment):
    return moment and f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(eq=False)
class Attempt:
    number: int
    type: str
    at: datetime
    body: str | None = None
    files: list = field(default_factory=list)


@dataclass(eq=False)
class Comment:
    id: int
    text: str
    author: object
    attempt: int | None
    at: datetime = field(default_factory=now)


@dataclass(eq=False)
class Submission:
    id: int
    assignment: "Assignment" = field(repr=False)
    person: object
    attempts: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    entered_score: float | None = None
    excused: bool | None = None
    grader_id: int | None = None
    graded_at: datetime | None = None
    posted_at: datetime | None = None
    graded_attempts: int = 0
    locked: bool = False  # in a closed grading period, so that writes are refused
    group: dict | None = None  # as it was when the work was handed in or last graded
    result: dict | None = None  # what AGS reports, once a tool has posted a score

    @property
    def due_at(self):
        return self.assignment.overrides.get(self.person, self.assignment.due_at)

    @property
    def seconds_late(self):
        due = self.due_at
        return max(0, (self.attempts[-1].at - due).total_seconds()) if due and self.attempts else 0

    @property
    def late(self):
        return self.seconds_late > 0 and not self.excused

    @property
    def points_deducted(self):
        if self.entered_score is None or not (self.late and self.assignment.late_percent_per_day):
            return None
        days = math.ceil(self.seconds_late / timedelta(days=1).total_seconds())
        penalty = days * self.assignment.late_percent_per_day * self.assignment.points / 100
        return round(min(penalty, self.entered_score), 2)

    @property
    def score(self):
        deducted = self.points_deducted
        return self.entered_score if deducted is None else round(self.entered_score - deducted, 2)

    @property
    def comment_texts(self):
        return [comment.text for comment in self.comments]

    def set_score(self, score, grader_id=None):
        before = self.score
        self.entered_score = None if score is None else float(score)
        self.excused, self.grader_id = False, grader_id
        if score is not None:
            self.graded_at, self.graded_attempts = now(), len(self.attempts)
            if not self.assignment.hides_grades:
                self.posted_at = self.posted_at or self.graded_at
        if self.result and self.score != before:
            # Lti::Result follows the gradebook, rescaled to the maximum that the tool sent.
            points = self.assignment.points
            maximum = self.result["resultMaximum"] = self.result["resultMaximum"] or points
            self.result["resultScore"] = self.score and self.score * maximum / points


@dataclass(eq=False)
class Assignment:
    id: int
    course: object = field(repr=False)
    name: str
    next_id: object = field(repr=False)
    points: float | None = 10
    description: str = ""
    grading_type: str = "points"
    submission_types: tuple = ("online_text_entry", "online_upload")
    published: bool = True
    due_at: datetime | None = None
    overrides: dict = field(default_factory=dict, repr=False)  # Person: their own due date
    unassigned: set = field(default_factory=set, repr=False)  # people who no longer see it
    assignment_group: str = "Assignments"
    omit_from_final_grade: bool = False
    late_percent_per_day: float = 0
    allowed_attempts: int = -1
    post_manually: bool = False
    anonymous: bool = False
    moderated: bool = False
    groups: list = field(default_factory=list, repr=False)  # lists of people
    grade_individually: bool = False
    rubric: object = field(default=None, repr=False)
    quiz: object = field(default=None, repr=False)
    # Per person, every grade that arrived by REST or AGS, even an unchanged one.
    grade_writes: Counter = field(default_factory=Counter, repr=False)
    submissions: dict = field(default_factory=dict, repr=False)

    def __getitem__(self, person):
        if person not in self.submissions:
            self.submissions[person] = Submission(self.next_id(), self, person)
        return self.submissions[person]

    @property
    def students(self):
        roles = self.course.roles
        return [person for person in roles if roles[person] in ("student", "test_student")]

    @property
    def hides_grades(self):
        return self.post_manually or self.anonymous

    def group_of(self, person):
        return next((group for group in self.groups if person in group), [person])

    def group_json(self, group):
        if group not in self.groups:
            return None
        number = self.groups.index(group) + 1
        return {"id": self.id * 1000 + number, "name": f"Group {number}"}

    def hand_in(self, person, type, at=None, body=None, files=()):
        for member in self.group_of(person):
            self[member].group = self.group_json(self.group_of(person))
            attempts = self[member].attempts
            attempts.append(Attempt(len(attempts) + 1, type, at or now(), body, list(files)))
        return self[person]

    def grade(self, person, score, comment=None, by=None):
        """As a teacher does in the gradebook. Returns the submissions that changed."""
        members = [person] if self.grade_individually else self.group_of(person)
        graded = [self[m] for m in members if m is person or not self[m].excused]
        for submission in graded:
            submission.group = self.group_json(self.group_of(person))
            submission.set_score(score, by and by.id)
        if self.quiz:
            self.quiz.total_was_typed(person, score)
        if comment:
            self.comment(person, comment, by)
        return graded

    def comment(self, person, text, by=None, attempt=None):
        self[person].comments.append(Comment(self.next_id(), text, by, attempt))

    def excuse(self, person):
        self[person].set_score(None)
        self[person].excused = True

    def hide_grades(self):
        for person in self.students:
            self[person].posted_at = None

    def post_grades(self):
        for person in self.students:
            self[person].posted_at = self[person].posted_at or now()
