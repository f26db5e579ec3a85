"""Routes below /courses/<course_id>/."""

from django.urls import include, path

from essaygrade.grading.audit import urls as audit
from essaygrade.grading.essays import urls as essays
from essaygrade.grading.short_answers import urls
from essaygrade.grading.urls import course, insight
from essaygrade.grading.web import toolbar

_question = [
    path("undo", toolbar.undo, name="undo"),
    path("redo", toolbar.redo, name="redo"),
    *course.question,
    *urls.question,
    *essays.question,
    *insight.question,
]

urlpatterns = [
    path("names", toolbar.names, name="names"),
    *course.course,
    path("assessments/<int:assessment_id>/", include([*course.assessment, *audit.assessment])),
    path("questions/<int:question_id>/", include(_question)),
]
