"""What other apps may use of grading, besides its models, `release` and `uploads`."""

from essaygrade.grading.checking.report import audit_report, origins_of
from essaygrade.grading.criteria.pulled import offer_rubric
from essaygrade.grading.criteria.records import CriterionRecord, LevelRecord
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.evidence import write_examples
from essaygrade.grading.decisions.marks import marks_by_answer, standing_marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.questions import (
    change_question,
    confirm_maximums,
    guessed_maximums,
    require_confirmed_maximums,
)
from essaygrade.grading.decisions.rubric import live_arguments
from essaygrade.grading.essays.arguments import add_argument
from essaygrade.grading.merging.merge import merge_questions
from essaygrade.grading.regrades.student_views import take_request
from essaygrade.grading.team.graders import graders_of
from essaygrade.grading.team.limits import set_limit
from essaygrade.grading.web.forms import QuestionForm
from essaygrade.grading.web.lookup import find_assessment, find_question

__all__ = [
    "CriterionRecord",
    "LevelRecord",
    "Passage",
    "QuestionForm",
    "acting",
    "add_argument",
    "audit_report",
    "change_question",
    "confirm_maximums",
    "find_assessment",
    "find_question",
    "graders_of",
    "guessed_maximums",
    "live_arguments",
    "marks_by_answer",
    "merge_questions",
    "offer_rubric",
    "origins_of",
    "require_confirmed_maximums",
    "set_limit",
    "standing_marks",
    "take_request",
    "write_examples",
]
