"""Measuring the short-answer model on a gold version, as `benchmark reading` does on a file."""

from dataclasses import asdict
from itertools import count
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.translation import gettext as _

from annotation.gold.drafts import rows_of
from annotation.gold.versions import require_live
from annotation.models import Version
from essaygrade.analysis.encoding import site_encoder
from essaygrade.core.errors import Refused
from essaygrade.core.wording import grouped
from essaygrade.jobs.tasks import JobFailed, Run
from ml import ShortAnswerModel
from ml.datasets.graded_files import REFERENCE_SEPARATOR
from ml.datasets.questions import GradedQuestion
from ml.encoders import CachingEncoder, EncoderUnavailable
from ml.entailment import DEFAULT_CROSS_ENCODER, CrossEncoderUnavailable
from ml.evaluation.short_answers.predictions import DefaultModels
from ml.evaluation.short_answers.reading import finish_classes, measure_groups, read_classes
from ml.evaluation.short_answers.reading_plot import plot_reading

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ANSWERS = 10_000
GUIDED, RANDOM = "essaygrade", "essaygrade, random order"
# Against these, the model would be measured by its own guesses.
_THE_MODELS_OWN = ("predicted", "group_unseen")
_PASSES = 4


def classes_in(version: Version) -> list[GradedQuestion]:
    """A class for each question, of the answers that a person judged."""
    require_live(version)
    classes: dict[str, GradedQuestion] = {}
    for row in rows_of(version):
        if row["marked"] not in _THE_MODELS_OWN:
            references = row["reference_answer"].split(REFERENCE_SEPARATOR)
            one = classes.setdefault(
                row["question_id"], GradedQuestion(row["question"], references)
            )
            one.answers.append(row["answer"])
            one.correct.append(bool(row["correct"]))
            one.scores.append(min(1.0, max(0.0, row["score"])))
    answers = sum(len(one.answers) for one in classes.values())
    if not answers:
        raise Refused(_("No person marked these answers, so there is nothing to measure against."))
    if answers > MAX_ANSWERS:
        raise Refused(
            _("A run here can have %(most)s answers. Export them and use `benchmark reading`.")
            % {"most": grouped(MAX_ANSWERS)}
        )
    return list(classes.values())


def measure_short_answers(version: Version, job: Run) -> tuple[dict[str, Any], "Figure"]:
    """The report and its plot."""
    classes, made = classes_in(version), count()
    job.report(_("Loading the models"), 0)

    def model_of(question: GradedQuestion) -> ShortAnswerModel:
        job.report(_("Marking each question"), 100 * next(made) / (_PASSES * len(classes)))
        return models(question)

    try:
        cross_encoder = settings.CROSS_ENCODER or DEFAULT_CROSS_ENCODER
        models = DefaultModels(CachingEncoder(site_encoder()), cross_encoder)
        job.record_model(models.description)
        finishing = finish_classes(classes, model_of)
        curves = {
            GUIDED: read_classes(classes, model_of),
            RANDOM: read_classes(classes, model_of, seed=0),
        }
        groups = measure_groups(classes, model_of)
    except (EncoderUnavailable, CrossEncoderUnavailable) as error:
        raise JobFailed(str(error)) from error
    over_half = sum(score > 0.5 for one in classes for score in one.scores) / finishing.answers
    report = {
        "ran": models.description,
        "questions": len(classes),
        "left_out": version.summary["answers"] - finishing.answers,
        "majority": max(over_half, 1 - over_half),
        "finishing": asdict(finishing),
        "stages": {name: [*map(asdict, stages)] for name, stages in curves.items()},
        "groups": {GUIDED: asdict(groups)},
    }
    return report, plot_reading(curves, str(version))
