"""A failure names its real cause, and leaves nothing behind."""

import pytest
from django.db import connection
from django.urls import reverse

from essaygrade.analysis import embedding
from essaygrade.answers.api import delete_assessment
from essaygrade.answers.models import Answer
from essaygrade.answers.readers import entries
from essaygrade.core import shortages
from essaygrade.grading.uploads import views
from essaygrade.jobs.models import Job
from tests.support.clients.pages import UploadPage, run_queued_jobs
from tests.support.samples import classes
from tests.support.samples.documents import as_zip

CLASS = classes.class_csv(classes.SEASONS, classes.SEASONS_ANSWERS)


@pytest.fixture(autouse=True)
def _as_a_browser_sees_it(teacher, monkeypatch):
    teacher.raise_request_exception = False
    monkeypatch.setattr(shortages, "_last_refused_write", -float("inf"))


@pytest.mark.django_db(transaction=True)
def test_a_full_disk_is_named_and_the_site_is_not_healthy(teacher, course):
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite can be given a size limit")
    long = {f"s{number}": f"{number} words " * 9000 for number in range(30)}
    page = UploadPage(teacher, course, classes.class_csv("Why?", long))
    assert teacher.get(reverse("healthz")).status_code == 200
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
        try:
            assert not page.store()
        finally:
            cursor.execute("PRAGMA max_page_count = 1073741823")
    assert (page.response.status_code, "disk is full" in page.text) == (503, True)
    assert teacher.get(reverse("healthz")).json() == {"status": "disk full"}
    assert not Answer.objects.exists()


def test_lack_of_memory_is_not_called_damage(teacher, course, monkeypatch):
    def run_out(*_given):
        raise MemoryError

    monkeypatch.setattr(entries, "chunks_of", run_out)
    page = UploadPage(teacher, course, as_zip({"ada.txt": b"One.", "ben.txt": b"Two."}), "a.zip")
    assert "ran out of memory" in page.text and "damaged" not in page.text


@pytest.mark.django_db(transaction=True)
def test_deleting_an_assessment_ends_its_analysis_in_words(teacher, course, monkeypatch):
    assert UploadPage(teacher, course, CLASS).store()
    pack = embedding.pack

    def delete_first(vectors):
        for assessment in course.assessments.all():
            delete_assessment(assessment)
        return pack(vectors)

    monkeypatch.setattr(embedding, "pack", delete_first)
    run_queued_jobs()
    assert Job.objects.get().error == "This question has been deleted."


def test_an_upload_is_in_no_file_that_a_kill_could_leave(
    teacher, course, settings, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE, read, held = 10, views.posted_files, []

    def look(request):
        held.append((request.FILES["file"].size, list(tmp_path.iterdir())))
        return read(request)

    monkeypatch.setattr(views, "posted_files", look)
    assert "8 new answers" in UploadPage(teacher, course, CLASS).text
    assert held == [(len(CLASS), [])]
