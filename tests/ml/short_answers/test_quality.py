"""Floors for the default model, on train folds and on classes that nothing was fitted on."""

from pathlib import Path

import numpy as np
import pytest

from ml.datasets.questions import read_graded_questions
from ml.encoders import CachingEncoder, load_encoder
from ml.evaluation.short_answers.predictions import DefaultModels
from ml.evaluation.short_answers.reading import finish_classes, read_classes
from ml.short_answers.learner import CONFIDENT
from tests.support.samples.classes import shared_file

pytestmark = pytest.mark.quality


@pytest.fixture
def models():
    return DefaultModels(CachingEncoder(load_encoder()))


def test_scientsbank_floors_on_questions_that_the_adapter_never_saw(models):
    train = read_graded_questions(shared_file("data/short-answers/scientsbank/train.csv"))
    classes = list(train.values())[:67:4]
    unmarked, marked = read_classes(classes, models, [0, 0.3])
    finishing = finish_classes(classes, models)
    assert unmarked.unread_accuracy >= 0.75 and marked.unread_accuracy >= 0.89
    assert finishing.never_read >= 0.2 * finishing.answers
    assert finishing.right >= 0.98 * finishing.never_read


def test_no_opposite_is_fit_for_full_marks_in_classes_written_to_mislead(models):
    """Model-written and model-labelled, in eight languages. Likeness alone accepts dozens."""
    classes = read_graded_questions(Path(__file__).with_name("model-written-classes.csv"))
    for question in list(classes.values())[::2]:
        model = models(question)
        is_opposite = np.isin(question.labels, ["opposite", "swapped"])
        while (row := model.next_to_read()) is not None:
            is_offered = (np.array(model.confidence()) >= CONFIDENT) & (np.array(model.marks()) > 0)
            assert not np.array(question.answers)[is_offered & is_opposite].tolist()
            model.record(row, question.scores[row])
