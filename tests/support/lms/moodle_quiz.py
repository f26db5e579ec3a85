"""A Moodle quiz's state, and its attempts as the review shows them."""

import random
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from html import escape
from statistics import mean

from .moodle_assign import Cell

METHODS = ("highest", "average", "first", "last")  # Moodle numbers them from 1


@dataclass(eq=False)
class Question:
    text: str  # HTML; in a short answer, _____ puts the box inside the text
    type: str = "essay"  # or shortanswer, multichoice, description (give that a mark of 0)
    mark: float = 5
    right: str = ""
    plain: bool = False  # an essay typed without the editor


def _verdict(mark, question):
    return "right" if mark >= question.mark else "partial" if mark > 0 else "wrong"


@dataclass(eq=False, repr=False)
class Attempt:
    id: int
    number: int
    slots: list  # (slot, Question), in the order shown
    answers: dict
    files: dict
    finished: bool
    marks: dict  # Question: mark; set one to mark it by hand
    time: int = field(default_factory=lambda: int(time.time()))
    scored: dict = field(default_factory=dict)  # Question: a mark that Moodle itself gave
    state: str = ""  # "submitted" or "abandoned", in place of the usual two

    def outcome(self, question):
        """The question's state and mark. Neither a blank nor an unread essay has a mark."""
        answer = self.answers.get(question) or self.files.get(question)
        if not self.finished:
            return "complete" if answer else "todo", None
        if question in self.marks:
            return f"mangr{_verdict(self.marks[question], question)}", self.marks[question]
        if question in self.scored:
            return f"graded{_verdict(self.scored[question], question)}", self.scored[question]
        if not answer or question.type == "essay":
            return "needsgrading" if answer else "gaveup", None
        right = answer.lower() == question.right.lower()
        return ("gradedright", question.mark) if right else ("gradedwrong", 0)

    @property
    def total(self):
        outcomes = [self.outcome(question) for _, question in self.slots]
        if self.finished and all(state != "needsgrading" for state, _ in outcomes):
            return sum(mark or 0 for _, mark in outcomes)
        return None

    def html(self, slot, question, number):
        answer, name = self.answers.get(question, ""), f"q{self.id}:{slot}_answer"
        label = f'<label class="visually-hidden" for="{name}">Answer Question {number}</label>'
        text, block = question.text, ""
        if question.type == "essay":
            tag, kind = ("textarea", "plain") if question.plain else ("div", "editor")
            block = f'{label}<{tag} class="qtype_essay_{kind} qtype_essay_response readonly">'
            block += f"{escape(answer) if question.plain else answer}</{tag}>"
        elif question.type == "shortanswer":
            value = f' value="{escape(answer)}"' if answer else ""
            box = f'{label}<input type="text" name="{name}"{value} readonly="readonly" />'
            box += f'<i class="icon fa-fw" title="{self.outcome(question)[0]}" role="img"></i>'
            text, inline = re.subn("_{5,}", lambda blank: box, text, count=1)
            block = "" if inline else box
        elif question.type == "multichoice":
            block = f'<input type="radio" name="{name}" value="0" checked="checked" />{answer}'
        right = f'<div class="rightanswer">The correct answer is: {escape(question.right)}</div>'
        return (
            f'<div id="question-{self.id}-{slot}" class="que {question.type}"><div class="info">'
            f'<h3 class="no">Question <span class="qno">{number}</span></h3></div>'
            '<div class="content"><div class="formulation clearfix">'
            f'<input type="hidden" name="q{self.id}:{slot}_:sequencecheck" value="3" />'
            f'<div class="qtext"><div class="clearfix"><p>{text}</p></div></div>'
            f'<div class="ablock"><div class="answer">{block}</div></div></div>'
            f'{right if question.right and self.finished else ""}<div class="history"><table>'
            f"<tr><td>Saved: {escape(answer)}</td></tr></table></div></div></div>"
            "<script>M.util.js_pending('core/first');</script>"
        )


@dataclass(eq=False, repr=False)
class Quiz:
    site: object
    course: object
    slots: list  # each a Question, or a list of them to draw from
    name: str = "Quiz"
    maximum: float = 10
    method: str = "highest"
    shuffle: bool = True
    decimals: int = 2
    behaviour: str = "deferredfeedback"
    closes: int = 0
    hides_marks: bool = False  # by its review options

    def __post_init__(self):
        self.id, self.cmid = self.site.next_id(), self.site.next_id()
        self.pools = [slot if isinstance(slot, list) else [slot] for slot in self.slots]
        self.total = sum(pool[0].mark for pool in self.pools)
        self.attempts = defaultdict(list)  # person: their attempts in order
        self.overrides = {}  # a person, or a group's id: when it closes for them

    def attempt(self, person, answers, files=None, finished=True, marks=None):
        """Each dictionary is by Question. A random slot draws the one in `answers`, if any."""
        id, drawn = self.site.next_id(), []
        chance = random.Random(id)
        for pool in self.pools:
            left = [question for question in pool if question not in drawn]
            drawn.append(chance.choice([q for q in left if q in answers] or left))
        slots = list(enumerate(drawn, 1))
        folder = f"{self.cmid}/question/response_attachments/{id}"
        # Unlike an assignment's, this address wants a browser's session, and ignores a token.
        url = "/pluginfile.php/{}?forcedownload=1"
        files = {
            q: self.site.store(f"{folder}/{n}/1", files[q], url)
            for n, q in slots
            if q in (files or {})
        }
        if self.shuffle:
            chance.shuffle(slots)
        number = max((one.number for one in self.attempts[person]), default=0) + 1
        attempt = Attempt(id, number, slots, dict(answers), files, finished, dict(marks or {}))
        self.attempts[person].append(attempt)
        self.site.attempts[id] = self, person, attempt
        return attempt

    def delete(self, attempt):
        _, person, _ = self.site.attempts.pop(attempt.id)
        self.attempts[person].remove(attempt)

    def scaled(self, total):
        return None if total is None else total * self.maximum / self.total

    def cell(self, person):
        totals = [attempt.total for attempt in self.attempts[person] if attempt.finished]
        totals = {"first": totals[:1], "last": totals[-1:]}.get(self.method, totals)
        totals = [total for total in totals if total is not None]
        combine = mean if self.method == "average" else max
        return Cell(self.scaled(combine(totals)) if totals else None, hidden=self.hides_marks)
