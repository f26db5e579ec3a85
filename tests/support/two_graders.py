"""A state machine of two graders on one question: what both kinds of question share."""

import re
import zlib
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import count

import numpy as np
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from essaygrade.analysis.api import current_analysis, request_analysis
from essaygrade.answers.records import Kind, QuestionRecord
from essaygrade.core.errors import Refused
from essaygrade.courses.api import create_course
from essaygrade.courses.models import Role, User
from essaygrade.grading.decisions.questions import change_question
from essaygrade.grading.decisions.redo import next_to_redo, redo
from essaygrade.grading.decisions.undo import next_to_undo, undo
from essaygrade.grading.release.export import marks_table
from essaygrade.grading.release.results import results_of
from essaygrade.grading.uploads.importing import import_class
from ml.encoders import unit_rows
from tests.support.clients.pages import run_queued_jobs
from tests.support.ledger import Judgement, Ledger
from tests.support.samples.questions import add_grader, add_question, records

ACTOR = st.integers(0, 1)
PICK = st.integers(0, 11)
PICKS = st.lists(PICK, min_size=1, max_size=3)
FEEDBACK = st.sampled_from(["", "Good.", "See me."])


def amounts(*values):
    return st.sampled_from([None if value is None else Decimal(str(value)) for value in values])


WORTH = amounts(1, 2, 0, -1, 0.5, 3)
ADJUSTMENT = amounts(0, 0, -1, 0.25, 3)
TEXT = "Exhaust fumes pollute the air. Shops would lose their customers."


def pick(options, number):
    return options[number % len(options)]


class WordEncoder:
    """Stands in for the language model, on which no decision may depend."""

    name = revision = "words"

    def encode(self, texts):
        rows = np.zeros((len(texts), 32))
        for row, text in zip(rows, texts, strict=True):
            for word in text.split():
                row[zlib.crc32(word.encode()) % len(row)] += 1
        return unit_rows(rows)


@dataclass(eq=False)
class Step:
    actor: int
    before: Ledger
    after: Ledger
    can_be_undone: bool
    undid: int | None = None
    stands: bool = True
    redid: int | None = None

    @property
    def changed(self):
        return self.before.differences(self.after)

    @property
    def answers(self):
        return self.after.answers_touched | {key[1] for key in self.changed if _is_decision(key)}


def _is_decision(key):
    return key[0] not in ("entry", "setting")


