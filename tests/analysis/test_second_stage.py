from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from essaygrade.analysis.api import current_analysis, request_analysis, request_second_stage
from essaygrade.analysis.job_kinds import SECOND_STAGE_JOB
from essaygrade.analysis.models import Analysis, Reading
from essaygrade.analysis.second_stage import cross_encoding
from essaygrade.analysis.second_stage.items import findings_about, item_findings
from essaygrade.analysis.stored import short_answers_of
from essaygrade.answers.api import delete_assessment
from essaygrade.grading.decisions.marks import mark_answers, marks_by_answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.essays.arguments import create_argument, decide
from essaygrade.jobs.kinds import Queue
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.queues import waiting_in_turn
from essaygrade.jobs.tasks import run_job
from ml import ShortAnswerModel
from tests.support.clients.pages import run_queued_jobs
from tests.support.clients.panel import page, send
from tests.support.samples.classes import (
    CARS,
    SEASONS,
    SEASONS_ANSWERS,
    SEASONS_REFERENCE,
    class_csv,
)
from tests.support.stand_in.letter_reader import READER

JOBS = Job.objects.filter(kind=SECOND_STAGE_JOB)


@pytest.fixture
def pairs_read(monkeypatch):
    seen, read = [], READER.read

    def counting(pairs, *, tuned=False):
        seen.extend((*pair, tuned) for pair in pairs)
        return read(pairs, tuned=tuned)

    monkeypatch.setattr(READER, "read", counting)
    return seen


def sizes_read(monkeypatch, device):
    sizes, read = [], READER.read

    def counting(pairs, *, tuned=False):
        sizes.append(len(pairs))
        return read(pairs, tuned=tuned)

    monkeypatch.setattr(READER, "read", counting)
    monkeypatch.setattr(READER, "device", device)
    return sizes


def test_it_stores_what_the_library_finds_and_records_the_model(quiz):
    analysis = current_analysis(quiz)
    stored = short_answers_of(analysis)
    model = ShortAnswerModel(SEASONS, [SEASONS_REFERENCE], stored.texts, cross_encoder=READER)
    assert stored.priors == pytest.approx(model.priors(), abs=1e-3)
    assert stored.findings == pytest.approx(model.findings(), abs=1e-3)
    assert stored.groups.tolist() == model.groups()
    assert analysis.cross_encoder == "stand-in@1 on cpu"
    assert JOBS.get().model.startswith("stand-in@1 on cpu; ")


def test_each_pair_is_read_once(pairs_read, quiz, load):
    first = len(pairs_read)
    assert first and Reading.objects.count() == first
    request_second_stage(quiz)
    request_analysis(quiz, afresh=True)
    run_queued_jobs()
    assert len(pairs_read) == first

    load(class_csv(SEASONS, SEASONS_ANSWERS | {"late": "The tilt."}))
    assert len(set(pairs_read)) == len(pairs_read) > first
    assert current_analysis(quiz).refined_suggestions.count() == 9
    delete_assessment(quiz.assessment)
    assert not Reading.objects.exists()


def test_it_gives_way_to_an_analysis_and_goes_on_where_it_was(essay, quiz, pairs_read, monkeypatch):
    Reading.objects.all().delete()
    run_job(request_analysis(quiz).pk)
    monkeypatch.setattr(cross_encoding, "_PAIRS_PER_STEP", 2)
    read = READER.read

    def read_while_another_is_asked_for(pairs, *, tuned=False):
        waiting = Job.objects.filter(pk=request_analysis(essay).pk)
        waiting.update(created_at=timezone.now() - timedelta(seconds=2))
        return read(pairs, tuned=tuned)

    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(READER, "read", read_while_another_is_asked_for)
        run_job(JOBS.last().pk)
    assert (JOBS.last().state, Reading.objects.count()) == (State.QUEUED, 2)
    assert [job.kind for job in waiting_in_turn(Queue.MODEL)] == ["analysis", SECOND_STAGE_JOB]
    assert current_analysis(quiz).awaits_second_stage

    run_queued_jobs()
    assert not current_analysis(quiz).awaits_second_stage
    assert len(set(pairs_read)) == len(pairs_read)


