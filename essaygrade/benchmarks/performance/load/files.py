"""Classes of any size, as files to upload, recombined from the model-written sample."""

import csv
import io
import random
from collections.abc import Iterable, Sequence

from essaygrade.answers.records import ClassRecords
from essaygrade.operations.demo import read_sample
from ml import split_sentences

LATE = "late-"
"""How the keys of students who hand in during the run begin."""
_SENTENCES_PER_ESSAY = 12


class ClassFiles:
    def __init__(self) -> None:
        self._quiz, self._essay, *_ = read_sample().values()
        self._chance = random.Random(0)

    def quiz(self, students: Sequence[str]) -> bytes:
        """A quiz in which each answer is one of the sample's, or two joined."""
        rows = []
        for question in self._quiz.questions:
            texts = _texts(self._quiz, question.key)
            for student in students:
                answer = " ".join(self._chance.sample(texts, self._chance.choice((1, 2))))
                rows.append((student, question.text, question.references[0], answer))
        return _as_csv(rows)

    def essays(self, students: Sequence[str]) -> bytes:
        question = self._essay.questions[0]
        texts = _texts(self._essay, question.key)
        pool = [text[start:end] for text in texts for start, end in split_sentences(text, "en")]
        return _as_csv(
            (one, question.text, "", " ".join(self._chance.sample(pool, _SENTENCES_PER_ESSAY)))
            for one in students
        )


def student_keys(count: int) -> list[str]:
    return [f"s{number}" for number in range(count)]


def _texts(records: ClassRecords, question_key: str) -> list[str]:
    return [one.text for one in records.answers if one.text and one.question_key == question_key]


def _as_csv(rows: Iterable[tuple[str, ...]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student_id", "question", "reference_answer", "answer", "max_points"])
    writer.writerows((*row, 5) for row in rows)
    return text.getvalue().encode()
