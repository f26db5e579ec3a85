import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from essaygrade.analysis import encoding
from essaygrade.analysis.api import (
    RETRY_AFTER,
    current_analysis,
    encoded,
    encoding_failure,
    reference_sentences,
    request_analysis,
)
from essaygrade.analysis.job_kinds import ENCODE_JOB
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import sentences_of, short_answers_of
from essaygrade.jobs.models import Job
from tests.support.clients.pages import run_queued_jobs

JOBS = Job.objects.filter(kind=ENCODE_JOB)


def after_the_worker(analysis, texts):
    assert encoded(analysis, texts) == {}
    run_queued_jobs()
    return encoded(analysis, texts)


def test_a_text_lands_where_its_sentence_is_even_in_a_new_process(essay):
    analysis = current_analysis(essay)
    stored = sentences_of(analysis)
    essay.text, essay.references = "Edited since.", ["Air is dirty. Shops suffer.", "Noise."]
    essay.save()
    for row in (0, 1):
        vectors = after_the_worker(analysis, [stored.text(row), f"\0{row}" * 3000])
        assert vectors[stored.text(row)] == pytest.approx(stored.vectors[row], abs=1e-3)
        assert len(vectors) == 2
        encoding.space_of.cache_clear()
    assert reference_sentences(essay, analysis) == [["Air is dirty.", "Shops suffer."], ["Noise."]]


def test_a_new_process_does_not_encode_the_sentences_again(essay, monkeypatch):
    analysis, texts, encoder = current_analysis(essay), [], encoding.site_encoder()
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda some: texts.extend(some) or encode(some))
    encoding.space_of.cache_clear()
    assert after_the_worker(analysis, ["Dirty air"])
    stored = sentences_of(analysis)
    assert "Dirty air" in texts
    assert not {stored.text(row) for row in range(len(stored))} & set(texts)


def test_queries_and_storage_are_bounded(quiz, monkeypatch):
    analysis, counts = current_analysis(quiz), set()
    monkeypatch.setattr(encoding, "TEXTS_KEPT", 25)
    encoding.space_of.cache_clear()
    after_the_worker(analysis, ["the first job"])
    for texts in (["one"], [f"text {n}" for n in range(20)], [f"more {n}" for n in range(20)]):
        with CaptureQueriesContext(connection) as queries:
            encoded(analysis, texts)
        counts.add(len(queries))
        assert after_the_worker(analysis, texts).keys() == set(texts)
    assert (len(counts), analysis.encoded_texts.count(), JOBS.count()) == (1, 25, 1)
    stored = short_answers_of(analysis)
    assert after_the_worker(analysis, stored.texts[:1])[stored.texts[0]] == pytest.approx(
        stored.vectors[0], abs=1e-3
    )


def test_a_failure_is_explained_and_tried_again_only_later(essay):
    Analysis.objects.update(encoder_revision="another")
    analysis = current_analysis(essay)
    assert after_the_worker(analysis, ["air"]) == encoded(analysis, ["air"]) == {}
    assert "language model has changed" in encoding_failure(analysis)
    assert JOBS.get().has_failed

    Analysis.objects.update(created_at=F("created_at") - 2 * RETRY_AFTER)
    JOBS.update(finished_at=F("finished_at") - RETRY_AFTER)
    encoded(current_analysis(essay), ["air"])
    assert encoding_failure(current_analysis(essay)) == ""
    run_queued_jobs()
    assert encoding_failure(current_analysis(essay))

    request_analysis(essay, afresh=True)
    run_queued_jobs()
    assert encoded(analysis, ["for the analysis that was replaced"]) == {}
    assert encoding_failure(current_analysis(essay)) == ""
    assert after_the_worker(current_analysis(essay), ["air"])


def test_a_space_that_cannot_be_rebuilt_is_refused(essay):
    essay.answers.get(student__key="ada").delete()
    encoding.space_of.cache_clear()
    analysis = current_analysis(essay)
    assert after_the_worker(analysis, ["air"]) == {}
    assert "out of date" in encoding_failure(analysis)
