"""Permission, exclusion and withdrawal, as far as this site's own database goes."""

import io
from decimal import Decimal

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotation.gold.drafts import rows_of
from annotation.gold.exporting import export
from annotation.gold.importing import import_dataset
from annotation.labels.codebook import change_label
from annotation.models import Dataset, Essay, Project, Version
from annotation.withdrawal.remasking import mask_also
from annotation.withdrawal.upkeep import watch_courses
from annotation.workflow.freezing import freeze
from annotation.workflow.sending import Options, send_cohort, send_for_annotation
from essaygrade.answers.models import Answer, Question
from essaygrade.courses.roster import Member, match_student, replace_roster
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.jobs.models import Job
from essaygrade.jobs.tasks import run_job
from tests.support.clients.pages import form_values, html
from tests.support.samples import classes, research
from tests.support.samples.research import AIR, dataset_url


def research_tables():
    models = apps.get_app_config("annotation").get_models()
    return str([list(model.objects.values()) for model in models])


@pytest.fixture
def exclude(teacher, course):
    """Returns the page that asked for confirmation, if one did."""

    def exclude(key, **which):
        student = course.students.filter(key=key, **which).first()
        url = reverse("exclude", args=[course.pk])
        asked = teacher.post(url, {"students": student.pk})
        if asked.status_code == 200:
            teacher.post(url, form_values(html(asked).main) | {"confirmed": "1"})
        return asked.text

    return exclude


def test_nothing_is_research_data_until_the_instructor_allows_it(essay, researcher, server):
    assert "No datasets yet" in researcher.get(reverse("research")).text
    with pytest.raises(CommandError, match="There is no dataset"):
        call_command("annotate", "send", essay.pk)


def test_the_copies_hold_no_name_and_no_link_to_one_another(project, share):
    assert project.essays.count() == 4
    assert [name for name in research.PRIVATE if name in research_tables()] == []
    send_for_annotation(share(research.class_file(question="Are trams better?")))
    assert len(set(Essay.objects.values_list("code", flat=True))) == 8


def test_the_instructor_checks_the_masking_and_adds_to_it(project, teacher, course):
    url = reverse("masked", args=[course.pk, Question.objects.get().pk])
    assert "[name] plays the trombone" in html(teacher.get(url)).get_text()
    page = teacher.post(url, {"names": "Exhaust Fumes; Hyvää,"}, follow=True)
    assert "[name] pollute the air" in html(page).get_text()
    assert research.essay_with(project, "pollute the").sentences == [
        "😀👩‍🔬 [name] pollute the air.",
        "Shops would lose their customers.",
        "[name] yötä, wrote [name], [number].",
    ]


def test_an_excluded_student_is_not_copied_until_included_again(
    share, server, exclude, teacher, course
):
    dataset = share()
    assert exclude("s2400120") == ""
    send_for_annotation(dataset)
    assert (Essay.objects.count(), "trombone" in research_tables()) == (3, False)
    teacher.post(reverse("include", args=[course.pk, course.exclusions.get().pk]))
    send_for_annotation(dataset)
    assert Essay.objects.count() == 4


@pytest.mark.parametrize(
    ("header", "student", "is_same"),
    [
        (["student", "name"], ["s2400120", ""], True),
        (["student", "name"], ["7", "YOUNG, Philippa"], True),
        (["name", "email"], ["Pippa", "PY@example.edu"], True),
        (["name", "email"], ["Philippa Young", "other@example.edu"], False),
        (["student", "name"], ["s2400999", "Philippa Young"], False),
        (["student", "name"], ["7", "Philippa Old"], False),
    ],
)
def test_an_exclusion_holds_in_later_uploads(share, server, exclude, header, student, is_same):
    share()
    exclude("s2400120")
    rows = [[*student, "Why?", "Trams are quiet."], ["x1", "Zed Zulu", "Why?", "Buses are loud."]]
    send_for_annotation(share(classes.as_csv([[*header, "question", "answer"], *rows])))
    assert ("Trams" not in research_tables()) == is_same


def test_row_numbers_are_not_people_until_the_roster_says_so(share, server, exclude, course):
    share(classes.class_csv("First?", {"17": "Trams are quiet."}))
    later = share(classes.class_csv("Second?", {"17": "Buses are loud.", "18": "So are cars."}))
    exclude("17", answers__text__contains="Trams")
    send_for_annotation(later)
    assert "Buses" in research_tables()
    replace_roster(course, [Member("x", "student", name="Zed Zulu")])
    for student in course.students.filter(key="17"):
        match_student(student, list(course.people.all()))
    Job.objects.all().delete()
    watch_courses()
    run_job(Job.objects.get().pk)
    assert "Buses" not in research_tables()


