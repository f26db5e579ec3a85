"""Quizzes of either engine. The rules are app/models/quizzes/quiz_submission.rb's."""

import random
from copy import copy
from dataclasses import dataclass, field, replace
from statistics import mean


@dataclass(eq=False)
class Question:
    type: str
    text: str
    points: float
    right: tuple = ()
    wrong: tuple = ()
    note: str = ""  # an essay's general comments, or its grading notes in New Quizzes
    banked: bool = False  # New Quizzes: this one question was added from a bank
    id: int | None = None
    draw: "Draw | None" = field(default=None, repr=False)

    @property
    def worth(self):
        return float(self.draw.points if self.draw else self.points)

    @property
    def options(self):
        return {text: self.id * 10 + n for n, text in enumerate(self.right + self.wrong)}

    def auto_mark(self, text):
        """An entry of submission_data."""
        entry = {"correct": "undefined", "points": 0.0, "question_id": self.id, "text": text}
        if self.type == "file_upload":
            entry |= {"text": "", "attachment_ids": [str(self.id)] if text else None}
        elif self.type != "essay":
            correct = text.strip().lower() in [right.lower() for right in self.right]
            entry |= {"correct": correct, "points": self.worth * correct}
        if self.type == "multiple_choice" and text:
            entry |= {"answer_id": self.options[text], "text": str(self.options[text])}
        return entry


def essay(text, points=5, **more):
    return Question("essay", text, points, **more)


def upload(text, points=5):
    return Question("file_upload", text, points)


def short_answer(text, *right, points=1):
    return Question("short_answer", text, points, right)


def choice(text, right, *wrong, points=1):
    return Question("multiple_choice", text, points, (right,), wrong)


@dataclass(eq=False)
class Draw:
    """A question group. Its points replace the questions' own."""

    questions: list
    pick: int = 1
    points: float = 5
    bank: bool = True  # a bank's questions are missing from the quiz's own list
    id: int | None = None


@dataclass(eq=False)
class Sitting:
    """One version of an attempt."""

    number: int
    at: object
    responses: dict  # Question: what the student wrote or chose, in the order shown
    marks: dict  # Question: its entry of submission_data
    asked: dict  # Question: a copy of it as it was then, which is quiz_data
    fudge: float | None = None

    @property
    def score(self):
        return round(sum(mark["points"] for mark in self.marks.values()) + (self.fudge or 0), 2)

    @property
    def state(self):
        unmarked = any(mark["correct"] == "undefined" for mark in self.marks.values())
        return "pending_review" if unmarked else "complete"


class Quiz:
    def __init__(self, assignment, entries, keep, new):
        self.assignment, self.entries, self.keep, self.new = assignment, entries, keep, new
        self.id = assignment.next_id()
        self.sittings = {}  # Person: the newest version of each finished attempt
        self.versions = {}  # Person: every version, oldest first. Its number is its place from 1.
        self.manually_scored = set()  # people whose typed total is below their highest attempt
        self.hide_results = None  # or "always" or "until_after_last_attempt"
        self.one_time_results = False
        self.submission_ids = {}  # Person: the one id that all their attempts share
        self.in_progress = set()  # people who have begun a further attempt
        self.questions = []
        for entry in entries:
            draw = entry if isinstance(entry, Draw) else None
            entry.id = assignment.next_id()
            for question in draw.questions if draw else [entry]:
                question.id, question.draw = assignment.next_id(), draw
                self.questions.append(question)
        assignment.points = sum(e.points * getattr(e, "pick", 1) for e in entries)

    def attempt(self, person, answers, at=None):
        """`answers` maps questions to text, and so fixes the draw; or is a function of one."""
        sittings = self.sittings.setdefault(person, [])
        chance = random.Random(f"{person.id}/{len(sittings)}")
        given = {} if callable(answers) else answers
        shown = []
        for entry in self.entries:
            pool = entry.questions if isinstance(entry, Draw) else [entry]
            pool = sorted(chance.sample(pool, len(pool)), key=lambda q: q not in given)
            shown += pool[: getattr(entry, "pick", 1)]
        responses = {q: answers(q) if callable(answers) else answers.get(q, "") for q in shown}
        marks = {question: question.auto_mark(text) for question, text in responses.items()}
        type = "basic_lti_launch" if self.new else "online_quiz"
        at = self.assignment.hand_in(person, type, at).attempts[-1].at
        asked = {q: replace(q, points=q.worth, draw=copy(q.draw)) for q in shown}
        sittings.append(Sitting(len(sittings) + 1, at, responses, marks, asked))
        self.versions.setdefault(person, []).append(sittings[-1])
        self.manually_scored.discard(person)
        self.submission_ids.setdefault(person, self.assignment.next_id())
        self.in_progress.discard(person)
        self.update_gradebook(person)
        return sittings[-1]

    def regrade(self, question, right):
        """Correct a key: quiz_regrader/submission.rb rescores each attempt, then adds a version."""
        question.right = (right,)
        for person, sittings in self.sittings.items():
            for sitting in sittings:
                correct = sitting.responses[question] == right
                sitting.marks[question] |= {"correct": correct, "points": question.worth * correct}
            if not self.new:
                marks = {one: dict(mark) for one, mark in sittings[-1].marks.items()}
                sittings[-1] = replace(sittings[-1], marks=marks)
                self.versions[person].append(sittings[-1])
            self.update_gradebook(person)

    def mark(self, person, question, points=None, comment=None, attempt=None):
        """As a teacher does in SpeedGrader; the latest attempt unless told."""
        sitting = self.sittings[person][(attempt or 0) - 1]
        self.update_scores(person, sitting, {question: (points, comment)}, sitting.fudge or 0)

    def update_scores(self, person, version, changes, fudge=None):
        for question, (points, comment) in changes.items():
            mark = version.marks[question]
            if points is not None:
                mark["points"] = float(points)
                if mark["correct"] == "undefined":
                    mark["correct"] = "defined"
            if comment is not None:
                mark["more_comments"] = comment
        # Unless it is given, the fudge is the current attempt's, whichever one is edited.
        current = self.sittings[person][-1]
        version.fudge = current.fudge if fudge is None else float(fudge)
        if version.number == current.number:
            self.manually_scored.discard(person)
        if person not in self.manually_scored:
            self.update_gradebook(person)

    def kept_score(self, person):
        scores = [sitting.score for sitting in self.sittings[person]]
        kept = {"highest": max(scores), "latest": scores[-1], "first": scores[0]}
        return kept.get(self.keep, round(mean(scores), 2))

    def update_gradebook(self, person):
        """New Quizzes too replaces a typed grade: quizzes_next_versioned_submission.rb."""
        self.assignment[person].set_score(self.kept_score(person), -self.id)

    def total_was_typed(self, person, score):
        """set_final_score: the difference becomes fudge points, and outlives later marking."""
        if score is not None and not self.new and person in self.sittings:
            latest = self.sittings[person][-1]
            latest.fudge = round(score - latest.score + (latest.fudge or 0), 2)
            if self.keep == "highest" and score < self.kept_score(person):
                self.manually_scored.add(person)
