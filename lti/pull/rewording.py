"""Taking over a question's wording after it has been corrected in the LMS."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from essaygrade.answers.api import set_source_text
from essaygrade.grading.api import QuestionForm, change_question
from lti.lms.question_keys import QuestionKeys
from lti.models import Source
from lti.pull.authors import Placed


def follow_rewording(source: Source, placed: Sequence[Placed], keys: QuestionKeys) -> None:
    """Unless the instructor has edited the text here, or the LMS gives it in several versions."""
    wordings = defaultdict(set)
    for one in placed:
        for response in one.work.responses:
            wordings[keys.ours(response.question_key)].add(response.question)
    for question in source.assessment.questions.filter(key__in=wordings):
        text, *others = wordings[question.key]
        if not others and question.source_text == question.text != text:
            settings = replace(QuestionForm.for_stored(question).record, text=text)
            change_question(source.requested_by, question, settings)
            set_source_text(question, text)
