"""The second stage of essays, through the pages. The essays are model-written."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.job_kinds import SENTENCE_READING_JOB
from essaygrade.analysis.models import Reading
from essaygrade.analysis.second_stage import cross_encoding
from essaygrade.analysis.second_stage.cross_encoding import digest, readings_of
from essaygrade.analysis.stored import sentences_of
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.essays.arguments import create_argument, decide
from essaygrade.grading.essays.clusters import cluster_cards
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.jobs.kinds import low_priority_kinds
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import run_job
from ml import ArgumentModel, split_sentences
from tests.support.clients.pages import UploadPage, html, run_queued_jobs, text_of
from tests.support.clients.panel import as_in_a_large_class
from tests.support.samples.classes import class_csv
from tests.support.stand_in.letter_reader import READER

PROMPT, CLAIM = "What should our town do?", "Curfews keep teenagers out of trouble"
SLEEP = "Pupils would sleep more and learn better."
ESSAYS = {
    "ada": f"Curfews keep teenagers out of trouble. {SLEEP}",
    "ben": f"I think that curfews keep most teenagers out of trouble. {SLEEP}",
    "cai": f"Curfews really keep teenagers out of trouble. {SLEEP}",
    "dev": f"Curfews do not keep teenagers out of trouble. {SLEEP}",
    "eli": f"Curfews should not keep teenagers out of trouble. {SLEEP}",
} | {f"other {n}": f"{text} Parents decide." for n, text in enumerate(["Buses help.", "No."])}
FOR, AGAINST = {"ada", "ben", "cai"}, {"dev", "eli"}


@pytest.fixture
def upload(teacher, course):
    """Only the first stage has run."""

    def upload(essays=ESSAYS):
        page = UploadPage(teacher, course, class_csv(PROMPT, essays, max_points=5))
        assert page.store({page.field(0, "kind"): "essay"}), page.text
        first_stage()
        return course.assessments.get().questions.get()

    return upload


def first_stage():
    for job in Job.objects.filter(state=State.QUEUED).exclude(kind__in=low_priority_kinds()):
        run_job(job.pk)


def address(question, name, *more):
    return reverse(name, args=[question.assessment.course_id, question.pk, *more])


def notice(teacher, question, name, *more):
    page = html(teacher.get(address(question, name, *more)))
    return text_of(page.select_one("#sentence-reading"))


def essays_of(question):
    return Essays(question, current_analysis(question))


def keys(question, answer_ids):
    return set(question.answers.filter(pk__in=answer_ids).values_list("student__key", flat=True))


def suggested(question, argument):
    return keys(question, essays_of(question).suggestions[argument])


def curfew_clusters(question):
    return [
        keys(question, [one.answer_id for one in card.passages])
        for card in cluster_cards(essays_of(question))
        if "urfews" in card.typical_text
    ]


def offer(teacher, question):
    with as_in_a_large_class():
        found = html(teacher.get(address(question, "look-over-essays"))).select_one("[name=offer]")
    return found and found["value"]


def written(teacher, instructor, question):
    argument = create_argument(instructor, question, "Trouble", Decimal(1), description=CLAIM)
    teacher.get(address(question, "argument", argument.pk))
    first_stage()
    return argument


def test_suggestions_show_at_once_and_can_be_accepted_only_when_read(
    upload, teacher, instructor, real_cross_encoder
):
    question = upload()
    argument = written(teacher, instructor, question)
    assert suggested(question, argument) == FOR | AGAINST
    for page in (("argument", argument.pk), ("essays",), ("essay", question.answers.first().pk)):
        assert "none can be accepted unseen yet" in notice(teacher, question, *page)
    assert offer(teacher, question) is None
    teacher.post(address(question, "mark-essays"), {"offer": "any"})
    assert not standing_marks().exists()

    run_queued_jobs()
    assert "has finished reading" in notice(teacher, question, "sentence-reading")
    assert notice(teacher, question, "argument", argument.pk) == ""
    teacher.post(address(question, "mark-essays"), {"offer": offer(teacher, question)})
    assert keys(question, standing_marks().values("answer")) == FOR
    assert curfew_clusters(question) == [FOR, AGAINST]


def test_a_doubtful_suggestion_is_not_accepted_and_its_essay_is_left_ungraded(
    upload, teacher, instructor, real_cross_encoder
):
    question = upload(ESSAYS | {"fay": f"Some towns have curfews for teenagers. {SLEEP}"})
    argument = written(teacher, instructor, question)
    sleep = create_argument(instructor, question, SLEEP, Decimal(1))
    notice(teacher, question, "essays")
    run_queued_jobs()
    assert suggested(question, argument) == FOR | {"fay"}
    teacher.post(address(question, "mark-essays"), {"offer": offer(teacher, question)})
    assert keys(question, argument.evidence.values("answer")) == FOR
    assert "fay" not in keys(question, sleep.evidence.values("answer"))
    assert keys(question, standing_marks().values("answer")) == FOR | AGAINST


def test_a_students_readings_are_not_those_of_classmates_against_their_sentence(upload):
    question = upload()
    run_queued_jobs()
    for answer in question.answers.all():
        own = {digest(answer.text[slice(*span)]) for span in split_sentences(answer.text)}
        assert set(readings_of(answer).values_list("text", flat=True)) <= own
    assert Reading.objects.count() > 3


def test_a_students_readings_are_found_under_a_new_splitter(upload, monkeypatch):
    question = upload()
    run_queued_jobs()
    before = {answer: set(readings_of(answer)) for answer in question.answers.all()}
    monkeypatch.setattr(cross_encoding, "split_sentences", lambda text, _: [(0, len(text))])
    assert any(before.values()) and before == {one: set(readings_of(one)) for one in before}


def test_a_cluster_that_was_shown_can_still_be_named_after_its_opposites_have_left(upload, teacher):
    question = upload()
    assert curfew_clusters(question) == [FOR | AGAINST]
    assert "both sides" in notice(teacher, question, "question")
    shown = next(one for one in cluster_cards(essays_of(question)) if "urfews" in one.typical_text)

    run_queued_jobs()
    assert notice(teacher, question, "question") == ""
    form = {"cluster": shown.cluster.pk, "name": "Trouble", "points": 1}
    teacher.post(address(question, "name-cluster"), form)
    side = FOR if "not" not in shown.typical_text else AGAINST
    assert keys(question, question.arguments.get().examples.values("answer")) == side


def test_without_the_model_the_page_says_so_and_judging_goes_on(
    upload, teacher, instructor, settings, tmp_path
):
    settings.CROSS_ENCODER = str(tmp_path)
    question = upload()
    argument = written(teacher, instructor, question)
    run_queued_jobs()
    Job.objects.update(finished_at=timezone.now() - timedelta(hours=1))
    for page in (("argument", argument.pk), ("essays",), ("question",)):
        assert "has not read the essays" in notice(teacher, question, *page)
    assert not Job.objects.filter(kind=SENTENCE_READING_JOB, state=State.QUEUED).exists()
    assert (offer(teacher, question), Reading.objects.count()) == (None, 0)
    form = {"passages": str(essays_of(question).passage(0)), "verdict": "confirm"}
    teacher.post(address(question, "decide", argument.pk), form)
    assert keys(question, argument.evidence.values("answer")) == {"ada"}

    settings.CROSS_ENCODER = ""
    teacher.post(address(question, "sentence-reading"))
    run_queued_jobs()
    assert suggested(question, argument) == {"ben", "cai"}
    assert keys(question, argument.evidence.values("answer")) == {"ada"}


def test_late_essays_are_read_and_nothing_is_read_twice(upload, teacher, instructor, course):
    question = upload()
    argument = written(teacher, instructor, question)
    run_queued_jobs()
    before = set(Reading.objects.values_list("pk", flat=True))
    late = {"fay": "Curfews never keep teenagers out of trouble.", "gus": f"Yes, {CLAIM.lower()}."}
    assert upload(ESSAYS | late) == question
    assert current_analysis(question).late_essays == 2
    assert offer(teacher, question) is None

    run_queued_jobs()
    assert suggested(question, argument) == FOR | {"gus"}
    assert all(
        one <= FOR | {"gus"} or one <= AGAINST | {"fay"} for one in curfew_clusters(question)
    )
    assert 2 <= Reading.objects.exclude(pk__in=before).count() <= 4


def test_a_new_revision_replaces_the_readings_of_the_old(upload, teacher, instructor, monkeypatch):
    question = upload()
    argument = written(teacher, instructor, question)
    run_queued_jobs()
    assert suggested(question, argument) == FOR

    read = READER.read
    monkeypatch.setattr(READER, "revision", "2")
    monkeypatch.setattr(READER, "read", lambda pairs, tuned: read(pairs, tuned=tuned)[:, ::-1])
    create_argument(instructor, question, "Pupils get more sleep", Decimal(1))
    notice(teacher, question, "essays")
    run_queued_jobs()
    assert set(Reading.objects.values_list("revision", flat=True)) == {"2"}
    assert suggested(question, argument) == AGAINST


def test_the_site_matches_as_the_library_does(upload, teacher, instructor):
    question = upload()
    trouble = written(teacher, instructor, question)
    sleep = create_argument(instructor, question, "Pupils get more sleep", Decimal(1))
    essays = essays_of(question)
    decide(instructor, trouble, [essays.passage(0)], True)
    mark_essay(instructor, question, essays.passage(0).answer_id, None)
    run_queued_jobs()

    model = ArgumentModel(PROMPT, sentences_of(essays.analysis).essays(), cross_encoder=READER)
    model.describe(trouble.name, CLAIM)
    model.describe(sleep.name, "")
    model.record(0, [{trouble.name}, set()])
    for one in (trouble, sleep):
        scores = essays_of(question).matched.of[one.pk].scores
        assert scores[2:] == pytest.approx(model.scores(one.name)[2:], abs=0.03)


def test_an_essay_that_was_read_before_an_argument_was_named_says_nothing_of_it(
    upload, teacher, instructor
):
    def score(*, is_read_first):
        argument = None if is_read_first else create()
        mark_essay(instructor, question, first, None, may_earn_nothing=True)
        argument = argument or create()
        notice(teacher, question, "essays")
        run_queued_jobs()
        return essays_of(question).matched.of[argument.pk].scores[3]

    def create():
        question.arguments.update(is_deleted=True)
        return create_argument(instructor, question, "Pupils get more sleep", Decimal(1))

    question = upload()
    first = question.answers.first().pk
    assert score(is_read_first=False) < score(is_read_first=True) - 0.05