class TwoGraders(RuleBasedStateMachine):
    """Each rule says all that it changes. After it, the database must hold exactly that."""

    kind = None
    analysed_at = exported_at = 0

    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        first = User.objects.create(username="first")
        course = create_course("Course", first)
        self.graders = [first, add_grader(course, "second", Role.INSTRUCTOR)]
        self.texts = {"ada": TEXT, "ben": TEXT}
        self.question = add_question(course, self.kind, self.texts)
        self.steps, self.numbers = [], count()
        self.read()

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def read(self):
        self.ledger = Ledger.read(self.question)
        self.answers = list(self.question.current_answers().values_list("pk", flat=True))
        self.ledger.check_rubric()
        for answer in self.answers:
            assert self.ledger.points.get(answer) == self.ledger.total(answer), "total"

    @contextmanager
    def step(self, actor, refusals=None, is_final=False):
        """Yields the grader, and the ledger in which to write what is expected."""
        grader, before, expected = self.graders[actor], self.ledger, Ledger(self.ledger)
        latest = next_to_undo(grader, self.question)
        try:
            yield grader, expected
        except Refused as refusal:
            assert refusals and re.search(refusals, str(refusal)), refusal
            expected = Ledger(before)
        self.question.refresh_from_db()
        self.read()
        wrong = self.ledger.differences(expected)
        assert not wrong, {key: (self.ledger.get(key), expected.get(key)) for key in wrong}
        can_be_undone = next_to_undo(grader, self.question) != latest
        assert can_be_undone or is_final or expected == before
        self.steps.append(Step(actor, before, expected, can_be_undone))

    def undoable(self, actor=None):
        steps = enumerate(self.steps)
        return [n for n, s in steps if s.stands and s.can_be_undone and actor in (None, s.actor)]

    @rule(actor=ACTOR, times=st.integers(1, 3))
    def undo(self, actor, times):
        for _ in range(min(times, len(self.undoable(actor)))):
            self.undo_once(actor)

    @rule(actor=ACTOR)
    def undo_latest(self, actor):
        """A rule of its own, so that undoing is common."""
        self.undo(actor, 1)

    @precondition(lambda self: len(self.undoable()) > 5)
    @rule()
    def undo_everything_newest_first(self):
        while self.undoable() and self.undo_once(self.steps[self.undoable()[-1]].actor):
            pass

    def undo_once(self, actor):
        number = self.undoable(actor)[-1]
        step, later, before = self.steps[number], self.steps[number + 1 :], self.ledger
        theirs = [one for one in later if one.stands and one.actor != actor]
        is_exact = before == step.after and not any(
            (one in theirs and (one.can_be_undone or one.after.decided))
            or (one.undid is not None and one.undid < number)
            for one in later
        )
        try:
            left = undo(self.graders[actor], self.question)[1]
        except Refused as refusal:
            # Each of these names something that the grader can mend, and then undo.
            assert re.search("floor and the cap|already has", str(refusal)), refusal
            assert not is_exact and Ledger.read(self.question) == before
            return False
        self.read()
        after, changed = self.ledger, self.ledger.differences(before)
        if is_exact:
            assert (after.differences(step.before), left) == (set(), 0), "not restored"
        assert changed <= step.changed | step.after.decided, "undo changed what its action did not"
        for one in theirs:
            standing = {
                k for k in one.changed | one.after.decided if before.get(k) == one.after.get(k)
            }
            assert not standing & changed, "a colleague's later decision was lost"
            used = {k[4] for k in standing if k[0] in ("evidence", "example") and k in before}
            assert used & set(before.entries) <= set(after.entries), "their argument was lost"
        disturbed = {answer for one in later for answer in one.answers}
        for key in step.changed:
            is_comment = key[0] == "comment" and not any(
                other[:4] == key[:4] for one in later for other in one.changed
            )
            if is_comment or (_is_decision(key) and key[1] not in disturbed):
                assert after.get(key) == self.standing_before(number, key), "not restored"
        for one in self.steps[number:]:
            one.stands &= one.actor != actor
        self.steps.append(Step(actor, before, Ledger(after), False, undid=number, stands=False))
        return True

    def redoable(self, actor):
        """The grader's undos since they last did something new, less those that were redone."""
        undos = []
        for number, one in enumerate(self.steps):
            if one.actor == actor and one.undid is not None:
                undos.append(number)
            elif one.actor == actor and one.redid is not None:
                undos.remove(one.redid)
            elif one.actor == actor and one.can_be_undone:
                undos = []
        return undos

    @rule(actor=ACTOR, times=st.integers(1, 3))
    def undo_and_redo(self, actor, times):
        self.undo(actor, times)
        self.redo(actor, times)

    @rule(actor=ACTOR, times=st.integers(1, 2))
    def redo(self, actor, times):
        for _ in range(times):
            undos, grader = self.redoable(actor), self.graders[actor]
            assert bool(undos) == bool(next_to_redo(grader, self.question))
            if not undos or not self.redo_once(actor, undos[-1]):
                break

    def redo_once(self, actor, number):
        undoing, before = self.steps[number], self.ledger
        first = self.steps[undoing.undid]
        theirs = [one for one in self.steps[undoing.undid :] if one.stands and one.actor != actor]
        is_exact = (before, first.before, first.after) == (undoing.after, before, undoing.before)
        is_exact &= not any(one.can_be_undone or one.after.decided for one in theirs)
        is_exact &= {key[1] for key in first.changed if _is_decision(key)} <= {*self.answers}
        try:
            action, left = redo(self.graders[actor], self.question)
        except Refused as refusal:
            assert re.search("floor and the cap|already has|nested there", str(refusal)), refusal
            assert Ledger.read(self.question) == before
            return False
        self.question.refresh_from_db()
        self.read()
        after, changed = Ledger(self.ledger), self.ledger.differences(before)
        if is_exact:
            assert after.differences(first.after) == set(), ("not done again", left)
        for one in theirs:
            standing = {
                k for k in one.changed | one.after.decided if before.get(k) == one.after.get(k)
            }
            assert not standing & changed, "a colleague's later decision was lost"
        after.decided = {key for key in first.after.decided if after.get(key) == first.after[key]}
        after.answers_touched = first.after.answers_touched
        self.steps.append(Step(actor, before, after, action.can_be_undone, redid=number))
        return True

    def standing_before(self, number, key):
        """What a step replaced, passing over what has been undone since that step."""
        undone = {one.undid for one in self.steps[number:]}
        for earlier in reversed(range(number)):
            one = self.steps[earlier]
            if key in one.changed | one.after.decided and one.undid is None and one.can_be_undone:
                if earlier in undone:
                    number = earlier
                elif one.stands:
                    break
        return self.steps[number].before.get(key)

    @rule(
        actor=ACTOR,
        change=st.one_of(
            st.tuples(st.just("max_points"), amounts(3, 5, 10)),
            st.tuples(st.just("floor"), amounts(0, 1, 2.5)),
            st.tuples(st.just("cap"), amounts(None, 1.5, 4)),
            st.tuples(st.just("starts_from_full"), st.booleans()),
            st.tuples(st.just("fineness"), st.integers(-1, 1)),
            st.tuples(st.just("references"), st.sampled_from([[], ["Cars pollute."]])),
        ),
    )
    def change_settings(self, actor, change):
        with self.step(actor, "floor and the cap|already has") as (grader, expected):
            expected["setting", change[0]] = change[1]
            given = {key[1]: expected[key] for key in expected.keys_of("setting")}
            most, references = given.pop("max_points"), given.pop("references")
            record = QuestionRecord("", "", self.question.text, Kind(self.kind), most, references)
            change_question(grader, self.question, record, **given)

    @precondition(lambda self: len(self.steps) > self.analysed_at + 8)
    @rule()
    def analyse_again(self):
        self.analysed_at = len(self.steps)
        with self.step(0):
            job = request_analysis(self.question, afresh=True)
            run_queued_jobs()
            assert current_analysis(self.question).job_number == job.pk

    @rule(
        actor=ACTOR,
        student=st.sampled_from(["ada", "ben", "late"]),
        is_changed=st.booleans(),
        replace_graded=st.sampled_from([None, False, True]),
        points=amounts(None, None, 1),
    )
    def import_again(self, actor, student, is_changed, replace_graded, points):
        texts = self.texts | {student: self.texts.get(student, TEXT)}
        texts[student] += f" Version {next(self.numbers)}." * is_changed
        given = records(texts, self.kind, key=self.question.key)
        if student not in self.texts:
            given.answers[-1] = replace(given.answers[-1], points=points)
        ledger, earlier = self.ledger, self.answers
        graded = {key[1] for key in ledger.keys_of("comment")}
        graded |= {key[1] for key in ledger.keys_of("evidence") if key[4] in ledger.entries}
        graded |= {pk for pk in earlier if ledger.total(pk) is not None}
        graded |= {pk for pk in earlier if any(ledger.judgement(pk)[2:])}
        refusals = "Choose which to keep" if replace_graded is None and graded else None
        with self.step(actor, refusals, is_final=True) as (grader, expected):
            import_class(grader, self.question.assessment, given, replace_graded)
            current = self.question.current_answers()
            if student not in self.texts and points:
                expected.mark(current.get(student__key=student).pk, Judgement(points, "imported"))
            self.texts = dict(current.values_list("student__key", "text"))
            assert self.texts == texts or (graded and not replace_graded)
        assert replace_graded or not graded & set(earlier) - set(self.answers)

    @precondition(lambda self: len(self.steps) > self.exported_at)
    @rule()
    def exports_agree(self):
        self.exported_at = len(self.steps)
        totals = [self.ledger.total(answer) for answer in self.answers]
        _header, *rows = marks_table(self.question.assessment)
        assert [(row[3], row[6]) for row in rows] == [(total, total) for total in totals]
        results = results_of(self.question.assessment)
        assert [None if one.ungraded else one.earned for one in results] == totals
