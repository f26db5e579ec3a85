from decimal import Decimal

import pytest

from essaygrade.analysis import encoding, late
from essaygrade.analysis.api import current_analysis, encoded, request_analysis
from essaygrade.analysis.models import Analysis, Cluster, FittedSpace, Sentence
from essaygrade.analysis.stored import sentences_of
from essaygrade.answers.models import Question
from essaygrade.answers.readers import read_file
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.jobs.models import Job, State
from tests.support.clients.pages import html, question_url, run_queued_jobs, text_of
from tests.support.samples import classes

SAMPLE = read_file(classes.SAMPLE / "essay.csv")
PROMPT = SAMPLE.questions[0].text
ESSAYS = {answer.student.key: answer.text for answer in SAMPLE.answers[:14]}
ON_AIR = "Exhaust fumes pollute the air and harm the lungs of children."
LATE = f"{ON_AIR} My uncle plays the trombone."


@pytest.fixture
def hand_in(load):
    return lambda **more: load(classes.class_csv(PROMPT, ESSAYS | more), "essay")


def places():
    return set(Sentence.objects.values_list("answer", "start", "cluster", "typicality"))


def clusters():
    return list(Cluster.objects.values_list("pk", "phrases"))


@pytest.mark.parametrize("is_another_worker", [False, True])
def test_a_late_essay_joins_the_clusters_and_moves_nothing(
    teacher, hand_in, monkeypatch, is_another_worker
):
    question = hand_in()
    before, named, vectors = places(), clusters(), sentences_of(current_analysis(question)).vectors
    encoded(current_analysis(question), ["dirty air"])
    run_queued_jobs()
    encoder, texts = encoding.site_encoder(), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda some: texts.extend(some) or encode(some))

    for more in ({"late": LATE}, {"late": LATE, "later": "Cars foul the air."}):
        if is_another_worker:
            encoding.space_of.cache_clear()
        hand_in(**more)
    assert [text for text in texts if " " in text and text != "dirty air"] == [
        ON_AIR,
        "My uncle plays the trombone.",
        "Cars foul the air.",
    ]
    assert before < places() and clusters() == named
    analysis = current_analysis(question)
    assert (sentences_of(analysis).vectors[: len(vectors)] == vectors).all()
    assert encoded(analysis, ["dirty air"])

    on_air, stray = Sentence.objects.filter(answer__student__key="late")
    assert "air" in " ".join(on_air.cluster.phrases) and stray.cluster is None
    members = teacher.get(question_url("cluster", question, on_air.cluster_id))
    assert ON_AIR in text_of(html(members))
    assert "2 later essays were added" in text_of(
        html(teacher.get(question_url("question", question)))
    )


def test_a_repeated_job_changes_nothing(hand_in):
    hand_in()
    hand_in(late=LATE)
    before = places(), Analysis.objects.get().pk
    Job.objects.update(state=State.QUEUED)
    run_queued_jobs()
    assert (places(), Analysis.objects.get().pk) == before


def test_a_resubmission_takes_its_first_version_out_of_sight(teacher, hand_in):
    question = hand_in()
    named, sentence = clusters(), Sentence.objects.exclude(cluster=None).first()
    page = question_url("cluster", question, sentence.cluster_id)
    first_version = sentence.answer.text[sentence.start : sentence.end]
    assert first_version in text_of(html(teacher.get(page)))
    hand_in(**{sentence.answer.student.key: LATE})
    assert clusters() == named
    assert first_version not in text_of(html(teacher.get(page)))


def test_an_original_point_is_not_hidden_by_its_own_first_version(teacher, instructor, hand_in):
    question = hand_in(ada=LATE)
    create_argument(instructor, question, "Air", Decimal(1), description=ON_AIR)
    hand_in(ada=f"{LATE} Buses should run more often in the evening.")
    assert Analysis.objects.get().late_essays == 1
    answer = question.current_answers().get(student__key="ada")
    page = html(teacher.get(question_url("essay", question, answer.pk)))
    assert "My uncle plays the trombone." in [one.text for one in page.select(".singular")]


def test_a_search_that_overlaps_a_late_essay_is_encoded_again(hand_in, monkeypatch):
    question = hand_in()
    before, ask = current_analysis(question), encoding.encoder_for

    def late_essay_arrives(run):
        monkeypatch.undo()
        hand_in(late=LATE)
        encoding.space_of.cache_clear()
        sentences_of.cache_clear()
        return ask(run)

    encoded(before, [ON_AIR])
    monkeypatch.setattr(encoding, "encoder_for", late_essay_arrives)
    run_queued_jobs()
    analysis = current_analysis(question)
    assert encoded(analysis, [ON_AIR]) == {}
    run_queued_jobs()
    expected = sentences_of(analysis).vectors[-2]
    assert encoded(analysis, [ON_AIR])[ON_AIR] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "cause",
    ["analyse", "recluster", "fineness", "prompt", "many", "another model", "deleted", "no space"],
)
def test_the_class_is_clustered_anew(teacher, hand_in, monkeypatch, cause):
    hand_in()
    question, before = hand_in(late=LATE), set(Cluster.objects.values_list("pk", flat=True))
    if cause in ("analyse", "recluster"):
        teacher.post(question_url(cause, question), {"matching": "both", "fineness": 0})
    elif cause == "fineness":
        teacher.post(question_url("recluster", question), {"matching": "both", "fineness": 1})
    elif cause == "many":
        monkeypatch.setattr(late, "MOST_LATE_SHARE", 2.5 / Sentence.objects.count())
        hand_in(late=LATE, later="Cars foul the air.")
    elif cause == "no space":
        FittedSpace.objects.all().delete()
        hand_in(late=LATE, later="Cars foul the air.")
    else:
        if cause == "prompt":
            Question.objects.update(text="Are cars bad?")
        elif cause == "deleted":
            question.answers.first().delete()
        else:
            Analysis.objects.update(encoder_revision="another")
        sentences_of.cache_clear()
        request_analysis(question)
    run_queued_jobs()
    assert Analysis.objects.get().late_essays == 0
    assert Cluster.objects.exists() and not Cluster.objects.filter(pk__in=before).exists()
