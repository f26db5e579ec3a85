"""A Moodle assignment's state, and what saving a grade does to it."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from .moodle_grading import Form


@dataclass
class Cell:
    """One student's place in a gradebook column: what they see."""

    value: float | None = None
    feedback: str = ""
    locked: bool = False
    overridden: bool = False
    hidden: bool = False
    modified: int = 0


@dataclass
class Submission:
    id: int
    attempt: int
    status: str
    text: str = ""
    files: list = field(default_factory=list)
    modified: int = 0


@dataclass
class Grade:
    id: int
    value: float = -1
    comment: str = ""
    grader: int = -1
    modified: int = 0


@dataclass(eq=False, repr=False)
class Assignment:
    site: object
    course: object
    name: str = "Essay"
    intro: str = "<p>Explain what happens to a cell in salt water.</p>"
    maximum: int = 20
    comments: bool = True
    anonymous: bool = False
    workflow: bool = False
    rubric: Form | bool = False  # True for another plugin's form, which no function describes
    teams: list | None = None  # lists of people; anyone left out is in the default group
    attempts: int = 1
    pass_grade: float = 0  # a lower grade reopens the work while attempts remain
    shows_anonymous: bool = False  # "Allow partial release of grades while marking anonymously"
    allocation: bool = False
    marker_count: int = 1
    due: int = 0
    instructions: str = ""
    briefs: dict = field(default_factory=dict)  # name: bytes
    is_closed: bool = False  # past its cut-off date
    is_being_deleted: bool = False
    visible: bool = True
    availability: dict | None = None

    def __post_init__(self):
        self.id, self.cmid = self.site.next_id(), self.site.next_id()
        self.groups = {}
        for team in self.teams or []:
            self.groups |= dict.fromkeys(team, self.site.next_id())
        self.submissions = {}  # a person, or a group's id: their attempts in order
        self.grades = {}  # (person, attempt): Grade
        self.states = {}  # person: marking workflow state
        self.markers, self.extensions, self.due_overrides = {}, {}, {}  # each by person
        self.shut_out = set()  # people who fail a restriction by group or profile
        self.gradebook = defaultdict(Cell)
        self.participants = defaultdict(self.site.next_id)  # person: anonymous number
        self.writes = Counter()  # person: calls of mod_assign_save_grade that were applied

    @property
    def form(self):
        return self.rubric if isinstance(self.rubric, Form) and not self.rubric.is_draft else None

    def owner(self, person):
        return person if self.teams is None else self.groups.get(person, 0)

    def members(self, person):
        if self.teams is None:
            return [person]
        return [p for p in self.course.students if self.owner(p) == self.owner(person)]

    def latest(self, owner, attempt=0, status="new"):
        """Like Moodle, makes the row when asked for one that does not exist."""
        rows = self.submissions.setdefault(owner, [])
        while len(rows) <= attempt:
            rows.append(Submission(self.site.next_id(), len(rows), status))
        return rows[-1]

    def submit(self, person, text="", files=None, draft=False):
        """Replaces the work in the latest attempt. `files` maps names to bytes."""
        row = self.latest(self.owner(person))
        for member in self.members(person):
            self.latest(member, row.attempt, "draft")
        row.status = self.latest(person).status = "draft" if draft else "submitted"
        row.text, row.modified = text, max(int(time.time()), row.modified + 1)
        folder = f"{self.cmid}/assignsubmission_file/submission_files/{row.id}"
        row.files = self.site.store(folder, files or {}, "/webservice/pluginfile.php/{}")
        return row

    def grade(self, person, value, comment="", state="released"):
        """As a teacher would in Moodle, with a number or with {criterion: (choice, remark)}."""
        self.save(person, value, comment, -1, state, grader=2)

    def filled_in(self, person):
        return self.form.instances[self.grades[person, 0].id][1]

    def reveal(self):
        self.anonymous = False
        for (person, _), grade in sorted(self.grades.items(), key=lambda item: item[0][1]):
            self._publish(person, grade)

    def move(self, person, state):
        """As "Change marking state" does, which leaves the grader as it was."""
        self.states[person] = state
        if grade := self.grades.get((person, self.latest(self.owner(person)).attempt)):
            self._publish(person, grade)

    def comment_seen_by(self, person):
        """Anonymous marking keeps back the grade, but not this."""
        grade = self.grades.get((person, self.latest(self.owner(person)).attempt))
        is_hidden = self.held(person) or self.gradebook[person].hidden
        return grade.comment if grade and not is_hidden else ""

    def held(self, person):
        return self.workflow and self.states.get(person) != "released"

    def save(self, person, value, comment, attempt, state, grader, latest=None):
        latest = self.latest(self.owner(person), attempt).attempt if latest is None else latest
        attempt = latest if attempt < 0 else attempt
        grade = self.grades.setdefault((person, attempt), Grade(self.site.next_id()))
        cell = self.gradebook[person]
        if self.comments:
            grade.comment = comment
        if cell.locked or cell.overridden:
            return
        self.states[person] = state
        if isinstance(value, dict):
            value = self.form.fill(grade, value, self.maximum)
        if value != -1 and not 0 <= value <= self.maximum:
            return
        grade.value, grade.grader, grade.modified = round(value, 5), grader, int(time.time())
        if attempt != latest:
            return
        self._publish(person, grade)
        if cell.value is not None and cell.value < self.pass_grade and latest + 1 < self.attempts:
            for owner in {self.owner(person), *self.members(person)}:
                self.latest(owner, latest + 1, "reopened")

    def _publish(self, person, grade):
        if not self.anonymous or self.shows_anonymous:
            cell, held = self.gradebook[person], self.held(person)
            cell.value = None if held or grade.value == -1 else grade.value
            cell.feedback, cell.modified = "" if held else grade.comment, grade.modified
