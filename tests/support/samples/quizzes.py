"""A quiz with an essay, a short answer, a random draw and a choice, in either simulated LMS."""

from tests.support.lms.canvas import Draw, choice, essay, short_answer
from tests.support.lms.moodle_quiz import Question


class MoodleQuiz:
    def __init__(self, moodle, method="last"):
        self.why = Question("<p>Why does a cell swell?</p>", mark=4)
        self.gap = Question("Water moves by _____ here.", "shortanswer", 1, "osmosis")
        self.pool = [Question(f"Name {n}.", "shortanswer", 1, "it") for n in ("one", "two")]
        self.choice = Question("Pick.", "multichoice", 2, "a")
        note = Question("Read this.", "description", 0)
        slots = [note, self.why, self.gap, self.pool, self.choice]
        self.quiz = moodle.lms.add_quiz(moodle.course, slots, method=method)
        self.attempt = self.quiz.attempt


class CanvasQuiz:
    def __init__(self, canvas, keep="latest", new=False):
        self.why, self.gap = essay("Why does a cell swell?", 4), short_answer("By what?", "osmosis")
        self.pool = [essay(f"Name {n}.", 1) for n in ("one", "two")]
        self.choice = choice("Pick.", "a", "b", points=2)
        entries = [self.why, self.gap, Draw(self.pool, points=3), self.choice]
        self.quiz = canvas.lms.add_quiz(canvas.course, entries, keep=keep, new=new)
        self.attempt, self.assignment = self.quiz.attempt, self.quiz.assignment
