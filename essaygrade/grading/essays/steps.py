"""The steps by which Grade leads through an essay question."""

from collections.abc import Iterable

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.essays.clusters import cluster_cards, commonest_open
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.worklist import Worklist
from essaygrade.grading.web.steps import Step, seconds_to_look_over, seconds_to_read

# A guess at reading a cluster's card, and typing a name and points for about every other one.
_SECONDS_TO_NAME = 15


def essay_steps(grader: User, essays: Essays) -> list[Step]:
    work, question, stored = Worklist.of(grader, essays), essays.question, essays.stored

    def texts(answer_ids: Iterable[int]) -> list[str]:
        return [stored.texts.get(pk, "") for pk in answer_ids]

    clusters = 0 if work.is_named else len(commonest_open(cluster_cards(essays)))
    rows = [row for one in work.to_confirm for row in work.suggestions[one].values()]
    first = next(iter(work.to_confirm or essays.arguments), None)
    # A step is not done while an earlier one may still add to it.
    is_confirmed = work.is_named and not work.to_confirm
    is_read = is_confirmed and not work.to_read
    return [
        Step(
            "name",
            pgettext("a step", "Name"),
            address("question", question),
            work.is_named,
            clusters,
            clusters * _SECONDS_TO_NAME,
        ),
        Step(
            "confirm",
            _("Confirm"),
            address("argument", question, first.pk) if first else address("question", question),
            is_confirmed,
            len(rows),
            seconds_to_look_over(map(stored.text, rows)),
        ),
        Step(
            "read",
            _("Read and rate") if work.has_unrated else _("Read"),
            address("next-essay", question),
            is_read,
            len(work.to_read),
            seconds_to_read(texts(work.to_read)),
        ),
        Step(
            "look-over",
            _("Look over"),
            address("look-over-essays", question),
            is_read and not work.to_look_over,
            len(work.to_look_over),
            seconds_to_look_over(texts(work.to_look_over)),
        ),
    ]


def address(name: str, question: Question, *more: int) -> str:
    return reverse(name, args=[question.assessment.course_id, question.pk, *more])
