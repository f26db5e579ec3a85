from decimal import Decimal

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from essaygrade.analysis import encoding, pipeline
from essaygrade.analysis.api import (
    RETRY_AFTER,
    current_analysis,
    encoded,
    encoding_failure,
    reference_sentences,
    request_analysis,
    request_sentence_reading,
)
from essaygrade.analysis.job_kinds import ANALYSIS_JOB, ENCODE_JOB
from essaygrade.analysis.models import Analysis, FittedSpace
from essaygrade.analysis.stored import sentences_of, short_answers_of
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.jobs.models import Job, State
from tests.support.clients.pages import question_url, run_queued_jobs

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
    monkeypatch.setattr(encoding, "MOST_CACHED_TEXTS", 25)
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


def test_deleting_an_answer_does_not_move_the_space(essay):
    analysis = current_analysis(essay)
    stored = sentences_of(analysis)
    row = stored.rows_of(essay.answers.get(student__key="ben").pk)[-1]
    essay.answers.get(student__key="ada").delete()
    vector = after_the_worker(analysis, [stored.text(row)])[stored.text(row)]
    assert vector == pytest.approx(stored.vectors[row], abs=1e-3)


@pytest.mark.parametrize("matching", ["both", "meaning", "terms"])
@pytest.mark.parametrize("kind", ["essay", "quiz"])
def test_every_kind_of_space_is_stored_whole(request, kind, matching):
    question = request.getfixturevalue(kind)
    question.matching = matching
    question.save()
    request_analysis(question, afresh=True)
    run_queued_jobs()
    analysis = current_analysis(question)
    stored = sentences_of(analysis) if kind == "essay" else short_answers_of(analysis)
    text = stored.text(0) if kind == "essay" else stored.texts[0]
    assert after_the_worker(analysis, [text])[text] == pytest.approx(stored.vectors[0], abs=1e-3)


def test_pages_do_not_read_the_space(teacher, essay):
    after_the_worker(current_analysis(essay), ["air"])
    sentences_of.cache_clear()
    with CaptureQueriesContext(connection) as queries:
        assert teacher.get(question_url("question", essay)).status_code == 200
        assert encoded(current_analysis(essay), ["air", "shops"]).keys() == {"air"}
    assert not [query for query in queries if FittedSpace._meta.db_table in query["sql"]]


def test_an_analysis_without_a_space_is_made_again_once(essay):
    FittedSpace.objects.all().delete()
    earlier, analyses = current_analysis(essay), Job.objects.filter(kind=ANALYSIS_JOB)
    count, text, vector = (
        analyses.count(),
        sentences_of(earlier).text(0),
        sentences_of(earlier).vectors[0],
    )
    # A page asks again while it waits.
    after_the_worker(earlier, [text])
    after_the_worker(earlier, [text])
    analysis = current_analysis(essay)
    assert analysis != earlier and encoding_failure(analysis) == ""
    assert after_the_worker(analysis, [text])[text] == pytest.approx(vector, abs=1e-3)
    assert analyses.count() == count + 1


def test_a_description_is_matched_though_the_analysis_had_no_space(instructor, essay):
    FittedSpace.objects.all().delete()
    description = "Exhaust fumes are bad for our lungs."
    create_argument(instructor, essay, "Air", Decimal(1), description=description)
    request_sentence_reading(essay)
    run_queued_jobs()
    run_queued_jobs()
    assert encoded(current_analysis(essay), [description]).keys() == {description}
    assert not Job.objects.filter(state=State.FAILED).exists()


def test_a_search_says_why_a_missing_space_cannot_be_made(essay, monkeypatch):
    FittedSpace.objects.all().delete()
    monkeypatch.setattr(pipeline, "MAX_PASSAGES", 1)
    analysis = current_analysis(essay)
    assert after_the_worker(analysis, ["air"]) == after_the_worker(analysis, ["air"]) == {}
    assert "which is the limit" in encoding_failure(analysis)
