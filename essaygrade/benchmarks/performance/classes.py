"""Classes of any size, made of real text."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from essaygrade.answers.records import (
    AnswerRecord,
    ClassRecords,
    Kind,
    QuestionRecord,
    StudentRecord,
)
from essaygrade.benchmarks.performance.essay_files import read_essays
from ml import split_sentences
from ml.datasets.errors import DatasetError
from ml.datasets.questions import read_graded_questions
from ml.text.languages import detect_language

_SHORT_ANSWERS = 2000
_ESSAYS = 200
_ANSWERS_PER_REAL_ONE = 10
_SHARE_COPIED = 0.2


@dataclass(frozen=True)
class MadeClass:
    question: QuestionRecord
    texts: list[str]
    parts: dict[str, list[str]] = field(default_factory=dict)
    """By short answer, the real answers that it is made of."""
    correct: set[str] = field(default_factory=set)

    def records(self) -> ClassRecords:
        students = (StudentRecord(str(n), f"Student {n}") for n in range(1, len(self.texts) + 1))
        answers = [
            AnswerRecord(student, self.question.key, text)
            for student, text in zip(students, self.texts, strict=True)
        ]
        return ClassRecords([self.question], answers)


def make_class(kind: str, files: Sequence[Path], scale: float) -> MadeClass:
    if kind == Kind.SHORT:
        return _short_answers(files[0], round(_SHORT_ANSWERS * scale))
    return essays_of(files, round(_ESSAYS * scale))


def _short_answers(file: Path, size: int) -> MadeClass:
    """Real answers, alone or in pairs that answer one question and have one label."""
    questions = list(read_graded_questions(file).values())
    real = [
        (number, is_correct, text.strip())
        for number, question in enumerate(questions)
        for text, is_correct in zip(question.answers, question.correct, strict=True)
        if text.strip()
    ][: size // _ANSWERS_PER_REAL_ONE]
    if not real:
        raise DatasetError(f"{file} has no answers.")
    alike = defaultdict(list)
    for number, is_correct, text in real:
        alike[number, is_correct].append(text)
    chance, texts, parts, correct = random.Random(0), [], {}, set()
    for number, is_correct, first in chance.choices(real, k=size):
        is_copied = chance.random() < _SHARE_COPIED
        its_parts = [first] if is_copied else [first, chance.choice(alike[number, is_correct])]
        texts.append(text := " ".join(its_parts))
        parts[text] = its_parts
        if is_correct:
            correct.add(text)
    asked = questions[0]
    record = QuestionRecord("1", "Q1", asked.text, Kind.SHORT, Decimal(5), tuple(asked.references))
    return MadeClass(record, texts, parts, correct)


def essays_of(files: Sequence[Path], size: int) -> MadeClass:
    """The real essays, then essays of their sentences, each as long as a real one."""
    read = [read_essays(file) for file in files]
    texts = [answer.text for records in read for answer in records.answers if answer.text][:size]
    if not texts:
        raise DatasetError(f"{files[0]} has no essays.")
    language = detect_language(texts)
    real = [[text[start:end] for start, end in split_sentences(text, language)] for text in texts]
    sentences, chance = [one for essay in real for one in essay], random.Random(0)
    while len(texts) < size:
        # A paragraph each, so that they are split as before and none is encoded twice.
        texts.append("\n\n".join(chance.sample(sentences, len(chance.choice(real)))))
    prompt = read[0].questions[0].text
    return MadeClass(QuestionRecord("1", "Q1", prompt, Kind.ESSAY, Decimal(12)), texts)
