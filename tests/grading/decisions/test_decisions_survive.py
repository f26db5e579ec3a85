"""No sequence of two graders' actions loses a decision or makes a total disagree with its rubric.

The suite runs the same sequences every time. SEQUENCES=500 tries more.
"""

import os
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, precondition, rule, run_state_machine_as_test

from essaygrade.grading.decisions import comments, marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.essays import arguments, merge_split
from essaygrade.grading.essays import marks as essay_marks
from essaygrade.grading.models import FULL, Argument, RubricItem
from essaygrade.grading.short_answers import rubric_items
from essaygrade.grading.short_answers.moves import place_answers
from tests.support.ledger import (
    ACCEPTED,
    BY_ARGUMENTS,
    CONFIRMED,
    REJECTED,
    ZERO,
    Judgement,
    Ledger,
)
from tests.support.two_graders import (
    ACTOR,
    ADJUSTMENT,
    FEEDBACK,
    PICK,
    PICKS,
    WORTH,
    TwoGraders,
    WordEncoder,
    amounts,
    pick,
)

SPANS = [(0, 30), (31, 64), (20, 40)]
NAMES = st.sampled_from("ABCDEF")
TYPED = amounts(None, None, 0, 1, 3)
with_entries = precondition(lambda self: self.ledger.entries)


def stance_of(points):
    return "wanted" if points > 0 else "unwanted" if points else "neutral"


