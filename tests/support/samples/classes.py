"""Small model-written classes for the tests."""

import csv
import io
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[4] / "shared"
SAMPLE = Path(__file__).parents[3] / "essaygrade/operations/sample"

SEASONS = "Why is it warmer in summer than in winter?"
SEASONS_REFERENCE = "The Earth's axis is tilted, so sunlight hits more directly in summer."
SEASONS_ANSWERS = {
    "ada": "Because the axis is tilted, the sunlight is more direct in summer.",
    "ben": "The tilted axis makes the sunlight hit us more directly in summer.",
    "cy": "The Earth is closer to the sun in summer.",
    "dee": "The Earth is closer to the sun in summer.",
    "eli": "In summer the Earth is nearer to the sun.",
    "fay": "We are nearest to the sun at that time of the year.",
    "gus": "",
    "hal": "Bananas are yellow.",
}
# Answers that differ in one word never share a group. Here, cy, dee, eli and fay share one.
GROUPED_ANSWERS = SEASONS_ANSWERS | {
    "eli": "The Earth comes nearer to the sun during the summer months.",
    "fay": "Summer is the time when the Earth is at its nearest point to the sun.",
}

CARS = "Should cities close their centres to private cars?"
CARS_ESSAYS = {
    "ada": "Exhaust fumes pollute the air and damage our lungs. Shops would lose their customers.",
    "ben": "😀 Hello!\n\nThe air is polluted by exhaust, which harms people's lungs.",
    "cy": "Small shops will lose customers. Polluted air from exhaust gives lung disease.",
    "dee": "Shops are going to lose many customers. My uncle plays the trombone.",
    "eli": "Penguins huddle together during the Antarctic night.",
    "fay": "",
}


def shared_file(name):
    """A public data file, which is never part of the repository."""
    if not (SHARED / name).exists():
        pytest.skip(f"needs {name} in a folder named shared beside the checkout")
    return SHARED / name


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def class_csv(question, answers, reference="", max_points=2):
    header = ["student", "question", "reference answer", "max points", "answer"]
    rows = [[student, question, reference, max_points, text] for student, text in answers.items()]
    return as_csv([header, *rows])


def sample_quiz(label="Q1"):
    """One question of the sample course, as a file."""
    with (SAMPLE / "quiz.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return as_csv([header, *(row for row in rows if row[header.index("question_id")] == label)])