@pytest.mark.parametrize(("device", "most"), [("cpu, int8", 48), ("cuda, bfloat16", 60)])
def test_a_gpu_is_given_more_answers_at_a_time(load, monkeypatch, device, most):
    sizes = sizes_read(monkeypatch, device)
    answers = {f"s{n}": f"The axis is tilted by {n} degrees." for n in range(60)}
    question = load(class_csv(SEASONS, answers, SEASONS_REFERENCE))
    assert max(sizes) == most
    assert current_analysis(question).refined_suggestions.count() == 60


@pytest.mark.parametrize(("device", "is_whole"), [("cpu, int8", False), ("cuda, bfloat16", True)])
def test_a_gpu_is_given_more_of_the_clusters_at_a_time(load, monkeypatch, device, is_whole):
    sizes = sizes_read(monkeypatch, device)
    essays = {f"s{n}": f"Cars spoil the air of {n} towns. Buses cost {n} euros." for n in range(30)}
    question = load(class_csv(CARS, essays, max_points=5), "essay")
    assert sum(sizes) > 32 and max(sizes) == (sum(sizes) if is_whole else 32)
    assert current_analysis(question).cross_encoder.endswith(device)


def test_a_students_readings_include_turned_pairs_and_rubric_items(pairs_read, teacher, quiz):
    send(teacher, page(teacher, quiz, "rubric").select_one("#new-item"), name="Tilt", points="1")
    run_queued_jobs()
    turned = {claim for _text, claim, tuned in pairs_read if not tuned}
    answer = quiz.answers.filter(text__in=turned).first()
    claims = cross_encoding.readings_of(answer).filter(is_tuned=False).values_list("claim")
    assert (cross_encoding.digest(answer.text),) in claims

    analysis = current_analysis(quiz)
    stored = short_answers_of(analysis)
    chance = item_findings(analysis, stored, ["Tilt"])["Tilt"].chance[stored.row_of[answer.pk]]
    found = findings_about(answer, ["Tilt"])
    assert [(one["item"], one["chance"]) for one in found] == [("Tilt", chance)]


def test_matching_by_terms_needs_no_second_model(quiz, settings, tmp_path):
    settings.CROSS_ENCODER, quiz.matching = str(tmp_path), "terms"
    quiz.save()
    request_analysis(quiz)
    run_queued_jobs()
    assert not current_analysis(quiz).awaits_second_stage
    assert not Job.objects.filter(state=State.FAILED).exists()


def test_fetchmodel_checks_the_second_model(settings, tmp_path):
    settings.CROSS_ENCODER = str(tmp_path)
    with pytest.raises(CommandError, match=f"entailment model “{tmp_path}” could not be loaded"):
        call_command("fetchmodel")


@pytest.mark.django_db(transaction=True)
def test_analyses_of_the_plain_blend_are_made_again_and_decisions_stay(instructor, quiz, essay):
    mark_answers(instructor, quiz, [quiz.answers.first().pk], 1)
    air = create_argument(instructor, essay, "Air", 1)
    decide(instructor, air, [Passage(essay.answers.first().pk, 0, 13)], True)

    def decisions():
        marks = {pk: mark.points for pk, mark in marks_by_answer(quiz).items()}
        return marks, list(standing_evidence().values_list("answer", "start", "end"))

    before = decisions()
    # Going back leaves the columns as the plain blend had them.
    MigrationExecutor(connection).migrate([("analysis", "0006_late_essays")])
    call_command("migrate", verbosity=0)
    assert not Analysis.objects.exists()
    run_queued_jobs()
    assert current_analysis(quiz).cross_encoder and current_analysis(essay)
    assert decisions() == before and all(before)
