"""A short-answer question as the grader sees it: groups, each with marks and predictions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Answer, Question
from essaygrade.grading.learning import Prediction, predictions
from essaygrade.grading.marks import marks_by_answer
from essaygrade.grading.models import Mark

_LINES_SHOWN = 8


@dataclass
class Line:
    """Answers with the same text and the same mark, shown once."""

    answers: list[Answer]
    mark: Mark | None
    prediction: Prediction | None

    @property
    def first(self) -> Answer:
        return self.answers[0]

    @property
    def answer_ids(self) -> str:
        return _ids(self.answers)


@dataclass
class Group:
    number: int
    lines: list[Line]
    shown: list[Line]

    @property
    def size(self) -> int:
        return sum(len(line.answers) for line in self.lines)

    @property
    def hidden(self) -> int:
        return self.size - sum(len(line.answers) for line in self.shown)

    @property
    def has_twins(self) -> bool:
        return self.size > len(self.lines)

    @property
    def answer_ids(self) -> str:
        return _ids(answer for line in self.lines for answer in line.answers)

    @property
    def shown_ids(self) -> str:
        return _ids(answer for line in self.shown for answer in line.answers)

    @property
    def unmarked(self) -> int:
        return sum(len(line.answers) for line in self.lines if not line.mark)

    @property
    def has_group_marks(self) -> bool:
        return any(line.mark and not line.mark.is_individual for line in self.lines)

    @property
    def mark(self) -> Mark | None:
        """The mark given to the group, if its answers have just one."""
        marks = [line.mark for line in self.lines if line.mark and not line.mark.is_individual]
        return marks[0] if len({(mark.points, mark.feedback) for mark in marks}) == 1 else None

    @property
    def prediction(self) -> Prediction | None:
        """For the unmarked answers. It is unsure if they are predicted to differ."""
        each = [
            line.prediction
            for line in self.lines
            for _ in line.answers
            if line.prediction and not line.mark
        ]
        if not each:
            return None
        disagree = len({one.verdict for one in each} - {"unsure"}) > 1
        confidence = 0 if disagree else fmean(one.confidence for one in each)
        return Prediction(fmean(one.credit for one in each), confidence)


def groups_of(question: Question, analysis: Analysis, expanded: int | None = None) -> list[Group]:
    """Largest first. The group numbered `expanded` has a line for every student."""
    marks, predicted = marks_by_answer(question), predictions(question, analysis)
    members = defaultdict(list)
    suggestions = analysis.suggestions.filter(answer__is_current=True)
    suggestions = suggestions.select_related("answer__student")
    for suggestion in suggestions.prefetch_related("answer__documents"):
        members[suggestion.group].append(suggestion.answer)

    groups = []
    for number, answers in members.items():
        copies = Counter(answer.text for answer in answers)
        lines: dict[object, Line] = {}
        for answer in sorted(answers, key=lambda answer: -copies[answer.text]):
            mark = marks.get(answer.pk)
            sameness = (answer.text, mark and (mark.points, mark.feedback, mark.how))
            key = answer.pk if number == expanded else sameness
            lines.setdefault(key, Line([], mark, predicted.get(answer.pk))).answers.append(answer)
        every = list(lines.values())
        groups.append(Group(number, every, every if number == expanded else every[:_LINES_SHOWN]))
    return sorted(groups, key=lambda group: -group.size)


def _ids(answers: Iterable[Answer]) -> str:
    return ",".join(str(answer.pk) for answer in answers)
