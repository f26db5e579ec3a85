"""Routes below /courses/<course_id>/."""

from django.urls import include, path

from essaygrade.grading.audit import urls as audit
from essaygrade.grading.criteria import urls as criteria
from essaygrade.grading.double_marking import urls as double_marking
from essaygrade.grading.essays import urls as essays
from essaygrade.grading.merging.views import merge
from essaygrade.grading.next_year import urls as next_year
from essaygrade.grading.pages import urls as pages
from essaygrade.grading.path import urls as grade
from essaygrade.grading.regrades import urls as regrades
from essaygrade.grading.reports import urls as reports
from essaygrade.grading.rubric_copy import urls as rubric_copy
from essaygrade.grading.search import urls as search
from essaygrade.grading.short_answers import urls as short_answers
from essaygrade.grading.students import urls as students
from essaygrade.grading.uploads.views import upload
from essaygrade.grading.web import toolbar

_assessment = [
    *pages.assessment,
    *grade.assessment,
    *audit.assessment,
    *students.assessment,
]
_question = [
    path("undo", toolbar.undo, name="undo"),
    path("redo", toolbar.redo, name="redo"),
    path("merge-question", merge, name="merge-question"),
    *pages.question,
    *grade.question,
    *rubric_copy.question,
    *short_answers.question,
    *essays.question,
    *criteria.question,
    *search.question,
    *reports.question,
    *regrades.question,
    *double_marking.question,
]

urlpatterns = [
    path("names", toolbar.names, name="names"),
    path("upload", upload, name="upload"),
    *regrades.course,
    *pages.course,
    *next_year.course,
    path("assessments/<int:assessment_id>/", include(_assessment)),
    path("questions/<int:question_id>/", include(_question)),
]