class Essays(TwoGraders):
    kind = "essay"

    def argument(self, number):
        return Argument.objects.get(pk=pick(self.ledger.entries, number))

    def passage(self, number):
        return Passage(pick(self.answers, number // len(SPANS)), *pick(SPANS, number))

    def passages(self, numbers):
        """They do not overlap each other, as a page's sentences do not."""
        chosen = []
        for one in map(self.passage, numbers):
            chosen += [] if any(map(one.overlaps, chosen)) else [one]
        return chosen

    @initialize(actor=ACTOR, worth=st.tuples(WORTH, WORTH), limit=st.sampled_from([1, 2, None]))
    def start_with_nested_arguments_and_a_mark(self, actor, worth, limit):
        self.create(0, "A", Decimal(2), [], None, limit)
        self.create(actor, "B", worth[0], [0, 3], 0, None)
        self.create(1, "C", worth[1] + Decimal("0.25"), [1], 0, None)
        self.mark(actor, 0, None, "", ZERO)

    @rule(
        actor=ACTOR,
        name=NAMES,
        points=WORTH,
        places=st.lists(PICK, max_size=2),
        parent=st.none() | PICK,
        limit=st.sampled_from([None, 1]),
    )
    def create(self, actor, name, points, places, parent, limit):
        found, entries = self.passages(places), self.ledger.entries
        parent_id = pick(entries, parent) if entries and parent is not None else None
        details = {"parent_id": parent_id, "counts_at_most": limit, "comment": ""}
        with self.step(actor, "already an|cannot be nested|must be between") as (grader, expected):
            pk = arguments.create_argument(
                grader, self.question, name, points, found, confirmed=found, **details
            ).pk
            expected.set_entry(pk, name=name, points=points, stance=stance_of(points), **details)
            for one in found:
                expected["example", *one, pk] = True
                expected.decide(pk, one, CONFIRMED)

    def update(self, actor, number, **changes):
        one, refusals = self.argument(number), "already an|nested there|nest it in|must be between"
        with self.step(actor, refusals) as (grader, expected):
            given = {"name": one.name, "points": one.points, "stance": one.stance} | changes
            arguments.update_argument(grader, one, **given)
            expected.set_entry(one.pk, **given)

    @with_entries
    @rule(actor=ACTOR, number=PICK, points=WORTH, unscored=st.sampled_from(["wanted", "neutral"]))
    def change_points(self, actor, number, points, unscored):
        self.update(actor, number, points=points, stance=stance_of(points) if points else unscored)

    @with_entries
    @rule(actor=ACTOR, number=PICK, name=NAMES, limit=st.sampled_from([None, 1, 2]))
    def rename_and_limit(self, actor, number, name, limit):
        self.update(actor, number, name=name, counts_at_most=limit)

    @with_entries
    @rule(actor=ACTOR, number=PICK, parent=st.none() | PICK)
    def nest(self, actor, number, parent):
        parent_id = None if parent is None else pick(self.ledger.entries, parent)
        self.update(actor, number, parent_id=parent_id)

    @with_entries
    @rule(actor=ACTOR, number=PICK)
    def delete(self, actor, number):
        one = self.argument(number)
        with self.step(actor) as (grader, expected):
            arguments.delete_argument(grader, one)
            expected.delete_entry(one.pk)

    @with_entries
    @rule(actor=ACTOR, number=PICK, places=PICKS, present=st.sampled_from([True, False, None]))
    def decide(self, actor, number, places, present):
        one, found = self.argument(number), self.passages(places)
        with self.step(actor) as (grader, expected):
            arguments.decide(grader, one, found, present)
            for passage in found:
                expected.decide(one.pk, passage, {True: CONFIRMED, False: REJECTED}.get(present))

    @with_entries
    @rule(actor=ACTOR, number=PICK, places=PICKS)
    def confirm(self, actor, number, places):
        self.decide(actor, number, places, True)

    @with_entries
    @rule(actor=ACTOR, number=PICK, places=PICKS, to=PICK | NAMES)
    def move_or_split(self, actor, number, places, to):
        source, found = self.argument(number), self.passages(places)
        with self.step(actor, "already an|Choose another|must be between") as (grader, expected):
            if isinstance(to, str):
                target = merge_split.split_argument(grader, source, to, found)
                same = {name: getattr(source, name) for name in ("points", "stance", "parent_id")}
                expected.set_entry(target.pk, name=to, comment="", counts_at_most=None, **same)
            else:
                target = self.argument(to)
                merge_split.move_passages(grader, source, target, found)
            for one in found:
                expected.decide(source.pk, one, REJECTED)
                expected.decide(target.pk, one, CONFIRMED)
                expected["example", *one, target.pk] = True

    @precondition(lambda self: len(self.ledger.entries) > 1)
    @rule(actor=ACTOR, number=PICK, other=PICK)
    def merge(self, actor, number, other):
        before, source = self.ledger, self.argument(number)
        target = Argument.objects.get(pk=pick(sorted({*before.entries} - {source.pk}), other))
        old, new = source.pk, target.pk
        parent = None if target.parent_id == old else target.parent_id
        with self.step(actor) as (grader, expected):
            expected.set_entry(new, parent_id=parent)
            if expected.children(old) and not parent and not target.counts_at_most:
                expected.set_entry(new, counts_at_most=source.counts_at_most)
            expected.delete_entry(old, heir=parent or new)
            merge_split.merge_arguments(grader, source, target)
            beaten, brought = set(), {}
            for key in (*before.keys_of("example"), *before.keys_of("evidence")):
                passage, merged = key[1:4], (*key[:4], new)
                if key[4] != old or key[1] not in self.answers:
                    continue
                expected.answers_touched.add(key[1])
                if key[0] == "example":
                    expected[merged] = True
                else:
                    rank = [ACCEPTED, REJECTED, CONFIRMED].index
                    rivals = [
                        rival
                        for rival in before.under(new, passage)
                        if rival == merged or REJECTED in (before[rival], before[key])
                    ]
                    if all(rank(before[rival]) < rank(before[key]) for rival in rivals):
                        beaten.update(rivals)
                        brought[merged] = before[key]
            for rival in beaten:
                del expected[rival]
            expected.update(brought)

    @rule(actor=ACTOR, number=PICK, points=TYPED, feedback=FEEDBACK, adjustment=ADJUSTMENT)
    def mark(self, actor, number, points, feedback, adjustment):
        answer = pick(self.answers, number)
        with self.step(actor, None if self.ledger.made(answer) else "No argument") as step:
            grader, expected = step
            essay_marks.mark_essay(
                grader, self.question, answer, points, feedback, adjustment=adjustment
            )
            typed = Judgement(points, "read", feedback, adjustment)
            summed = Judgement(BY_ARGUMENTS, "read", feedback, adjustment)
            expected.mark(answer, summed if points is None else typed)
            for key in expected.keys_of("evidence"):
                if key[1] == answer and key[4] in expected.entries and expected[key] == ACCEPTED:
                    expected[key] = CONFIRMED
                    if points is not None:
                        del expected[key]

    @rule(actor=ACTOR, number=PICK, feedback=FEEDBACK, adjustment=ADJUSTMENT)
    def remark(self, actor, number, feedback, adjustment):
        answer = pick(self.answers, number)
        with self.step(actor) as (grader, expected):
            essay_marks.save_remarks(grader, self.question, answer, feedback, adjustment)
            old = expected.judgement(answer)
            expected.mark(answer, old._replace(feedback=feedback, adjustment=adjustment))
            expected.decided.clear()

    def expect_unread_marks(self, expected, newly_earning=()):
        for answer in self.answers:
            is_open = self.ledger.total(answer) is None or answer in newly_earning
            if is_open and expected.earned(answer) > 0:
                its = [k for k in expected.keys_of("evidence") if k[1] == answer]
                verdicts = {expected[key] for key in its if key[4] in expected.entries}
                how = "predicted" if ACCEPTED in verdicts else "group"
                expected.mark(
                    answer, expected.judgement(answer)._replace(basis=BY_ARGUMENTS, how=how)
                )

    @rule(actor=ACTOR)
    def mark_by_arguments(self, actor):
        with self.step(actor) as (grader, expected):
            essay_marks.mark_by_arguments(grader, self.question)
            self.expect_unread_marks(expected)

    @with_entries
    @rule(actor=ACTOR, number=PICK, places=PICKS)
    def accept(self, actor, number, places):
        before, one, found = self.ledger, self.argument(number), self.passages(places)
        new = [p for p in found if not before.under(one.pk, p) and not before.has_own_mark(p[0])]
        trial = Ledger(before)
        for passage in new:
            trial.decide(one.pk, passage, ACCEPTED)
        earning = [passage for passage in new if trial.earned(passage.answer_id) > 0]
        with self.step(actor) as (grader, expected):
            essay_marks.accept_suggestions(grader, self.question, {one: found})
            for passage in earning:
                expected.decide(one.pk, passage, ACCEPTED)
            self.expect_unread_marks(expected, {passage.answer_id for passage in earning})

    @rule(actor=ACTOR, place=st.integers(0, 2))
    def comment(self, actor, place):
        passage, text = self.passage(place), f"Comment {next(self.numbers)}"
        with self.step(actor) as (grader, expected):
            comments.add_comment(grader, self.question, passage, text)
            expected["comment", *passage, text] = True

    @precondition(lambda self: any(k[1] in self.answers for k in self.ledger.keys_of("comment")))
    @rule(actor=ACTOR, number=PICK, deletes=st.booleans())
    def change_comment(self, actor, number, deletes):
        old = pick(list(comments.standing_comments()), number)
        text = "" if deletes else f"Comment {next(self.numbers)}"
        with self.step(actor) as (grader, expected):
            comments.change_comment(grader, self.question, old.pk, text)
            del expected["comment", *old.place, old.text]
            if text:
                expected["comment", *old.place, text] = True


class ShortAnswers(TwoGraders):
    kind = "short"

    def chosen(self, numbers):
        return sorted({pick(self.answers, number) for number in numbers})

    def items(self, numbers):
        entries = self.ledger.entries
        return tuple(sorted({pick(entries, number) for number in numbers if entries}))

    @initialize(worth=st.tuples(WORTH, WORTH))
    def start_with_two_items(self, worth):
        for actor, points in enumerate(worth):
            self.create(actor, "AB"[actor], points)

    @rule(actor=ACTOR, name=NAMES, points=WORTH)
    def create(self, actor, name, points):
        with self.step(actor, "already a") as (grader, expected):
            item = rubric_items.create_item(grader, self.question, name, points)
            expected.set_entry(item.pk, name=name, points=points, comment="")

    @with_entries
    @rule(actor=ACTOR, number=PICK, points=st.none() | WORTH, comment=FEEDBACK)
    def change_or_delete(self, actor, number, points, comment):
        item = RubricItem.objects.get(pk=pick(self.ledger.entries, number))
        with self.step(actor) as (grader, expected):
            if points is None:
                rubric_items.delete_item(grader, item)
                expected.delete_entry(item.pk)
            else:
                rubric_items.update_item(grader, item, item.name, points, comment)
                expected.set_entry(item.pk, points=points, comment=comment)

    @rule(
        actor=ACTOR,
        numbers=PICKS,
        as_group=st.booleans(),
        points=TYPED | st.just(FULL),
        used=st.lists(PICK, max_size=2),
        feedback=FEEDBACK,
        adjustment=ADJUSTMENT,
    )
    def mark(self, actor, numbers, as_group, points, used, feedback, adjustment):
        answers, items = self.chosen(numbers), self.items(used)
        given = {"points": points, "feedback": feedback, "items": items, "adjustment": adjustment}
        how = "group" if as_group else "read"
        summed = Judgement(items, how, feedback, adjustment, points)
        typed = Judgement(points, how, feedback, ZERO if points is None else adjustment)
        judgement = summed if items else typed
        with self.step(actor) as (grader, expected):
            if as_group:
                marks.mark_group(grader, self.question, answers, answers, **given)
            else:
                marks.mark_answers(grader, self.question, answers, **given)
            for answer in answers:
                if not (as_group and self.ledger.has_own_mark(answer)):
                    expected.mark(answer, judgement)

    @rule(actor=ACTOR, numbers=PICKS, as_group=st.booleans(), points=amounts(0, 3, FULL))
    def mark_right_or_wrong(self, actor, numbers, as_group, points):
        self.mark(actor, numbers, as_group, points, [], "", ZERO)

    @rule(actor=ACTOR, numbers=PICKS, points=amounts(0, 3), used=st.lists(PICK, max_size=1))
    def accept(self, actor, numbers, points, used):
        answers, items = self.chosen(numbers), self.items(used)
        with self.step(actor) as (grader, expected):
            predicted = dict.fromkeys(answers, points), dict.fromkeys(answers, items)
            marks.accept_predictions(grader, self.question, *predicted)
            for answer in answers:
                if self.ledger.total(answer) is None:
                    feedback = self.ledger.judgement(answer).feedback
                    start = FULL if points == self.question.max_points else points
                    expected.mark(answer, Judgement(items or start, "predicted", feedback))

    @rule(actor=ACTOR, numbers=PICKS, beside=st.none() | PICK)
    def move(self, actor, numbers, beside):
        answers = self.chosen(numbers)
        beside = None if beside is None else pick(self.answers, beside)
        with self.step(actor) as (grader, expected):
            place_answers(grader, self.question, answers, beside)
            expected.answers_touched.update(answers)
            for answer in answers:
                expected.pop(("place", answer), None)
                if beside:
                    expected["place", answer] = beside
                    expected.decided.add(("place", answer))


@pytest.mark.parametrize(("machine", "sequences"), [(Essays, 15), (ShortAnswers, 8)])
def test_decisions_survive_and_totals_follow_the_rubric(db, monkeypatch, machine, sequences):
    monkeypatch.setattr("essaygrade.analysis.encoding.load_encoder", lambda name: WordEncoder())
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=int(os.environ.get("SEQUENCES", sequences)),
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
            # Shrinking would take many minutes, and thirty steps can be read as they are.
            phases=[Phase.generate],
            report_multiple_bugs=False,
        ),
    )
