import pytest
from django.urls import reverse

from essaygrade.analysis import pipeline
from essaygrade.analysis.models import Analysis, Embedding
from essaygrade.answers.models import Question
from essaygrade.jobs.models import Job
from ml.encoders import DEFAULT_ENCODER, load_encoder
from tests.support.clients.pages import (
    UploadPage,
    exported,
    html,
    question_url,
    run_queued_jobs,
    text_of,
)
from tests.support.samples import classes


def page_text(client, question, name="question"):
    return text_of(html(client.get(question_url(name, question))))


def test_it_stores_sentences_by_code_point_and_records_the_model(essay):
    answer = essay.answers.get(student__key="ben")
    sentences = essay.analysis.sentences.filter(answer=answer)
    assert [answer.text[one.start : one.end] for one in sentences] == answer.text.split("\n\n")
    revision = load_encoder().revision
    assert (
        Job.objects.get(kind="analysis").model
        == f"{DEFAULT_ENCODER}@{revision} on {load_encoder().device}"
    )
    assert Embedding.objects.filter(encoder_revision=revision).count() == 6


def test_a_late_answer_is_the_only_one_encoded(quiz, load, monkeypatch):
    encoder, encoded = load_encoder(), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: encoded.extend(texts) or encode(texts))
    load(classes.class_csv(classes.SEASONS, classes.SEASONS_ANSWERS | {"late": "The tilt."}))
    assert encoded == ["The tilt."]
    assert Analysis.objects.get().suggestions.count() == 9


def test_a_failure_shows_its_cause_and_can_be_retried(teacher, course, settings, tmp_path):
    assert UploadPage(teacher, course, classes.class_csv("Why?", {"ada": "Because."})).store()
    question = Question.objects.get()
    assert "Waiting for the worker" in page_text(teacher, question)

    settings.ENCODER = str(tmp_path)
    run_queued_jobs()
    assert f"“{tmp_path}” could not be loaded" in page_text(teacher, question)
    assert (
        "could not be loaded" in teacher.get(reverse("course", args=[course.pk])).content.decode()
    )
    assert not Analysis.objects.exists()

    settings.ENCODER = None
    teacher.post(reverse("retry-failed", args=[course.pk, question.assessment_id]))
    run_queued_jobs()
    assert "Because." in page_text(teacher, question)


def test_a_failure_keeps_the_earlier_suggestions(teacher, quiz, monkeypatch):
    monkeypatch.setattr(pipeline, "MAX_PASSAGES", 5)
    teacher.post(question_url("analyse", quiz))
    run_queued_jobs()
    text = page_text(teacher, quiz)
    assert "more than 5 sentences or short answers, which is the limit" in text
    assert "Bananas" in text


POINT = "Exhaust fumes harm our lungs."


@pytest.mark.parametrize(
    ("kind", "answers", "expected"),
    [
        ("short", [POINT], "1 group of like answers"),
        ("short", ["", "", ""], "Blank × 3"),
        ("short", [POINT] * 3, f"{POINT} × 3"),
        ("essay", [POINT], "A cluster needs two essays"),
        ("essay", ["", "", ""], "A cluster needs two essays"),
        ("essay", [POINT] * 3, "3 students"),
    ],
)
def test_odd_classes_can_be_graded(teacher, load, kind, answers, expected):
    question = load(classes.class_csv("Why?", dict(enumerate(answers, 1)), "Air."), kind)
    assert expected in page_text(teacher, question)
    for answer in question.answers.all():
        form = {"action": "save", "points": "1", "answers": answer.pk}
        if kind == "essay":
            assert teacher.get(question_url("essay", question, answer.pk)).status_code == 200
        teacher.post(
            question_url("mark-essay" if kind == "essay" else "mark-short", question, answer.pk),
            form,
        )
    totals = [row["Total"] for row in exported(teacher, question.assessment).values()]
    assert totals == ["1"] * len(answers)


def test_the_course_page_says_that_it_waits_for_the_model(teacher, course, monkeypatch):
    assert UploadPage(teacher, course, classes.class_csv("Why?", {"ada": "Because."})).store()
    url, seen, load = reverse("course", args=[course.pk]), [], pipeline.encoder_for
    monkeypatch.setattr(
        pipeline, "encoder_for", lambda run: seen.append(teacher.get(url).text) or load(run)
    )
    run_queued_jobs()
    assert "Loading the language model" in seen[0]
    assert "Loading the language model" not in teacher.get(url).text
