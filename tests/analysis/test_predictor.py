import hashlib
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from safetensors.numpy import save_file

from essaygrade.analysis.models import Analysis
from essaygrade.grading.learning.predictions import predictions
from essaygrade.jobs.models import Job
from ml.encoders import load_encoder
from ml.short_answers.head import shipped_head
from ml.siamese.knn import KnnGrader
from ml.siamese.lexicon import Lexicon
from ml.siamese.network_grader import NetworkGrader
from tests.support.clients.pages import html, question_url, run_queued_jobs, text_of
from tests.support.samples.classes import class_csv
from tests.support.samples.graded import QUESTIONS, write_vectors
from tests.support.site import environment

WATER = QUESTIONS["water"]
ANSWERS = {"ada": "I think it all evaporated in the sun", "ben": "I think it froze in the night"}


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    return Lexicon.build(write_vectors(tmp_path_factory.mktemp("vectors") / "v.txt"), [WATER])


@pytest.fixture
def file(settings, tmp_path):
    settings.PREDICTOR = str(tmp_path / "predictor.safetensors")
    return tmp_path / "predictor.safetensors"


@pytest.fixture
def question(load):
    return load(class_csv(WATER.text, ANSWERS, WATER.references[0]), "short")


def analyse(teacher, question):
    teacher.post(question_url("analyse", question))
    run_queued_jobs()
    return Job.objects.filter(kind="analysis").last()


def priors():
    return list(Analysis.objects.get().suggestions.values_list("prior", flat=True))


def test_any_trained_model_can_be_the_sites_predictor(teacher, question, lexicon, file, capsys):
    assert Analysis.objects.get().predictor.startswith("default@")
    by_default = priors()
    # Taught the opposite, so that nothing else could give its predictions.
    contrary = replace(WATER, correct=[not one for one in WATER.correct], scores=[])
    knn, hybrid = KnnGrader(lexicon, [contrary]), NetworkGrader("hybrid", lexicon, [WATER])
    found = {}
    for kind, model in {"knn": knn, "hybrid": hybrid, "head": shipped_head()}.items():
        model.save(file)
        job = analyse(teacher, question)
        ran = f"{kind}@{hashlib.sha256(file.read_bytes()).hexdigest()[:16]}"
        assert job.model.endswith(f"; predictor {ran}") and Analysis.objects.get().predictor == ran
        assert ran in text_of(html(teacher.get(question_url("question-settings", question))))
        call_command("fetchmodel")
        assert ran in capsys.readouterr().out
        found[kind] = priors()
    assert found["knn"][0] < 0.1 < 0.9 < found["knn"][1]
    assert found["hybrid"] == pytest.approx(hybrid.predict(WATER, list(ANSWERS.values())))
    assert found["head"] == pytest.approx(by_default)


def test_knn_makes_no_first_prediction_for_a_question_new_to_it(teacher, question, lexicon, file):
    assert len(predictions(question, Analysis.objects.get())) == 2
    KnnGrader(lexicon, [QUESTIONS["milk"]]).save(file)
    assert not analyse(teacher, question).has_failed
    assert priors() == [0.5, 0.5] and not predictions(question, Analysis.objects.get())
    page = text_of(html(teacher.get(question_url("question-settings", question))))
    assert "was not trained for this question" in page


def test_a_reference_added_after_training_lifts_no_wrong_answer(teacher, question, lexicon, file):
    KnnGrader(lexicon, [WATER]).save(file)
    question.references = [*question.references, "It became a gas."]
    question.save()
    analyse(teacher, question)
    assert priors() == [0.98, 0]


def test_a_faulty_predictor_fails_the_job_and_nothing_stands_in(teacher, question, lexicon, file):
    def cut_short():
        KnnGrader(lexicon, [WATER]).save(file)
        file.write_bytes(file.read_bytes()[:-9])

    def with_another_networks_weights():
        network = NetworkGrader("hybrid", lexicon)
        network.name = "lstm-manhattan"
        network.save(file)

    faults = [
        (lambda: None, "No such file"),
        (cut_short, "could not be loaded"),
        (with_another_networks_weights, "could not be loaded"),
        (lambda: save_file({"weights": np.ones(3)}, file), "names no kind of predictor"),
        (lambda: save_file({"bias": np.ones(1)}, file, {"encoder": "any"}), "train it again"),
        (
            lambda: replace(shipped_head(), encoder_name="other").save(file),
            f"trained under the language model “other”, not “{load_encoder().name}”",
        ),
    ]
    earlier = Analysis.objects.get().pk
    for make, cause in faults:
        make()
        job = analyse(teacher, question)
        assert job.has_failed and cause in job.error and str(file) in job.error
        with pytest.raises(CommandError, match=cause):
            call_command("fetchmodel")
    assert Analysis.objects.get().pk == earlier

    question.matching = "terms"
    question.save()
    assert not analyse(teacher, question).has_failed
    assert Analysis.objects.get().predictor == ""


def test_the_web_process_loads_no_torch_for_a_network(lexicon, file, tmp_path):
    NetworkGrader("hybrid", lexicon).save(file)
    script = """
import sys, django
django.setup()
import essaygrade.urls, essaygrade.analysis.pipeline
print("torch" in sys.modules)
"""
    more = {"ESSAYGRADE_PREDICTOR": str(file), "DJANGO_SETTINGS_MODULE": "essaygrade.settings"}
    env = environment(tmp_path, **more)
    assert subprocess.check_output([sys.executable, "-c", script], env=env) == b"False\n"
