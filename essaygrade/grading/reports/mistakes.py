"""The wrong answers that several students gave to a short-answer question."""

from dataclasses import dataclass

import numpy as np

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.scope import answers_in_scope
from essaygrade.grading.reports.class_report import COMMONEST, Tally
from essaygrade.grading.short_answers.groups import groups_in
from essaygrade.grading.short_answers.lines import MarkedClass
from ml.text.non_answers import is_non_answer

# A group can hold answers that only share a topic. From this cosine on they say much the same.
_ALIKE = 0.5
_OTHER_WORDINGS = 2


@dataclass(frozen=True)
class Mistake:
    tally: Tally
    answer_id: int
    text: str
    other_wordings: list[tuple[int, str]]
    """Each with its answer."""


def commonest_mistakes(question: Question, analysis: Analysis, out_of: int) -> list[Mistake]:
    """The commonest wrong answers: at most one for each group, as the grader has arranged them."""
    marked = MarkedClass(question, analysis)
    texts, mistakes = marked.stored.texts, []
    found = (_shared_mistake(marked, group.rows) for group in groups_in(marked))
    author_of = dict(answers_in_scope(question).order_by().values_list("pk", "student"))
    # One student who repeats a mistake in several attempts does not make it common.
    shared = (rows for rows in found if len({author_of.get(marked.ids[row]) for row in rows}) > 1)
    for rows in sorted(shared, key=len, reverse=True)[:COMMONEST]:
        others = [twins[0] for twins in marked.identical(rows) if rows[0] not in twins]
        wordings = [(marked.ids[row], texts[row]) for row in others[:_OTHER_WORDINGS]]
        tally = Tally(len(rows), out_of)
        mistakes.append(Mistake(tally, marked.ids[rows[0]], texts[rows[0]], wordings))
    return mistakes


def _shared_mistake(marked: MarkedClass, group: list[int]) -> list[int]:
    """Answers with no marks that are like their most typical, which comes first."""
    marks, vectors, texts = marked.marks, marked.stored.vectors, marked.stored.texts
    rows = [row for row in group if row in marks]
    wrong = [row for row in rows if not marks[row].points and not is_non_answer(texts[row])]
    if len(wrong) < 2:
        return []
    typical = wrong[int(np.argmax(vectors[wrong] @ vectors[wrong].sum(axis=0)))]
    alike = {row for row in rows if vectors[row] @ vectors[typical] >= _ALIKE}
    others = [row for row in wrong if row in alike and row != typical]
    # What has earned marks in other words is likelier incomplete than mistaken.
    if not others or any(marks[row].points for row in alike):
        return []
    return [typical, *others]
