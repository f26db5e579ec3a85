from essaygrade.answers.models import Assessment
from essaygrade.grading.release.results import results_of
from essaygrade.grading.release.totals import totals_of
from tests.grading.uploads.test_attempts import GOOD, POOR, canvas, mark
from tests.support.clients.pages import UploadPage, form_values


def test_a_release_counts_the_highest_attempt_in_the_whole_quiz(teacher, instructor, course):
    page = UploadPage(teacher, course, canvas((GOOD, "2.0"), (POOR, "6.0")))
    values = form_values(page.change({"repeats": "highest"}).page)
    del values[page.field(1, "include")]
    assert page._post(values).store()
    mark(instructor, {GOOD: 5, POOR: 2})
    results = results_of(assessment := Assessment.objects.get())
    assert totals_of(assessment, results).grade(results[0]).total == 2
