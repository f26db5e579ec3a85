"""Quizzes through local_essaygrade, the Moodle plugin whose source is in lti/moodle_plugin."""

from lti.lms.moodle.plugin.calls import FUNCTIONS, is_installed
from lti.lms.moodle.plugin.check import check_plugin
from lti.lms.moodle.plugin.grades import QuizGrades
from lti.lms.moodle.plugin.work import quiz_work

__all__ = ["FUNCTIONS", "QuizGrades", "check_plugin", "is_installed", "quiz_work"]
