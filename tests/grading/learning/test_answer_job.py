import re

import pytest
from django.db.models import Q

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.questions import add_reference
from essaygrade.grading.learning.predictions import predictions
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import run_job
from tests.support.clients.pages import HTMX, UploadPage, html, run_queued_jobs, text_of
from tests.support.clients.panel import (
    column,
    group,
    inherited,
    line,
    mark,
    page,
    row_with,
    send,
    unseen_offer,
)
from tests.support.samples.classes import SEASONS, SEASONS_ANSWERS, SEASONS_REFERENCE, class_csv
from tests.support.stand_in.letter_reader import READER


@pytest.fixture
def unread(teacher, course):
    """The quiz between its two stages."""
    assert UploadPage(
        teacher, course, class_csv(SEASONS, SEASONS_ANSWERS, SEASONS_REFERENCE)
    ).store()
    run_job(Job.objects.get().pk)
    return Question.objects.get()


def notice(client, question):
    return page(client, question).select_one("#second-stage")


def test_groups_open_after_the_first_stage_under_a_bar_that_ends_in_an_offer(teacher, unread):
    assert line(teacher, unread, "Bananas")
    bar = notice(teacher, unread).select_one(":has(progress)")
    assert "none can be accepted yet" in bar.text
    assert "provisional: go by" in page(teacher, unread, "guided").select_one(".served").text
    run_queued_jobs()
    polled = teacher.get(bar["hx-get"], headers=HTMX)
    assert "Show the refined groups" in polled.text and "HX-Refresh" not in polled
    assert not text_of(notice(teacher, unread))


def test_first_groups_offer_the_refined_ones_if_it_ends_while_they_load(
    teacher, unread, monkeypatch
):
    loading = "essaygrade.grading.short_answers.views.groups.fetch_authors"
    monkeypatch.setattr(loading, lambda lines: run_queued_jobs())
    assert "Show the refined groups" in notice(teacher, unread).text
    assert not text_of(notice(teacher, unread))


def test_a_page_in_use_keeps_its_groups_and_marks_what_it_showed(teacher, unread):
    # Set by hand, so that this does not depend on where the model cuts.
    together = Q(answer__student__key__in=["cy", "dee", "eli", "fay"])
    unread.analysis.suggestions.filter(together).update(group=8, subgroup=8)
    head = group(teacher, unread, "closer")
    run_queued_jobs()
    unread.analysis.refined_suggestions.filter(answer__student__key="eli").update(group=9)
    assert "nearer" not in line(teacher, unread, "closer").find_parent("section").text

    response = mark(teacher, head, "zero")
    assert "HX-Refresh" not in response
    assert html(response).select_one(".group-head")["data-answers"] == head["data-answers"]
    assert column(teacher, unread) == dict.fromkeys(["cy", "dee", "eli", "fay"], "0")
    widen = head.find_parent("section").select_one(".group-foot button")
    assert row_with(html(teacher.get(widen["hx-get"], inherited(widen))), "nearer")


@pytest.fixture
def offer(teacher, quiz):
    """For the twin of the one answer that is marked."""
    cy = quiz.answers.get(student__key="cy").pk
    mark(teacher, line(teacher, quiz, "closer"), "zero", answers=cy)
    return unseen_offer(teacher, quiz)


def test_nothing_is_accepted_before_it_ends(teacher, quiz, offer):
    run_job(request_analysis(quiz).pk)

    assert predictions(quiz, Question.objects.get().analysis).confident_points == {}
    assert unseen_offer(teacher, quiz) is None
    refused = send(teacher, offer)
    assert (refused.status_code, "second model" in refused.text) == (422, True)
    assert column(teacher, quiz) == {"cy": "0"}
    run_queued_jobs()
    assert send(teacher, offer).status_code == 422
    assert send(teacher, unseen_offer(teacher, quiz)).status_code == 200
    assert column(teacher, quiz)["dee"] == "0"


def test_nothing_is_accepted_from_replaced_references(teacher, instructor, quiz, offer):
    add_reference(instructor, quiz, "The Earth is closer to the sun.")
    Job.objects.filter(state=State.QUEUED).update(state=State.FAILED)
    assert unseen_offer(teacher, quiz) is None
    refused = send(teacher, offer)
    assert (refused.status_code, "question has changed" in refused.text) == (422, True)
    assert column(teacher, quiz) == {"cy": "0"}


def test_an_offer_ends_when_an_item_is_added(teacher, quiz, offer):
    send(teacher, page(teacher, quiz, "rubric").select_one("#new-item"), name="Tilt", points="1")
    run_queued_jobs()
    assert send(teacher, offer).status_code == 422
    assert column(teacher, quiz) == {"cy": "0"}


def run_out_of_memory(pairs, *, tuned=False):
    raise MemoryError


@pytest.mark.parametrize("cause", ["could not be loaded", "ran out of memory"])
def test_without_the_model_the_page_says_so_and_marking_goes_on(
    teacher, unread, settings, tmp_path, monkeypatch, cause
):
    if "memory" in cause:
        monkeypatch.setattr(READER, "read", run_out_of_memory)
    else:
        settings.CROSS_ENCODER = str(tmp_path)
    run_queued_jobs()
    failure = notice(teacher, unread).form
    assert cause in failure.text and "go on marking by hand" in failure.text
    mark(teacher, line(teacher, unread, "Bananas"), "zero")
    assert column(teacher, unread) == {"hal": "0"}
    assert unseen_offer(teacher, unread) is None

    monkeypatch.undo()
    settings.CROSS_ENCODER = None
    assert html(send(teacher, failure)).select_one("progress")
    run_queued_jobs()
    assert not text_of(notice(teacher, unread))


def test_the_real_model_parts_opposites_and_quotes_the_sentence(teacher, load, real_cross_encoder):
    reference = "The rate increases because more light energy is absorbed by chlorophyll."
    answers = {
        f"{verb} {number}": f"{start} {verb} {end}"
        for verb in ("rises", "falls")
        for number, (start, end) in enumerate(
            [
                ("The rate", "because chlorophyll absorbs more light energy."),
                ("The rate of photosynthesis", "as more light is absorbed by chlorophyll."),
                ("We used pondweed. The rate", "since more light energy gets absorbed."),
            ]
        )
    }
    asked = "What happens to the rate of photosynthesis in brighter light, and why?"
    question = load(class_csv(asked, answers, reference))
    assert "mDeBERTa" in question.analysis.cross_encoder
    for card in page(teacher, question).select(".group"):
        assert len(set(re.findall("rises|falls", card.text))) == 1
    for row in page(teacher, question).select(".line"):
        assert "falls" not in row.text or "Likely correct" not in row.text

    form = page(teacher, question, "rubric").select_one("#new-item")
    send(teacher, form, name="The rate increases", points="2")
    run_queued_jobs()
    for student, said in (("rises 2", "earned by:"), ("falls 2", "contradicted by:")):
        pk = question.answers.get(student__key=student).pk
        shown = page(teacher, question, "guided", answer=pk).select_one(".predicted-items")
        assert said in shown.text
        assert shown.q.text == answers[student].removeprefix("We used pondweed. ")
