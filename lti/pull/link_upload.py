"""The first pull into an assessment that was uploaded from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.utils.translation import ngettext

from essaygrade.answers.models import Answer
from essaygrade.answers.versions import bare
from essaygrade.core.errors import Refused
from essaygrade.grading.api import QuestionForm, change_question, confirm_maximums, marks_by_answer
from essaygrade.grading.release.counting import rounded
from lti.lms.connector import Response
from lti.models import Source
from lti.pull.authors import Placed

# With fewer, resubmissions alone could explain it.
_ENOUGH_TO_JUDGE = 3
_OPENING = 40


class WrongActivity(Refused):
    pass


def require_same_work(placed: Sequence[Placed], stored: Mapping[int, Sequence[Answer]]) -> None:
    """Raise WrongActivity unless the pulled answers resemble the uploaded ones.

    It goes by how they open, since a download can lack their files.
    """
    agreeing = []
    for one in placed:
        theirs = {bare(response.text)[:_OPENING] for response in one.work.responses} - {""}
        ours = {bare(answer.text)[:_OPENING] for answer in stored[one.student.pk]} - {""}
        if theirs and ours:
            agreeing.append(any(text.startswith(start) for text in theirs for start in ours))
    if len(agreeing) >= _ENOUGH_TO_JUDGE and 2 * sum(agreeing) < len(agreeing):
        count, total = sum(agreeing), len(agreeing)
        raise WrongActivity(
            ngettext(
                "Only %(count)s of %(total)s students wrote there what the file has, so it seems "
                "to be another activity. Nothing changed; pull it as a new assessment.",
                "Only %(count)s of %(total)s students wrote there what the file has, so it seems "
                "to be another activity. Nothing changed; pull it as a new assessment.",
                count,
            )
            % {"count": count, "total": total}
        )


def adopt_maximums(source: Source, responses: Mapping[str, Response]) -> None:
    """Take the questions' maximums from the LMS, since downloads seldom give them.

    A question with marks keeps its own, and is scaled on release.
    """
    for question in source.assessment.questions.filter(key__in=responses):
        worth = rounded(responses[question.key].worth or question.max_points)
        if worth and worth != question.max_points and not marks_by_answer(question):
            settings = replace(QuestionForm.for_stored(question).record, max_points=worth)
            change_question(
                source.requested_by, question, settings, scales=not question.answers.exists()
            )
        if responses[question.key].worth:
            confirm_maximums(source.assessment, {question.pk: worth})