def test_a_withdrawal_retires_versions_and_issues_successors(agreed, exclude, researcher):
    dataset = agreed.dataset
    first = freeze(dataset)
    change_label(agreed.labels.get(name=AIR), "Smog", "", None)
    second = freeze(dataset)
    asked = exclude("s2400120")
    assert str(first) in asked and str(second) in asked

    assert "trombone" not in research_tables()
    assert Answer.objects.filter(text__contains="trombone").exists()
    versions = list(dataset.versions.all())
    assert [one.successor for one in versions] == [*versions[2:], None, None]
    assert [one.checksum for one in versions[:2]] == [first.checksum, second.checksum]
    assert len({one.checksum for one in versions}) == 4
    assert (AIR in versions[2].content, "Smog" in versions[3].content) == (True, True)
    summary = versions[3].summary
    assert (summary["essays"], summary["agreement"]["sentences"]) == (3, 7)
    refused = researcher.get(dataset_url("download", dataset, 1, "jsonl"), follow=True)
    assert "Version 3 replaces it" in refused.text
    assert "replaces version 2" in researcher.get(dataset_url("version", dataset, 4)).text


def test_a_successor_masks_the_names_known_by_then(agreed, course, exclude):
    freeze(agreed.dataset)
    mask_also(course, ["Hyvää"])
    exclude("s2400120")
    assert "Hyvää" not in Version.objects.get(number=2).content


def test_an_old_versions_successor_is_not_the_latest(desk, project, exclude):
    desk.submit_all(1).submit_all(2).sync()
    freeze(project.dataset)
    desk.tasks[research.essay_with(project, "trombone").code]["annotations"].clear()
    desk.sync()
    second = freeze(project.dataset)
    exclude("s2400120")
    assert (Version.objects.count(), project.dataset.latest_version()) == (3, second)


def test_a_name_added_later_leaves_the_title_the_prompt_and_drawn_labels_whole(
    desk, project, course
):
    essay = research.essay_with(project, "trombone")
    start = essay.text.index("trombone")
    drawn = {"id": "x", "value": {"start": start, "end": start + 8, "taxonomy": [["Music"]]}}
    desk.submit(1, essay, updated_at="before")["result"].append(drawn)
    desk.sync()
    desk.submit(2, essay, updated_at="meanwhile")["result"].append(drawn)
    Dataset.objects.update(title="Zebulon's seminar")
    mask_also(course, ["Shops Are Going To Lose", "Zebulon", "Private Cars"])
    desk.sync()
    version = freeze(Dataset.objects.get())
    assert version.title == "[name]'s seminar"
    assert [(row["prompt"][-7:], row["text"], row["labels"]) for row in rows_of(version)] == [
        ("[name]?", "[name] many young customers.", [research.SHOPS]),
        ("[name]?", "[name] plays the trombone.", ["Music"]),
    ]


def test_a_withdrawal_reaches_short_answers_and_imported_copies(agreed, share, exclude, instructor):
    quiz = share(research.class_file(question="In brief?"), "short")
    question = quiz.shares.get().question
    mark_answers(instructor, question, question.answers.values_list("pk", flat=True), Decimal(1))
    assert "trombone" in freeze(quiz).content
    lines = export(freeze(agreed.dataset), "jsonl").content
    copy = import_dataset([("copy.jsonl", io.BytesIO(lines))]).dataset.versions.get()
    send_cohort(copy, agreed.cohort, Options(), with_labels=False)

    exclude("s2400120")
    assert "trombone" not in research_tables()
    assert Version.objects.filter(retired_at=None).count() == 3
    assert import_dataset([("copy.jsonl", io.BytesIO(lines))]).warnings
    assert "trombone" not in research_tables()


def test_a_shared_question_is_deleted_only_after_its_research_use_ends(agreed, teacher, course):
    freeze(agreed.dataset)
    question = Question.objects.get()
    for name, pk in (
        ("delete-question", question.pk),
        ("delete-assessment", question.assessment_id),
    ):
        refused = teacher.post(reverse(name, args=[course.pk, pk]), follow=True)
        assert "shared for research" in refused.text
    assert question.answers.count() == 5

    teacher.post(reverse("end-research", args=[course.pk, question.pk]))
    assert not any(word in research_tables() for word in ("trombone", "Exhaust", "lab.test", AIR))
    assert (Project.objects.count(), Version.objects.get().successor) == (0, None)
    teacher.post(reverse("delete-assessment", args=[course.pk, question.assessment_id]))
    assert not Question.objects.exists()
    assert "retired" in teacher.get(dataset_url("version", Dataset.objects.get(), 1)).text
