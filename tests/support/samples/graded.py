"""Model-written graded answers that one word decides, and word vectors for them."""

import numpy as np

from ml.datasets.questions import GradedQuestion
from ml.text.words import words
from tests.support.samples.classes import as_csv

HEADER = ["question_id", "question", "reference_answer", "answer_id", "answer", "correct"]
THINGS = ["water", "juice", "rain", "milk"]
OPENINGS = ["", "I think", "Well,", "I saw that", "We know that all of", "Maybe", "So", "Today"]


def question_on(thing, openings=OPENINGS):
    verbs = {"evaporated": True, "froze": False, "spilled": False}
    return GradedQuestion(
        f"Where did the {thing} go?",
        [f"The {thing} evaporates."],
        [f"{opening} the {thing} {verb}.".strip() for opening in openings for verb in verbs],
        list(verbs.values()) * len(openings),
    )


QUESTIONS = {thing: question_on(thing) for thing in THINGS}


def write_csv(path, questions):
    rows = [
        [key, one.text, one.references[0], f"{path.stem}.{row}", answer, int(one.correct[row])]
        for key, one in questions.items()
        for row, answer in enumerate(one.answers)
    ]
    path.write_bytes(as_csv([HEADER, *rows]))
    return path


def write_vectors(path, more=""):
    """Random vectors in GloVe's format."""
    texts = [text for one in QUESTIONS.values() for text in (one.text, *one.answers)]
    vocabulary = dict.fromkeys([*words(" ".join(texts)), *more.split()])
    numbers = np.random.default_rng(0).normal(size=(len(vocabulary), 16)).round(2)
    lines = (
        " ".join([word, *map(str, row)]) for word, row in zip(vocabulary, numbers, strict=True)
    )
    path.write_text("\n".join(lines), "utf-8")
    return path
